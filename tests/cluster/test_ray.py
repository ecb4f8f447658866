import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, command

from eventfold.cli.run import SAMPLE

ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]


@pytest.mark.model
def test_the_table_of_two_nodes_is_the_local_one_although_a_worker_is_killed(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("Ray contacts other addresses unless it is isolated, and this system cannot isolate it")
    options = ["run", SAMPLE, "--model", "news-small", "-o"]
    assert command(*options, tmp_path / "local").returncode == 0
    script = [sys.executable, Path(__file__).with_name("two_nodes.py")]
    done = subprocess.run(
        [*ISOLATED, *script, *COMMAND, *options, tmp_path / "ray"], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "ray/events.jsonl").read_bytes() == (tmp_path / "local/events.jsonl").read_bytes()


def test_no_cluster_is_started_for_the_word_local(tmp_path):
    done = command("run", SAMPLE, "-o", tmp_path / "out", "--ray", "local")
    assert done.returncode == 1 and "needs a running cluster's address" in done.err
