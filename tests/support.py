"""Hand-built mentions that stand in for the model, and ways to run the command. All news in the tests is invented."""

import copy
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from eventfold.link.model import GENERAL, LinkModel
from eventfold.pipeline import Pipeline
from eventfold.records import AnnotatedDocument, Argument, Document, Mention

SHARED = Path(__file__).parents[2] / "shared"
FIXTURES = Path(__file__).with_name("fixtures")
needs_corpora = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the corpora are not in ../shared")
COMMAND = [sys.executable, "-m", "eventfold"]
_MARK = re.compile(r"\[(!?)(\w+)(\??):([^\]]*)\]|(\|)")


def marked(source):
    """`[!arrest:held]` is a trigger, `[!arrest?:hold]` a plan, `[suspect:Li]` an argument; `|` ends an event."""
    text, mentions, done = "", [Mention("", None)], 0
    for found in _MARK.finditer(source):
        text, done = text + source[done : found.start()], found.end()
        is_trigger, name, unrealised, words, bar = found.groups()
        if bar:
            mentions.append(Mention("", None))
            continue
        span, text = (len(text), len(text) + len(words)), text + words
        if is_trigger:
            mentions[-1].type, mentions[-1].trigger, mentions[-1].happened = name, span, not unrealised
        else:
            mentions[-1].args.append(Argument(name, span))
    return text + source[done:], [mention for mention in mentions if mention.trigger]


def annotated(source, name="d", date=None, **fields):
    text, mentions = marked(source)
    return AnnotatedDocument(Document(name, text, date, fields=fields), mentions)


class Scripted(Pipeline):
    def __init__(self, **options):
        super().__init__(**options)
        self.linker.model = LinkModel.load(GENERAL)
        self.reset()

    def reset(self):
        self.script, self.read, self.version = {}, [], 1

    def mark(self, source, **fields):
        text, self.script[text] = marked(source)
        return {"text": text, **fields}

    @property
    def extraction_key(self):
        return f"scripted {self.version}"

    def extractor(self, documents):
        for document in documents:
            self.read.append(document.id)
            yield AnnotatedDocument(document, copy.deepcopy(self.script.get(document.text, [])))


def command(*arguments, stdin=b"", env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, env=os.environ | (env or {}), **options
    )
    done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert "Traceback" not in done.err, done.err
    return done


def values(event, role):
    return [(value.value, value.number) for value in event.values(role)]


def only(table):
    assert len(table) == 1, [(event.type, event.date, event.documents) for event in table]
    return table[0]


#: Three reports of a ferry accident with a rising toll, a look-alike elsewhere, and an arrest.
STORY = {
    "a": (
        "A [involved:ferry] [!accident:sank] off [place:Kisumu] on [time:Monday], killing [killed:12 people].",
        "2022-05-02",
    ),
    "b": (
        "[killed:Twelve people] died when a [involved:ferry] [!accident:capsized] near [place:Kisumu] on [time:May 2].",
        "2022-05-02",
    ),
    "c": (
        "The toll from the [involved:ferry] [!accident:sinking] off [place:Kisumu] on [time:Monday] rose to "
        "[killed:30]. Nine are missing.",
        "2022-05-05",
    ),
    "d": (
        "A [involved:ferry] [!accident:sank] off [place:Cebu] on [time:Monday], killing [killed:12 people].",
        "2022-05-02",
    ),
    "e": (
        "😀 [authority:Police] [!arrest:arrested] [suspect:Ivo Brandt] in [place:Graz] on [time:Friday] for smuggling.",
        "2022-06-04",
    ),
}


def story(pipeline, names="abcde"):
    return [pipeline.mark(STORY[name][0], id=name, date=STORY[name][1]) for name in names]
