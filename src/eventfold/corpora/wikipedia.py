"""WEC-Eng (Eirew et al. 2021) and CLES (Gao et al. 2024): paragraphs whose link to an event's page is the mention."""

from __future__ import annotations

import json
from pathlib import Path

from ..records import AnnotatedDocument, Document, Mention
from .common import UNTYPED, join_tokens, read_text, reading


def read_wec(folder: Path, split: str) -> list[AnnotatedDocument]:
    path, found = folder / f"{split}.event_mentions.json.gz", []
    with reading(path, "a WEC-Eng file"):
        for n, item in enumerate(json.loads(read_text(path))):
            text, spans = join_tokens(item["mention_context"])
            first, last = item["tokens_number_context"][0], min(item["tokens_number_context"][-1], len(spans) - 1)
            chain = f"wec-{item['coref_chain']}"
            mention = Mention(UNTYPED, (spans[first][0], spans[last][1]), cluster=chain)
            found.append(AnnotatedDocument(Document(f"wec-{split}-{n}", text, fields={"story": chain}), [mention]))
    return found


def read_cles(folder: Path, split: str) -> list[AnnotatedDocument]:
    """An anchor that occurs more than once in its paragraph is taken at its first occurrence."""
    path, found = folder / f"{split}_event_validated_checked_process.json.gz", []
    with reading(path, "a CLES file"):
        for n, item in enumerate(json.loads(read_text(path))):
            text, chain = item["text"], f"cles-{item['coref_chain']}"
            start = text.index(item["tokens_str"])
            mention = Mention(UNTYPED, (start, start + len(item["tokens_str"])), cluster=chain)
            found.append(AnnotatedDocument(Document(f"cles-{split}-{n}", text, fields={"story": chain}), [mention]))
    return found
