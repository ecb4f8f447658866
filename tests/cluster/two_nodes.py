"""Start a Ray cluster of two nodes, run a command on it, and kill a worker in the middle of its work.

Run this in a network and a process namespace of its own: nothing can then leave loopback, or outlive it.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

#: Ray replaces 127.0.0.1 with the address that reaches the internet, and takes any other loopback address as it is.
HOST, PORT = "127.0.0.2", "6379"
START = [
    str(Path(sys.executable).with_name("ray")),
    "start",
    "--num-cpus=1",
    "--num-gpus=0",
    f"--node-ip-address={HOST}",
]
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def busy_worker():
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if "(_Actor)).submit" in " ".join(process.cmdline()):
                return process
    return None


def main(command, folder):
    assert [name for _, name in socket.if_nameindex() if name == "lo" or psutil.net_if_stats()[name].isup] == ["lo"]
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    os.environ |= {
        "HOME": folder, "RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_REPORT_URL": "off",
    }  # fmt: skip
    for options in (["--head", "--port", PORT, "--include-dashboard=false"], ["--address", f"{HOST}:{PORT}"]):
        subprocess.run([*START, "--object-store-memory=200000000", "--disable-usage-stats", *options], check=True)
    with subprocess.Popen([*command, "--ray", f"{HOST}:{PORT}"]) as run:
        while not (victim := busy_worker()):
            assert run.poll() is None, "the run ended before a worker could be killed"
            time.sleep(0.02)
        victim.kill()
    return run.returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as scratch:
        sys.exit(main(sys.argv[1:], scratch))
