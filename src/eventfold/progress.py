"""Progress on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_LOG_EVERY_SECONDS = 30


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal and an occasional line in a log."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        yield from progress.track(items, label, total=total, console=Console(stderr=True), transient=True)
        return
    started = logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - logged > _LOG_EVERY_SECONDS:
            logged = now
            say(f"{label}: {done:,} of {total:,}, about {(now - started) * (total - done) / done / 60:.0f} min left")
