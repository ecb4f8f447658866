import json

import pytest
from support import SHARED, needs_corpora

from eventfold import InputError
from eventfold.corpora.labelled import CORPORA, read_labelled
from eventfold.schema import parse_schema
from eventfold.training.benchmarks import READERS

TEXT = "😀 Ardena hired Ada."
WANTED = [("hire", "hired", {"employer": "Ardena", "person": "Ada"})]
SCHEMA = parse_schema(b"types: {hire: {roles: [employer, person]}}", "x")


def events(documents):
    return [
        (m.type, d.text[slice(*m.trigger)], {a.role: d.text[slice(*a.span)] for a in m.args})
        for d in documents
        for m in d.events
    ]


def write(path, *records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize("shift", [0, 1], ids=["code points", "UTF-16 units"])
def test_label_studio(tmp_path, shift):
    spans = [("t", "hire", 9, 14), ("e", "employer", 2, 8), ("p", "name", 15, 18)]
    result = [
        {
            "id": i,
            "type": "labels",
            "value": {"start": s + shift, "end": e + shift, "text": TEXT[s:e], "labels": [name]},
        }
        for i, name, s, e in spans
    ]
    result += [
        {"type": "relation", "from_id": "t", "to_id": "e"},
        {"type": "relation", "from_id": "p", "to_id": "t", "direction": "left", "labels": ["person"]},
    ]
    tasks = [
        {"data": {"text": TEXT}, "annotations": [{"result": result}]},
        {"data": {"text": "Not labelled yet."}, "annotations": []},
    ]
    found = read_labelled(write(tmp_path / "x.json", tasks))
    assert (len(found), events(found)) == (1, WANTED)


def test_doccano_with_relations_and_without(tmp_path):
    spans = [(9, 14, "hire"), (2, 8, "employer"), (15, 18, "person")]
    entities = [{"id": n, "label": label, "start_offset": s, "end_offset": e} for n, (s, e, label) in enumerate(spans)]
    relations = [{"from_id": 0, "to_id": n, "type": spans[n][2]} for n in (1, 2)]
    assert (
        events(read_labelled(write(tmp_path / "x.jsonl", {"text": TEXT, "entities": entities, "relations": relations})))
        == WANTED
    )
    plain = write(tmp_path / "y.jsonl", {"text": TEXT, "label": spans})
    assert events(read_labelled(plain, SCHEMA)) == WANTED
    with pytest.raises(InputError, match="Give a --schema"):
        read_labelled(plain)


def test_brat(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    (tmp_path / "a.ann").write_text(
        "T1\thire 9 14\thired\nT2\tOrg 2 8\tArdena\nT3\tPer 15 18\tAda\nE1\thire:T1 employer:T2 "
        "person2:T3\nA1\tNegation E1\n"
    )
    (found,) = read_labelled(tmp_path)
    assert (events([found]), found.events[0].happened) == (WANTED, False)


def test_ace_in_dygies_format(tmp_path):
    line = {
        "doc_key": "x",
        "sentences": [["Yes", "."], ["Ardena", "hired", "Ada", "."]],
        "events": [[], [[[3, "hire"], [2, 2, "employer"], [4, 4, "person"]]]],
    }
    write(tmp_path / "test.json", line)
    assert events(CORPORA["ace"](tmp_path, "test")) == WANTED


def test_every_problem_is_reported_at_once_by_line(tmp_path):
    path = write(
        tmp_path / "x.jsonl",
        {"text": TEXT, "events": [{"type": "hire", "trigger": [9, 99]}]},
        {"text": TEXT},
        {"text": TEXT, "events": [{"trigger": [9, 14]}]},
        {"id": "k", "text": TEXT, "events": [{"type": "fire", "trigger": [9, 14]}]},
    )
    with pytest.raises(
        InputError,
        match=r"(?s)4 problem.*line 1, event 1.*line 2.*line 3, event 1.*k, event 1: the schema has no type 'fire'",
    ):
        read_labelled(path, SCHEMA)


@pytest.mark.parametrize("read", [*READERS.values(), *CORPORA.values()])
def test_a_wrong_folder_is_named(read, tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read(tmp_path, "test")


@needs_corpora
@pytest.mark.parametrize(
    ("name", "folder", "counts"),
    [
        ("ecb", "ecbplus", (1780, 805)),
        ("gvc", "gvc", (1008, 250)),
        ("wec", "wec-eng", (1893, 322)),
        ("cles", "cles", (1428, 304)),
    ],
)
def test_the_coreference_corpora_have_their_published_sizes(name, folder, counts):
    clusters = [m.cluster for d in READERS[name](SHARED / "data/xd" / folder, "test") for m in d.events]
    assert (len(clusters), len(set(clusters))) == counts


@needs_corpora
@pytest.mark.parametrize(
    ("name", "counts"),
    [("wikievents", (365, 566)), ("rams", (871, 2023)), ("mlee", (2200, 2764)), ("casie", (872, 2247))],
)
def test_the_argument_corpora_have_their_published_sizes(name, counts):
    mentions = [m for d in CORPORA[name](SHARED / "data/en" / name, "test") for m in d.events]
    assert (len(mentions), sum(len(m.args) for m in mentions)) == counts


def test_a_table_with_triggers_takes_the_repeated_words_that_stand_together(tmp_path):
    text = "Norvik denied it, but on Monday France fined Ardena. Spain fined Norvik on Monday, a heavy penalty."
    rows = f'Text,Type,Trigger,company,time\n"{text}",fine,fined,Ardena,Monday\n"{text}",fine,fined; penalty,Norvik,\n'
    (tmp_path / "fines.csv").write_text(rows)
    (document,) = read_labelled(tmp_path / "fines.csv")
    assert [(m.trigger, [(a.role, a.span) for a in m.args]) for m in document.events] == [
        ((39, 44), [("company", (45, 51)), ("time", (25, 31))]),
        ((59, 64), [("company", (65, 71))]),
        ((91, 98), [("company", (65, 71))]),
    ]
