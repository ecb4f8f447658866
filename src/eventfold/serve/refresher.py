"""Rewrite the output files a little after the table changes, so that a correction does not wait for them."""

from __future__ import annotations

import threading
import time

from ..errors import StoreError
from ..progress import say
from ..workspace import Workspace

_QUIET_SECONDS = 1.0


class Refresher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stale, self._closing = threading.Event(), threading.Event()
        self._pending = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._pending = True
        self._stale.set()

    def close(self) -> None:
        """Finish what is pending."""
        self._closing.set()
        self._stale.set()
        self._thread.join()

    def _work(self) -> None:
        pause, last = _QUIET_SECONDS, False
        while not last:
            self._stale.wait()
            last = self._closing.wait(pause)
            self._stale.clear()
            if self._closing.is_set():
                last = True
            if self._pending:
                self._pending, started = False, time.monotonic()
                try:
                    self._workspace.write_outputs()
                except StoreError as error:
                    say(f"The store is up to date, but its output files are not: {error}")
                    self._pending = True
                # A large table's files take a while, so they get a tenth of the time at most.
                pause = max(_QUIET_SECONDS, 10 * (time.monotonic() - started))
