"""Turn label sheets into annotated documents: `python scripts/sheets.py SHEET... > documents.jsonl`.

`data/invented/README.md` gives the format. Every faulty line is reported, and then nothing is written.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from eventfold.pack import Pack
from eventfold.records import AnnotatedDocument, Argument, Document, Mention, Span

SCHEMA = Pack("news").schema
#: A value may come from this many sentences before its event's.
REACH = 4
HAN = re.compile(r"[\u4e00-\u9fff]")


def occurrences(text: str, within: Span, words: str) -> list[Span]:
    """Where `words` stands as whole words. `words#2` is the second place only."""
    words, _, nth = words.strip().partition("#")
    pattern = re.escape(words)
    if not HAN.search(text):
        pattern = rf"(?<!\w){pattern}(?!\w)"
    found = [match.span() for match in re.compile(pattern).finditer(text, *within)] if words else []
    return found[int(nth) - 1 : int(nth)] if nth else found


def mentions(name: str, text: str, sentences: list[Span], line: str) -> Iterator[Mention]:
    event, marked_type, triggers, *values = (part.strip() for part in line.split("|"))
    kind = marked_type.removesuffix("?")
    if kind not in SCHEMA.types:
        raise ValueError(f"no type {kind!r}")
    for word in triggers.split(";"):
        if not (places := occurrences(text, sentences[-1], word)):
            raise ValueError(f"the trigger {word!r} is not in the sentence")
        trigger, arguments = places[0], []
        for role, _, value in (pair.partition("=") for pair in values):
            if role not in SCHEMA.types[kind].roles:
                raise ValueError(f"{kind} has no role {role!r}")
            places = next(filter(None, (occurrences(text, s, value) for s in sentences[: -REACH - 2 : -1])), [])
            if not places:
                raise ValueError(f"{value!r} is not in the sentence or the {REACH} before it")
            arguments.append(Argument(role, min((abs(start - trigger[0]), (start, end)) for start, end in places)[1]))
        yield Mention(kind, trigger, args=arguments, happened=kind == marked_type, cluster=f"{name}/{event}")


def read_sheet(path: Path, problems: list[str]) -> Iterator[AnnotatedDocument]:
    for block in re.split(r"^## *", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        title, *lines = (line.strip() for line in block.splitlines())
        name, text, gap = f"{path.stem}-{title}", "", ""
        sentences: list[Span] = []
        events: list[Mention] = []
        for line in lines:
            if line.startswith(">"):
                try:
                    events += mentions(name, text, sentences, line[1:])
                except ValueError as error:
                    problems.append(f"{path}, ## {title}: {error}: {line}")
            elif line:
                text += gap + line
                sentences.append((len(text) - len(line), len(text)))
                gap = "" if HAN.search(line) else " "
            elif text:
                gap = "\n"
        if len({mention.trigger for mention in events}) < len(events):
            problems.append(f"{path}, ## {title}: one word is the trigger of two lines. Add #2 for its second place.")
        fields = {"lang": "zh" if HAN.search(text) else "en", "source": "model-written"}
        yield AnnotatedDocument(Document(id=name, text=text, fields=fields), sorted(events, key=lambda m: m.trigger))


if __name__ == "__main__":
    faults: list[str] = []
    documents = [document for sheet in sys.argv[1:] for document in read_sheet(Path(sheet), faults)]
    if faults:
        sys.exit("\n".join(faults))
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines([document.to_dict() for document in documents]))
    print(f"{len(documents)} documents, {sum(len(d.events) for d in documents)} mentions", file=sys.stderr)
