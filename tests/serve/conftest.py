import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from support import COMMAND

from eventfold import Workspace
from eventfold.cli.run import SAMPLE


@pytest.fixture(scope="session")
def _sample_store(tmp_path_factory, news):
    workspace = Workspace(tmp_path_factory.mktemp("sample") / "out", news, create=True)
    workspace.add([SAMPLE])
    return workspace.folder


@pytest.fixture
def folder(_sample_store, tmp_path):
    return shutil.copytree(_sample_store, tmp_path / "out")


@pytest.fixture
def serve(folder):
    @contextmanager
    def start(*options):
        with subprocess.Popen(
            [*COMMAND, "serve", folder, "--port", "0", *options], stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                yield next(word for word in server.stderr.readline().split() if word.startswith("http://127.0.0.1:"))
            finally:
                server.send_signal(signal.SIGINT)
                log = server.stderr.read()
        assert "Traceback" not in log, log

    return start


@pytest.fixture
def url(serve):
    with serve() as address:
        yield address
