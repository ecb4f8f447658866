"""The best projective tree (Eisner 1996)."""

from __future__ import annotations

import numpy as np

_LEFT, _RIGHT = 0, 1


def best_tree(scores: np.ndarray) -> list[int]:
    """Each item's head, and -1 for the one root. `scores[i, j]` is for j as i's head; `scores[i, i]`, for i as root."""
    count = len(scores)
    # The best scores over items i to j, headed at their left or right end, and where each best one is split.
    whole, open_ = np.zeros((2, 2, count, count))
    whole_split, open_split = np.zeros((2, count, count), int), np.zeros((count, count), int)
    for width in range(1, count):
        i = np.arange(count - width)
        j, k = i + width, i[:, None] + np.arange(width)
        i_, j_ = i[:, None], j[:, None]
        joined = whole[_LEFT, i_, k] + whole[_RIGHT, k + 1, j_]
        open_split[i, j] = i + joined.argmax(1)
        open_[_LEFT, i, j], open_[_RIGHT, i, j] = joined.max(1) + scores[j, i], joined.max(1) + scores[i, j]
        for side, ways, first in (
            (_LEFT, open_[_LEFT, i_, k + 1] + whole[_LEFT, k + 1, j_], i + 1),
            (_RIGHT, whole[_RIGHT, i_, k] + open_[_RIGHT, k, j_], i),
        ):
            whole[side, i, j], whole_split[side, i, j] = ways.max(1), first + ways.argmax(1)

    root = int((whole[_RIGHT, 0] + whole[_LEFT, :, -1] + scores.diagonal()).argmax())
    heads, spans = [-1] * count, [(_RIGHT, 0, root), (_LEFT, root, count - 1)]
    while spans:
        side, start, end = spans.pop()
        if start < end:
            child = int(whole_split[side, start, end])
            heads[child] = head = start if side == _LEFT else end
            low, high = sorted((child, head))
            middle = int(open_split[low, high])
            rest = (side, child, end) if side == _LEFT else (side, start, child)
            spans += [rest, (_LEFT, low, middle), (_RIGHT, middle + 1, high)]
    return heads
