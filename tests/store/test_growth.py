"""Documents linked into a store a few at a time give the rows of one run over all."""

import copy
import random
import shutil
import sqlite3

import pytest
from support import FIXTURES, story

from eventfold import Workspace, workspace
from eventfold.bench.generated import generated_documents
from eventfold.review import growth, rows


def contents(store):
    with store.database.reading() as db:
        tables = [db.execute(f"SELECT * FROM {name} ORDER BY 1, 2").fetchall() for name in ("edges", "profiles")]
        notes = db.execute("SELECT id, copy_of, date FROM documents ORDER BY id").fetchall()
    return [event.to_dict() | {"id": None} for event in store], tables, notes


@pytest.fixture
def never_all(monkeypatch):
    monkeypatch.setattr(workspace, "_FEW", 0)


def records(scripted, count, seed):
    """A crowd in few towns and days, with vague reports and reprints, so that blocks overflow and rows change."""
    pick, found = random.Random(seed), []
    for n, annotated in enumerate(generated_documents(scripted.normaliser.gazetteer, count, towns=3, days=12)):
        (mention,) = annotated.events
        text = annotated.text + " The inquiry goes on, and no more has been said of it." * (n % 7 == 0)
        mention.args = [argument for argument in mention.args if pick.random() < 0.8]
        scripted.script.setdefault(text, copy.deepcopy([mention]))
        found += [
            {"id": f"{pick.random()}", "text": text, "date": pick.choice([annotated.document.date] * 4 + [None])}
            for _ in range(pick.choice([1, 1, 1, 2]))
        ]
    return pick.sample(found, len(found))


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_size_of_additions_gives_the_rows_of_one_run(tmp_path, scripted, never_all, monkeypatch, seed):
    everything = records(scripted, 260, seed)
    whole, parts = (Workspace(tmp_path / name, scripted, create=True) for name in ("whole", "parts"))
    whole.add(everything)
    parts.add(everything[:120])
    monkeypatch.setattr(rows, "rebuild", None)
    for start, end in ((120, 121), (121, 130), (130, 220), (220, None)):
        parts.add(everything[start:end])
    assert contents(parts) == contents(whole)
    assert 20 < len(whole) < len(everything) - 50


@pytest.mark.parametrize("seed", range(2))
def test_any_removals_leave_the_rows_of_one_run_over_the_rest(tmp_path, scripted, never_all, monkeypatch, seed):
    everything = records(scripted, 260, seed)
    whole, shrunk = (Workspace(tmp_path / name, scripted, create=True) for name in ("whole", "shrunk"))
    whole.add(everything[200:])
    shrunk.add(everything)
    monkeypatch.setattr(rows, "rebuild", None)
    for start, end in ((0, 1), (1, 10), (10, 190), (190, 200)):
        shrunk.remove([record["id"] for record in everything[start:end]])
    assert contents(shrunk) == contents(whole)
    stored = shrunk.database.path.read_bytes()
    assert not any(record["id"].encode() in stored for record in everything[:200])


def test_an_id_and_a_correction_outlast_the_removal_of_another_report(tmp_path, scripted, never_all, monkeypatch):
    store = Workspace(tmp_path, scripted, create=True)
    store.add(story(scripted, "bce"))
    (ferry,) = store.events(document="b")
    store.correct("accept", store.events(document="e")[0].id)
    monkeypatch.setattr(rows, "rebuild", None)
    store.remove(["b"])
    assert [(e.id == ferry.id, e.documents, e.review) for e in store] == [
        (True, ["c"], None),
        (False, ["e"], "accepted"),
    ]


def test_corrections_hold_through_an_addition(tmp_path, scripted, never_all):
    stores = [Workspace(tmp_path / name, scripted, create=True) for name in ("grown", "rebuilt")]
    for store in stores:
        store.add(story(scripted, "ade"))
        store.correct("merge", store.events(document="a")[0].id, other=store.events(document="d")[0].id)
        store.correct("reject", store.events(document="e")[0].id)
    stores[0].add(story(scripted, "bc"))
    scripted.version += 1
    stores[1].add(story(scripted, "bc"))
    assert contents(stores[0]) == contents(stores[1])
    assert [event.documents for event in stores[0]] == [["a", "b", "d", "c"]]


def test_an_addition_reads_only_the_documents_near_it(tmp_path, scripted, monkeypatch):
    store, read = Workspace(tmp_path / "out", scripted, create=True), set()
    store.add([*records(scripted, 100, 0), *story(scripted, "ab")])
    load = rows.load_articles
    monkeypatch.setattr(growth.rows, "load_articles", lambda *given: read.update(given[2]) or load(*given))
    store.add(story(scripted, "c"))
    assert store.events(document="c")[0].documents == ["a", "b", "c"]
    assert {"a", "b", "c"} <= read and len(read) < 30


def test_a_version_1_store_is_read_untouched_and_migrated_by_its_first_change(tmp_path, scripted):
    folder = shutil.copytree(FIXTURES / "store-1", tmp_path / "old")
    store = Workspace(folder, scripted)

    def version():
        return sqlite3.connect(store.database.path).execute("PRAGMA user_version").fetchone()[0]

    before, corrections = list(store), store.corrections()
    assert (version(), bool(before), bool(corrections)) == (1, True, True)
    store.correct("accept", before[0].id)
    assert version() == 2
    assert [event.mentions for event in store] == [event.mentions for event in before]
    assert store.corrections()[:-1] == corrections
