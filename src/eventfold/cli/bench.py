"""`bench`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import needing
from ..progress import say
from .run import SAMPLE

_ARTICLES = 150


def bench(
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[INPUT]...", help="Articles to time. [default: made from the sample]")
    ] = None,
    only: Annotated[Literal["startup", "run", "link", "serve"] | None, Option(help="Measure just this.")] = None,
    size: Annotated[int, Option(min=1000, help="Generated mentions to link, and events to serve.")] = 100_000,
    as_json: Annotated[bool, Option("--json", help="For programs.")] = False,
) -> None:
    """Measure speed on this machine, beside the baselines."""
    import random
    import tempfile

    from ..bench import measures
    from ..pipeline import strictly
    from ..read import distinct, read
    from ..records import Document

    documents = list(strictly(distinct(read(inputs or [SAMPLE]))))
    if not inputs:
        pick = random.Random(0)
        documents = [Document(str(n), "\n".join(d.text for d in pick.sample(documents, 5))) for n in range(_ARTICLES)]
    if only in (None, "serve"):
        with needing("serve"):
            from ..serve import server  # noqa: F401
    figures: measures.Figures = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        parts = {
            "startup": lambda: measures.startup(scratch), "run": lambda: measures.whole_run(scratch, documents),
            "link": lambda: measures.linking(size), "serve": lambda: measures.pages(scratch, size),
        }  # fmt: skip
        for name in [only] if only else parts:
            say(f"Measuring: {name}")
            figures |= {label: round(value, 2) for label, value in parts[name]().items()}
    width = max(map(len, figures))
    print(
        json.dumps(figures)
        if as_json
        else "\n".join(f"{label:{width}}  {value:>12,}" for label, value in figures.items())
    )
