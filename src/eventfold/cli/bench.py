"""`bench`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import InputError, needing
from ..progress import say
from .run import SAMPLE

_ARTICLES = 150
#: The library, and the extra that brings it.
_NEEDS = {"paper": ("torch", "train"), "serve": ("fastapi", "serve")}


def bench(
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[INPUT]...", help="Articles to time. [default: made from the sample]")
    ] = None,
    only: Annotated[
        Literal["startup", "run", "memory", "paper", "link", "serve"] | None, Option(help="Measure just this.")
    ] = None,
    size: Annotated[int, Option(min=10_000, help="Generated mentions to link, and events to serve.")] = 100_000,
    wikievents: Annotated[
        Path | None, Option(metavar="FOLDER", help="Compare with Sep2F on this corpus's test split, not on INPUT.")
    ] = None,
    model: Annotated[str, Option(metavar="NAME_OR_FOLDER", help="The pack to compare with Sep2F.")] = "news",
    as_json: Annotated[bool, Option("--json", help="For programs.")] = False,
) -> None:
    """Measure speed on this machine, beside the baselines."""
    import importlib.util
    import random
    import tempfile

    from ..bench import runs, stores
    from ..corpora.words import read_wikievents
    from ..pipeline import Pipeline, strictly
    from ..read import distinct, read
    from ..records import Document

    documents = list(strictly(distinct(read(inputs or [SAMPLE]))))
    if not inputs:
        pick = random.Random(0)
        documents = [Document(str(n), "\n".join(d.text for d in pick.sample(documents, 5))) for n in range(_ARTICLES)]

    def paper() -> dict[str, float]:
        with needing("train"):
            from ..bench.paper import against_sep2f
        pipeline = Pipeline(model)
        given = read_wikievents(wikievents, "test") if wikievents else list(pipeline.extractor(documents[:20]))
        if not any(annotated.events for annotated in given):
            raise InputError("the first twenty documents hold no events to time. Give news articles.")
        return against_sep2f(pipeline.pack, given)

    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        parts = {
            "startup": lambda: runs.startup(scratch), "run": lambda: runs.whole_run(scratch, documents),
            "memory": lambda: runs.memory(scratch, documents), "paper": paper,
            "link": lambda: stores.linking(scratch, size), "serve": lambda: stores.pages(scratch, size),
        }  # fmt: skip
        for name in [only] if only else parts:
            if name in _NEEDS and not importlib.util.find_spec(_NEEDS[name][0]):
                say(f"Not measured: {name}, which needs the '{_NEEDS[name][1]}' extra.")
                continue
            say(f"Measuring: {name}")
            figures |= {label: round(value, 2) for label, value in parts[name]().items()}
    width = max(map(len, figures), default=0)
    print(
        json.dumps(figures)
        if as_json
        else "\n".join(f"{label:{width}}  {value:>12,}" for label, value in figures.items())
    )
