"""Ray's errors as ours."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ray.exceptions import RayError

from ..errors import EventfoldError


@contextmanager
def on_cluster() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        reason = str(error).strip().splitlines()[-1]
        raise EventfoldError(
            f"the Ray cluster failed: {reason} Check that each node has this version of eventfold and can fetch the "
            "backbone, and run it again; what was read so far is kept."
        ) from error
