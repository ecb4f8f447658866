"""Clocks and gauges."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import psutil

Figures = dict[str, float]
COMMAND = [sys.executable, "-m", "eventfold"]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def command(*arguments: object) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def gigabytes(pid: int, running: Callable[[], bool]) -> list[float]:
    """The memory of another process, twenty times a second while it runs."""
    samples = []
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while running():
            samples.append(process.memory_info().rss / 1e9)
            time.sleep(0.05)
    return samples
