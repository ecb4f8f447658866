"""A real cluster of two nodes on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from support import COMMAND, command

from eventfold.cli.run import SAMPLE

pytestmark = pytest.mark.model
RAY = str(Path(sys.executable).with_name("ray"))
SIZE = ["--num-cpus", "1", "--num-gpus", "0", "--object-store-memory", "200000000", "--node-ip-address", "127.0.0.1"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def cluster():
    """docs/scale.md says what each of these settings keeps Ray from contacting."""
    with tempfile.TemporaryDirectory(prefix="ray") as folder:
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        quiet = {
            "RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "off", "RAY_TMPDIR": folder,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "disabled",
        }  # fmt: skip
        port, nodes = free_port(), []
        head = ["--head", "--port", str(port), "--include-dashboard", "false", "--disable-usage-stats"]
        caches = {"XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")), "HOME": folder}
        try:
            for n, options in enumerate((head, ["--address", f"127.0.0.1:{port}"])):
                with (log := Path(folder, f"{n}.log")).open("w") as output:
                    env = os.environ | quiet | caches | {"PYTHONUNBUFFERED": "1"}
                    start = [RAY, "start", "--block", *SIZE, *options]
                    nodes.append(psutil.Popen(start, env=env, stdout=output, stderr=output))
                wait_for(lambda log=log: "Ray runtime started" in log.read_text() or nodes[-1].poll() is not None)
                assert nodes[-1].poll() is None, log.read_text()
            yield f"127.0.0.1:{port}", quiet, nodes
        finally:
            for process in [p for node in nodes if node.poll() is None for p in (*node.children(recursive=True), node)]:
                if process.is_running():
                    process.kill()


def working(nodes):
    """A worker of ours that is in the middle of a block."""
    for process in (child for node in nodes for child in node.children(recursive=True)):
        try:
            if "_Actor" in (title := " ".join(process.cmdline())) and ".submit" in title:
                return process
        except psutil.Error:
            continue
    return None


def test_the_table_is_the_local_one_although_a_worker_is_killed(cluster, tmp_path):
    address, quiet, nodes = cluster
    options = ["run", str(SAMPLE), "--model", "news-small", "-o"]
    assert command(*options, tmp_path / "local").returncode == 0
    remote = [*COMMAND, *options, str(tmp_path / "ray"), "--ray", address]
    with subprocess.Popen(remote, env=os.environ | quiet, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        victim = wait_for(lambda: working(nodes) or run.poll() is not None)
        assert victim is not True, run.communicate()[1].decode()
        victim.kill()
        _, errors = run.communicate(timeout=300)
    assert run.returncode == 0, errors.decode()
    assert (tmp_path / "ray/events.jsonl").read_bytes() == (tmp_path / "local/events.jsonl").read_bytes()


def test_no_cluster_is_started_for_the_word_local(tmp_path):
    done = command("run", SAMPLE, "-o", tmp_path / "out", "--ray", "local")
    assert done.returncode == 1 and "needs a running cluster's address" in done.err
