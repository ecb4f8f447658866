"""Linking as Ray tasks, one for each partition. Ray runs a task again when its worker dies."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

import ray

from ..link.joiner import Group
from ..link.linker import Linked, Linker, Partition
from ..normalise.facts import Report
from .failures import on_cluster

Numbered = list[tuple[Sequence[int], float | None]]


def _reports(partition: Partition) -> list[Report]:
    return [report for article in partition.articles for report in article.reports]


@ray.remote
def _link(linker: Linker, partition: Partition, threshold: float | None) -> tuple[Linked, Numbered]:
    """The groups come back as numbers, since a worker's reports are only copies of the driver's."""
    linked, number = linker.link(partition, threshold), {report: n for n, report in enumerate(_reports(partition))}
    return linked._replace(groups=[]), [([number[r] for r in reports], weakest) for reports, weakest in linked.groups]


def link(linker: Linker, partitions: Iterable[Partition], threshold: float | None) -> Iterator[Linked]:
    shared, room = ray.put(linker), 2 * int(ray.cluster_resources().get("CPU", 1))
    running: deque[tuple[Partition, ray.ObjectRef]] = deque()

    def finish() -> Linked:
        partition, task = running.popleft()
        with on_cluster():
            (linked, groups), reports = ray.get(task), _reports(partition)
        return linked._replace(groups=[Group([reports[n] for n in members], weakest) for members, weakest in groups])

    for partition in partitions:
        running.append((partition, _link.remote(shared, partition, threshold)))
        if len(running) > room:
            yield finish()
    while running:
        yield finish()
