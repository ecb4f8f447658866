"""Discourse trees in dependency form, and the files in which other parsers write them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import regex

from ..corpora.common import read_text, reading
from ..errors import InputError

#: The coarse relations of GUM and GCDT. Any other is "other".
RELATIONS = (
    "root", "adversative", "attribution", "causal", "context", "contingency", "elaboration", "evaluation",
    "explanation", "joint", "mode", "organization", "purpose", "restatement", "same", "topic", "other",
)  # fmt: skip


class Unit(NamedTuple):
    """A unit as a file gives it. `head` is an index, and -1 for the root."""

    text: str
    head: int
    relation: str


class Tree(NamedTuple):
    #: For each unit, the character at which it starts, its head, and its index in `RELATIONS`.
    starts: list[int]
    heads: list[int]
    relations: list[int]


def parse_rsd(source: str) -> list[Unit]:
    rows = [line.split("\t") for line in source.splitlines() if line.strip() and not line.startswith("#")]
    index = {"0": -1} | {row[0]: n for n, row in enumerate(rows)}
    return [Unit(row[1], index[row[6]], row[7]) for row in rows]


def parse_rs3(source: str) -> list[Unit]:
    """A constituent is headed by its nucleus, or by the first of several."""
    root = ElementTree.fromstring(source.strip())
    several = {relation.get("name") for relation in root.iter("rel") if relation.get("type") == "multinuc"}
    segments = list(root.iter("segment"))
    nodes = {node.attrib["id"]: node for node in (*segments, *root.iter("group"))}
    heads: dict[str, int] = {}
    tops = []
    for n, node in enumerate(segments):
        # The first unit to climb to a node through nuclei is its head.
        heads[node.attrib["id"]] = n
        while (parent := node.get("parent")) and parent not in heads:
            if node.get("relname") != "span" and not (
                node.get("relname") in several and nodes[parent].get("type") == "multinuc"
            ):
                break
            heads[parent], node = n, nodes[parent]
        tops.append(node)
    return [
        Unit(segment.text or "", heads[parent] if (parent := top.get("parent")) else -1, top.get("relname", "root"))
        for segment, top in zip(segments, tops, strict=True)
    ]


def place(units: list[Unit], text: str) -> Tree:
    """The tree over `text`. Only letters and digits are compared, since parsers split and respell punctuation."""
    letters = list(regex.finditer(r"\w", text))
    spelt = ["".join(regex.findall(r"\w", unit.text)) for unit in units]
    if "".join(spelt) != "".join(letter[0] for letter in letters):
        raise ValueError("its units do not spell the document's text")
    starts, done = list[int](), 0
    for unit, own in zip(units, spelt, strict=True):
        after, first = (
            letters[done - 1].end() if done else 0,
            letters[done].start() if done < len(letters) else len(text),
        )
        opening = text.rfind(unit.text.strip()[:1], after, first)
        starts.append(max(starts[-1], opening if opening >= 0 else first) if starts else 0)
        done += len(own)
    coarse = [regex.split("[-_]", unit.relation.lower())[0] if unit.head >= 0 else "root" for unit in units]
    return Tree(starts, [u.head for u in units], [RELATIONS.index(r if r in RELATIONS else "other") for r in coarse])


def given_tree(folder: Path, name: str, text: str) -> Tree:
    """From the file named after a document's id, with or without the id's own ending."""
    stems = (Path(name).name, Path(name).stem)
    paths = [path for stem in stems for end in (".rsd", ".rs3", ".rs4") if (path := folder / f"{stem}{end}").is_file()]
    if not paths:
        raise InputError(f"{folder} has no tree for {name!r}. Add {stems[1]}.rs3 or .rsd, or leave out --trees.")
    with reading(paths[0], f"a discourse tree of {name!r}"):
        return place((parse_rsd if paths[0].suffix == ".rsd" else parse_rs3)(read_text(paths[0])), text)
