import csv
import shutil
import sqlite3

import pytest
from support import FIXTURES, STORY, story

import eventfold
from eventfold import NotFoundError, StoreError, Workspace


def without_ids(table):
    return [event.to_dict() | {"id": None} for event in table]


def test_a_first_run_gives_the_rows_and_ids_of_a_run_in_memory(workspace, scripted):
    assert workspace.events() == scripted.run(story(scripted))


def test_only_new_and_changed_texts_are_read(workspace, scripted):
    scripted.read.clear()
    changed = scripted.mark(STORY["e"][0].replace("Graz", "Linz"), id="e")
    summary = workspace.add([*story(scripted, "ab"), changed, story(scripted, "d")[0] | {"id": "copy"}])
    assert (summary.new, summary.changed, summary.unchanged, scripted.read) == (1, 1, 2, ["e"])
    assert workspace.events(type="arrest")[0].place.name == "Linz"
    assert workspace.count(document="c") == 1


def test_documents_added_in_parts_give_the_same_rows_and_ids_last(tmp_path, workspace, scripted):
    parts = Workspace(tmp_path / "parts", scripted, create=True)
    parts.add(story(scripted, "c"))
    (first,) = parts
    parts.add(story(scripted, "edab"))
    assert without_ids(parts) == without_ids(workspace)
    assert parts.events()[0].id == first.id != workspace.events()[0].id


def test_an_id_does_not_pass_to_another_event_at_the_same_offset(workspace, scripted):
    old = workspace.events(document="d")[0].id
    workspace.add([scripted.mark("A store [!fire:burned] down in [place:Quito].", id="d")])
    with pytest.raises(NotFoundError, match="no longer reported"):
        workspace.event(old)


def test_a_file_of_the_same_name_in_another_folder_replaces_nothing(tmp_path, workspace, scripted):
    for name in "ad":
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text(story(scripted, name)[0]["text"])
        assert workspace.add([tmp_path / name]).new == 1
    assert workspace.add([tmp_path / "d"]).unchanged == 1
    assert workspace.add([(tmp_path / "a").rename(tmp_path / "moved")]).unchanged == 1


def test_remove_takes_text_and_values_out_of_every_file(workspace):
    ferry, _, arrest = workspace
    workspace.correct("accept", arrest.id)
    workspace.correct("accept", ferry.id)
    workspace.remove(["e", "c", "a"])
    for path in workspace.folder.iterdir():
        assert not any(word in path.read_bytes().lower() for word in (b"brandt", b"smuggling", b"rose to")), path
    left = workspace.event(ferry.id)
    assert (left.documents, left.total("killed"), left.review) == (["b"], 12, "accepted")
    with pytest.raises(NotFoundError, match="no longer reported"):
        workspace.event(arrest.id)


def test_removing_an_unknown_id_removes_nothing(workspace):
    with pytest.raises(NotFoundError, match="'z'"):
        workspace.remove(["e", "z"])
    assert len(workspace) == 3


@pytest.mark.parametrize(
    ("wanted", "first_documents"),
    [
        ({"search": "FERRY kenya"}, "a"), ({"type": "accident"}, "ad"), ({"since": "2022-06"}, "e"),
        ({"until": "2022-05"}, "ad"), ({"place": "ph"}, "d"), ({"place": "Austria"}, "e"),
        ({"participant": "brandt"}, "e"), ({"search": "%"}, ""), ({"search": "' OR 1=1 --"}, ""),
        ({"order": "latest", "limit": 1}, "e"), ({"offset": 1, "limit": 1}, "d"), ({"happened": False}, ""),
    ],
)  # fmt: skip
def test_queries(workspace, wanted, first_documents):
    assert "".join(event.documents[0] for event in eventfold.open(workspace.folder).events(**wanted)) == first_documents


def test_documents_csv_lists_every_input(workspace, scripted):
    workspace.add(
        [story(scripted, "c")[0] | {"id": "copy", "desk": "city"}, {"id": "bare", "text": ""}, {"words": "x"}]
    )
    with (workspace.folder / "documents.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert [rows["copy"][name] for name in ("events", "copy_of", "desk", "undated")] == ["1", "c", "city", "false"]
    assert (rows["bare"]["events"], rows["bare"]["undated"]) == ("0", "true")
    assert "no text field" in rows["document 3"]["unreadable"]


def test_an_interrupted_run_keeps_what_it_read(tmp_path, scripted, monkeypatch):
    documents = [scripted.mark(f"Notice {n}.", id=f"{n:03}") for n in range(300)]
    whole = scripted.extractor

    def dying(some):
        for n, annotated in enumerate(whole(some)):
            if n == 250:
                raise KeyboardInterrupt
            yield annotated

    workspace = Workspace(tmp_path / "out", scripted, create=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scripted, "extractor", dying)
        workspace.add(documents)
    assert workspace.add(documents).extracted == 50


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, scripted):
    (tmp_path / "events.csv").write_text("mine")
    with pytest.raises(StoreError, match="left alone"):
        Workspace(tmp_path, scripted, create=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("events.csv", "mine")]


def test_a_second_writer_is_refused_and_a_reader_is_not(workspace, scripted):
    with workspace.exclusive():
        other = Workspace(workspace.folder, scripted)
        assert len(other) == 3
        with pytest.raises(StoreError, match="another eventfold is writing"):
            other.add(["text"])


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 3", "format 3.*Upgrade"), ("application_id = 7", "another program's")]
)
def test_a_newer_or_foreign_store_is_refused(workspace, pragma, message):
    db = sqlite3.connect(workspace.database.path)
    db.execute(f"PRAGMA {pragma}")
    db.close()
    with pytest.raises(StoreError, match=message):
        eventfold.open(workspace.folder)


def test_a_damaged_store_is_named(workspace):
    workspace.database.path.write_bytes(b"something else" * 100)
    with pytest.raises(StoreError, match=r"eventfold\.db.*Restore it"):
        eventfold.open(workspace.folder)


def test_a_version_1_store_opens_whole(tmp_path):
    workspace = eventfold.open(shutil.copytree(FIXTURES / "store-1", tmp_path / "out"))
    assert [correction.action for correction in workspace.corrections()] == [
        "split",
        "merge",
        "choose",
        "mark",
        "retype",
        "accept",
        "reject",
    ]
    for _ in range(2):  # As stored, and then made again from its mentions and corrections.
        ferry = workspace.events(document="a")[0]
        assert (ferry.documents, ferry.review, ferry.total("killed"), ferry.total("missing")) == (
            ["a", "b", "c"],
            "accepted",
            12,
            9,
        )
        assert [event.type for event in workspace.events(review="rejected")] == ["kidnapping"]
        assert workspace.document("e").text.startswith("😀 Police")
        workspace.remove([])
