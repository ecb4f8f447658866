"""From wikitext to paragraphs of plain prose that keep the places of their links."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import mwparserfromhell
import regex
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from ..records import Span
from ..text import simplify, squeeze
from .templates import words_of

# Unicode's noncharacters mark places in the text while it is tidied.
_OPEN, _MIDDLE, _CLOSE, _ITEM, _GAP = _MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_COMMENT = regex.compile(r"<!--.*?(?:-->|\Z)", regex.DOTALL)
_HIDDEN = regex.compile(rf"(?i)<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>|[{_MARKS}]")
_HEADING = regex.compile(r"\n==.*==[ \t]*(?=\n|\Z)")
_TARGET = regex.compile(r"\[\[([^\[\]|\n]{1,255})[|\]]")
_NOT_SHOWN = regex.compile(
    r"\s*(?:(?i:file|image|category)|文件|[档檔]案|[图圖][像片]|分[类類]|[a-z]{2,3}(?:-[a-z]+)*)\s*:"
)
_BLOCKS = frozenset({"table", "gallery", "timeline", "imagemap", "references", "pre", "syntaxhighlight", "hr"})
_VARIANTS = regex.compile(r"-\{(?:([A-Za-z])\|)?(.*?)\}-")
_VARIANT = regex.compile(r"zh(?:-\w+)?\s*:([^;]*)")
_STYLE = regex.compile(r"'{2,}|__[A-Z]+__")
_BREAK = regex.compile(rf"\n\s*\n|^[ \t]*[{_ITEM}|!].*", regex.MULTILINE)
#: An unknown template in brackets, or after the end of a sentence, is an aside that the sentence can do without.
_ASIDE = regex.compile(
    rf" ?[(（][^()（）{_OPEN}]*{_GAP}[^()（）{_OPEN}]*[)）]|(?<=^|[.!?。！？,;\"”])(?:{_GAP}+)(?=\s|$)|"
    rf"(?<=[。！？]){_GAP}+|(?<=^|[.!?\"”])[ {_GAP}]+$| ?[(（][\s,;]*[)）]"
)
_ALONE = regex.compile(rf"^[ \t]*{_GAP}[ \t{_GAP}]*$", regex.MULTILINE)
_LINK = regex.compile(rf"{_OPEN}(\d+){_MIDDLE}([^{_OPEN}{_CLOSE}]*){_CLOSE}([a-z]*)")
_LEFT_OVER = regex.compile(rf"[{_MARKS}]|\{{\{{|\}}\}}|\[\[|\]\]|\{{\||</?[a-z]+[ >]")
_SENTENCE_END = regex.compile(r"[.!?。！？]")


class Paragraph(NamedTuple):
    text: str
    #: The title that each link names, and where its words are.
    links: list[tuple[str, Span]]


def sections(source: str) -> Iterator[str]:
    """The lead and then each section, without headings, comments or footnotes."""
    return (_HIDDEN.sub("", section) for section in _HEADING.splititer(_COMMENT.sub("", source)))


def link_targets(source: str) -> list[str]:
    """A quick look, which spares most sections the parser."""
    return _TARGET.findall(source)


def _one_variant(found: regex.Match[str]) -> str:
    """`-{zh-cn:…;zh-tw:…}-` gives a word for each region. The first is taken."""
    if found[1] in ("H", "T"):
        return ""
    return variant[1].strip() if (variant := _VARIANT.search(found[2])) else found[2]


def _shown(code: Wikicode | None, targets: list[str]) -> str:
    return "".join(_node(node, targets) for node in code.nodes) if code else ""


def _node(node: nodes.Node, targets: list[str]) -> str:
    match node:
        case nodes.Text():
            return node.value
        case nodes.HTMLEntity():
            return node.normalize()
        case nodes.Wikilink() if not _NOT_SHOWN.match(title := str(node.title)):
            words = _shown(node.text or node.title, targets).strip().removeprefix(":")
            targets.append(title)
            return f"{_OPEN}{len(targets) - 1}{_MIDDLE}{words}{_CLOSE}"
        case nodes.ExternalLink():
            return _shown(node.title if node.brackets else node.url, targets)
        case nodes.Template():
            name = simplify(str(node.name)).strip().casefold().replace("_", " ")
            parts = [_shown(part.value, targets).strip() for part in node.params if not part.showkey]
            known = words_of(name, list(filter(None, parts)))
            return _GAP if known is None else known
        case nodes.Tag():
            tag = str(node.tag).lower()
            if tag in ("li", "dt", "dd"):
                return _ITEM
            if tag in _BLOCKS:
                return "\n\n"
            return " " if tag == "br" else _GAP if tag == "math" else _shown(node.contents, targets)
        case nodes.Heading():
            return "\n\n"
    return ""


def _paragraph(marked: str, targets: list[str]) -> Paragraph:
    text, links, done = "", [], 0
    for found in _LINK.finditer(marked):
        text, words, done = text + marked[done : found.start()], found[2] + found[3], found.end()
        links.append((targets[int(found[1])], (len(text), len(text) + len(words))))
        text += words
    return Paragraph(text + marked[done:], links)


def paragraphs(section: str) -> Iterator[Paragraph]:
    """The prose of a section: no lists, tables or captions, and no paragraph with words missing."""
    targets: list[str] = []
    shown = _shown(mwparserfromhell.parse(section, skip_style_tags=True), targets)
    for block in _BREAK.split(_ALONE.sub("", _STYLE.sub("", _VARIANTS.sub(_one_variant, shown)))):
        paragraph = _paragraph(squeeze(_ASIDE.sub("", squeeze(block))), targets)
        if _SENTENCE_END.search(paragraph.text) and not _LEFT_OVER.search(paragraph.text):
            yield paragraph
