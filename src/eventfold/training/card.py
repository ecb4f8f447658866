"""The model card of a trained pack."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from ..evaluate.scores import Score
from ..pack import Manifest
from ..records import AnnotatedDocument


def model_card(
    manifest: Manifest, train: Sequence[AnnotatedDocument], settings: Mapping[str, object], scores: Mapping[str, Score]
) -> str:
    counts = Counter(mention.type for annotated in train for mention in annotated.events)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("eventfold", "torch", "transformers"))
    lines = [
        f"# {manifest.name}", "",
        "An eventfold pack. Use it with `eventfold run INPUT -o OUT --model THIS_FOLDER`.", "",
        "## Training", "", "| setting | value |", "|---|---|",
        f"| method | {manifest.method} |",
        f"| backbone | {manifest.backbone.name} at {manifest.backbone.revision or 'its folder'} |",
        f"| data | {len(train):,} documents, {counts.total():,} mentions |",
        *(f"| {name} | {value} |" for name, value in settings.items()),
        f"| libraries | {libraries} |", "",
        "## Types", "", "| type | training mentions |", "|---|---|",
        *(f"| {name} | {counts[name]:,} |" for name in manifest.types), "",
        "## Scores", "",
    ]  # fmt: skip
    if not scores:
        return "\n".join(
            [*lines, "There were too few documents to hold any out, so this pack has not been scored.", ""]
        )
    rows = (
        f"| {name} | {100 * s.precision:.1f} | {100 * s.recall:.1f} | {100 * s.f1:.1f} |" for name, s in scores.items()
    )
    note = (
        "On the dev documents, as the pack runs. They also chose the epoch and thresholds, so new text will score "
        "lower."
    )
    return "\n".join([*lines, note, "", "| score | precision | recall | F1 |", "|---|---|---|---|", *rows, ""])
