"""The Gun Violence Corpus (Vossen et al. 2018), in the split of Bugert et al. 2021."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import regex

from ..read.published import parse_published
from ..records import AnnotatedDocument, Document, Mention, Span
from .common import join_tokens, read_csv, read_json_lines, reading

#: The chain of mentions that belong to no incident of the corpus. Each is a singleton.
_CATCH_ALL = "0"


class Incident(NamedTuple):
    """The database record of one shooting."""

    date: str | None
    city: str
    state: str
    killed: int
    injured: int
    documents: list[str]


def read_articles(folder: Path, split: str) -> list[Document]:
    with reading(folder, "the GVC folder"):
        return [
            Document(
                a["id"],
                f"{a['title']}\n{a['content']}",
                parse_published(a["dct"]),
                fields={"story": f"gvc-{a['incident']}"},
            )
            for a in read_json_lines(folder / "documents.jsonl.gz")
            if a["split"] == split
        ]


def read_incidents(folder: Path, split: str) -> list[Incident]:
    with reading(folder, "the GVC folder"):
        return [
            Incident(
                parse_published(i["date"]),
                i["city_or_county"],
                i["state"],
                int(i["num_killed"]),
                int(i["num_injured"]),
                i["documents"],
            )
            for i in read_json_lines(folder / "incidents.jsonl.gz")
            if i["split"] == split
        ]


def _mention(document: str, span: Span, chain: str) -> Mention:
    in_incident = chain != _CATCH_ALL and chain.isdecimal()
    return Mention("attack", span, cluster=chain if in_incident else f"{document}/{span[0]}")


def _from_tokens(article: Document, rows: list[dict[str, str]]) -> AnnotatedDocument:
    rows = [row for row in rows if row["sent_id"] != "0"]  # Sentence 0 is the date.
    words, places = [], []
    for n, row in enumerate(rows):
        if n and row["sent_id"] != rows[n - 1]["sent_id"]:
            words.append("\n")
        places.append(len(words))
        words.append("\n" if "//n" in row["token"] else row["token"])
    text, spans = join_tokens(words)
    mentions, opened = [], {}
    for place, row in zip(places, rows, strict=True):
        for opens, chain, closes in regex.findall(r"(\(?)(\w+)(\)?)", row["reference"]):
            if opens:
                opened[chain] = spans[place][0]
            if closes:
                mentions.append(_mention(article.id, (opened.pop(chain), spans[place][1]), chain))
    return AnnotatedDocument(Document(article.id, text, article.date, fields=article.fields), mentions)


def _aligned(article: Document, rows: list[dict[str, str]]) -> AnnotatedDocument:
    """Train mentions come as strings in text order. Place as many as keep that order, by longest common subsequence."""
    from rapidfuzz.distance import LCSseq

    wanted = [row["tokens_str"] for row in rows]
    pattern = "|".join(
        r"\s*".join(map(regex.escape, w.split())) for w in sorted(set(wanted), key=lambda w: (-len(w), w))
    )
    found = list(regex.finditer(rf"\b(?:{pattern})\b", article.text)) if wanted else []
    blocks = LCSseq.editops(
        ["".join(w.split()) for w in wanted], ["".join(f[0].split()) for f in found]
    ).as_matching_blocks()
    pairs = [(rows[block.a + n], found[block.b + n]) for block in blocks for n in range(block.size)]
    return AnnotatedDocument(article, [_mention(article.id, match.span(), row["coref_chain"]) for row, match in pairs])


def read_gvc(folder: Path, split: str) -> list[AnnotatedDocument]:
    """Gold mentions: exact for dev and test, aligned from their strings for train."""
    articles, rows = read_articles(folder, split), defaultdict(list)
    with reading(folder, "the GVC folder"):
        if split == "train":
            for row in read_csv(folder / "all_mentions.csv.gz"):
                rows[row["doc_id"]].append(row)
            return [_aligned(article, rows[article.id]) for article in articles]
        for row in read_csv(folder / f"{split}.conll.csv.gz"):
            rows[row["topic/subtopic_name/doc"].rpartition("/")[2]].append(row)
        return [_from_tokens(article, rows[article.id]) for article in articles]
