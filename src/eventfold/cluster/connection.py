"""A cluster as the pipeline sees it."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator

import ray

from ..errors import InputError
from ..extract.methods import Finder, Running
from ..link.linker import Linked, Linker, Partition
from ..pack import Pack
from .extraction import RemoteExtractor
from .linking import link


class Cluster:
    def __init__(self, address: str | None) -> None:
        """Joins a running cluster, unless the program has joined one itself."""
        if ray.is_initialized():
            return
        if address == "local":
            raise InputError("--ray needs a running cluster's address. For this machine alone, leave it out.")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise InputError(
                f"cannot join the Ray cluster at {address}: {error} Run this on one of its nodes, after `ray start`."
            ) from error

    def extractor(self, pack: Pack, running: Running) -> Finder:
        return RemoteExtractor(pack, running)

    def link(self, linker: Linker, partitions: Iterable[Partition], threshold: float | None) -> Iterator[Linked]:
        return link(linker, partitions, threshold)
