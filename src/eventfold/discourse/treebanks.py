"""GUM (Zeldes 2017) and GCDT (Peng et al. 2022) as plain texts with trees, and the scores on them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import regex

from ..corpora.common import join_tokens, read_text, reading, tar_members
from ..evaluate.scores import Score, share
from ..model.frozen import Encoded
from .parser import Parser, unit_firsts
from .trees import Tree, parse_rsd, place

#: GUM marks the units that begin a heading, a paragraph or the like.
_NEW_LINE = regex.compile(r"[|\t](?:para|heading|caption|date|item)=")


def _gum(source: str) -> tuple[str, Tree]:
    rows = [line for line in source.splitlines() if line.strip()]
    words, sentence = list[str](), ""
    for row, unit in zip(rows, units := parse_rsd(source), strict=True):
        own = regex.findall(r"sid=\d+", row)[0]
        words += ["\n"] * bool(words and own != sentence and _NEW_LINE.search(row)) + unit.text.split()
        sentence = own
    return (text := join_tokens(words)[0]), place(units, text)


def _gcdt(source: str) -> tuple[str, Tree]:
    units = parse_rsd(source)
    text = regex.sub(r"(?<!\p{Latin}) | (?!\p{Latin})", "", " ".join(unit.text for unit in units))
    return text, place(units, text)


def read_treebank(corpus: str, folder: Path, split: str) -> list[tuple[str, Tree]]:
    with reading(folder, f"the folder of {corpus}"):
        if corpus == "gcdt":
            files = tar_members(folder / "rsd.tar.gz", ".rsd")
            return [_gcdt(files[name].decode()) for name in sorted(files) if f"/{split}/" in name]
        listed = read_text(folder / "splits.md").split(f"## {split}\n")[1].split("##")[0].split()
        files = tar_members(folder / "dependencies.tar.gz", ".rsd")
        return [_gum(files[name].decode()) for name in sorted(files) if Path(name).stem in listed]


def discourse_scores(parser: Parser, gold: Sequence[tuple[Encoded, Tree]]) -> dict[str, Score | float]:
    """Segmentation from raw text, by the tokens that start a unit. Attachment is scored on the gold units."""
    true, found, attached = set(), set(), list[tuple[int, int, int, int, int]]()
    for n, (encoded, tree) in enumerate(gold):
        true |= {(n, first) for first in unit_firsts(encoded, tree)[1:].tolist()}
        found |= {(n, first) for first in parser.segment(encoded)[1:].tolist()}
        heads, relations = parser.attach(encoded, unit_firsts(encoded, tree))
        attached += zip(range(len(heads)), tree.heads, heads, tree.relations, relations, strict=True)
    return {
        "segmentation": Score.of(len(true & found), len(found), len(true)),
        "attachment": share(sum(true == found for _, true, found, *_ in attached), len(attached)),
        "attachment with relation": share(sum((a, r) == (b, s) for _, a, b, r, s in attached), len(attached)),
        "attachment to the previous unit": share(sum(true == n - 1 for n, true, *_ in attached), len(attached)),
    }
