"""ECB+ (Cybulska and Vossen 2014): event mentions of the validated sentences, singletons kept."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from ..records import AnnotatedDocument, Document, Mention
from .common import UNTYPED, join_tokens, read_csv, reading, tar_members

_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}


def _split(topic: int) -> str:
    return "test" if topic >= 36 else "dev" if topic in _DEV_TOPICS else "train"


def parse_article(name: str, source: bytes, validated: set[str]) -> AnnotatedDocument:
    root = ElementTree.fromstring(source)
    words: list[str] = []
    places, sentences, sentence = {}, {}, None
    for token in root.iter("token"):
        number = token.attrib["sentence"]
        # The first sentence of an `ecbplus` file is usually its address, which would give the story away.
        if number == "0" and name.endswith("plus") and number not in validated:
            continue
        if sentence not in (None, number):
            words.append("\n")
        sentence = sentences[token.attrib["t_id"]] = number
        places[token.attrib["t_id"]] = len(words)
        words.append((token.text or "").strip() or "_")
    text, spans = join_tokens(words)
    chains = {
        source.attrib["m_id"]: relation.get("note") or f"{name}/r{relation.attrib['r_id']}"
        for relation in root.iterfind("Relations/*")
        for source in relation.iter("source")
    }
    mentions = []
    for markable in root.iterfind("Markables/*"):
        ids, key = [anchor.attrib["t_id"] for anchor in markable], markable.attrib["m_id"]
        if ids and markable.tag.startswith(("ACTION", "NEG_ACTION")) and sentences.get(ids[0]) in validated:
            covered = [spans[places[t]] for t in ids]
            mentions.append(
                Mention(UNTYPED, (min(covered)[0], max(covered)[1]), cluster=chains.get(key, f"{name}/{key}"))
            )
    story = f"{name.partition('_')[0]}{'plus' if name.endswith('plus') else ''}"
    mentions.sort(key=lambda mention: mention.trigger or ())
    return AnnotatedDocument(Document(name, text, fields={"story": f"ecb-{story}"}), mentions)


def read_ecb(folder: Path, split: str) -> list[AnnotatedDocument]:
    with reading(folder, "the ECB+ folder"):
        validated = defaultdict(set)
        for row in read_csv(folder / "ECBplus_coreference_sentences.csv"):
            if _split(int(row["Topic"])) == split:
                validated[f"{row['Topic']}_{row['File']}"].add(row["Sentence Number"].strip())
        files = {PurePosixPath(name).stem: data for name, data in tar_members(folder / "ECB+.tar.gz", ".xml").items()}
        return [parse_article(name, files[name], sentences) for name, sentences in sorted(validated.items())]
