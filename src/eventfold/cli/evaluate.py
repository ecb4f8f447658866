"""`evaluate`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..errors import InputError, needing
from .options import Labelled, Limit, Llm, LlmSchema, LlmUrl, Model, Precision, Trees

Corpus = Literal[Labelled, "ecb", "gvc", "gvc-incidents", "cles", "wec", "gum", "gcdt"]
Link = Literal["pack", "strings", "full", "agreement", "paper", "arguments"]


def print_scores(scores: Mapping[str, Any], as_json: bool = False) -> None:
    """Each score is a share, or a precision and a recall. They are shown as percentages."""
    shown = {
        name: {part: round(100 * getattr(score, part), 2) for part in ("precision", "recall", "f1")}
        if isinstance(score, tuple)
        else round(100 * score, 2)
        for name, score in scores.items()
    }
    if as_json:
        print(json.dumps(shown))
        return
    width = max(map(len, shown), default=0)
    for name, score in shown.items():
        text = (
            "F1 {f1:.1f}  (precision {precision:.1f}, recall {recall:.1f})".format(**score)
            if isinstance(score, dict)
            else f"{score:.1f}"
        )
        print(f"{name:{width}}  {text}")


def evaluate(
    data: Annotated[Path, Argument(metavar="DATA", help="Labelled documents, or a public corpus's folder.")],
    model: Model = "news",
    corpus: Annotated[Corpus | None, Option(help="DATA is this public corpus's folder.")] = None,
    split: Annotated[Literal["train", "dev", "test"], Option(help="Of a public corpus.")] = "dev",
    only: Annotated[str | None, Option(metavar="FIELD=VALUE", help="Score only such documents, as in lang=en.")] = None,
    collection: Annotated[
        str | None, Option(metavar="FIELD", help="Also score the theme event of each collection.")
    ] = None,
    resolver: Annotated[
        Literal["hierarchy", "rules"], Option(help="rules is the baseline of the CLES paper.")
    ] = "hierarchy",
    link: Annotated[
        Link, Option(help="For coreference: the pack's link model, equal strings, or a variant to fit on the corpus.")
    ] = "pack",
    given_triggers: Annotated[
        bool, Option("--given-triggers", help="Score arguments alone, as the benchmarks do.")
    ] = False,
    limit: Limit = None,
    precision: Precision = "int8",
    trees: Trees = None,
    llm: Llm = None,
    llm_url: LlmUrl = None,
    schema: LlmSchema = None,
    examples: Annotated[
        Path | None, Option(metavar="DATA", help="For --llm --given-triggers. [default: the corpus's train split]")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="For programs.")] = False,
) -> None:
    """Score a model against labelled data: its mentions, its coreference and its table."""
    from ..corpora.labelled import CORPORA, read_labelled
    from ..evaluate import suites
    from ..pipeline import Pipeline

    pipeline = Pipeline(
        model, resolver=resolver, precision=precision, trees=trees, llm=llm, llm_url=llm_url, schema=schema
    )
    if corpus == "gvc-incidents":
        return print_scores(suites.incident_suite(pipeline, data, split), as_json)
    if corpus in ("gum", "gcdt"):
        with needing("train"):
            from ..training.discourse import treebank_scores
        return print_scores(treebank_scores(corpus, data, split), as_json)
    if corpus and corpus not in CORPORA:
        with needing("train"):
            from ..training.benchmarks import coreference

            return print_scores(coreference(pipeline, corpus, data, split, link), as_json)

    gold = CORPORA[corpus](data, split) if corpus else read_labelled(data)
    field, _, value = (only or "").partition("=")
    if only and not (gold := [annotated for annotated in gold if str(annotated.document.get(field)) == value]):
        raise InputError(f"no document of {data} has {only}. Write --only as FIELD=VALUE.")
    gold = gold[:limit]
    if llm and (given_triggers or collection):
        with needing("llm"):
            from ..llm import baselines
            from ..llm.client import Client
        if collection:
            return print_scores(
                baselines.collection_suite(Client(llm, llm_url), pipeline.schema, gold, collection), as_json
            )
        if not examples and not corpus:
            raise InputError("the five-shot baseline needs labelled documents to show. Name them with --examples.")
        shown = read_labelled(examples) if examples else CORPORA[str(corpus)](data, "train")
        return print_scores(baselines.five_shot_suite(Client(llm, llm_url), shown, gold), as_json)
    scores = (
        suites.argument_suite(pipeline, gold) if given_triggers else suites.document_suite(pipeline, gold, collection)
    )
    return print_scores(scores, as_json)
