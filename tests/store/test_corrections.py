import pytest
from support import STORY, command, story

from eventfold import Citation, InputError
from eventfold.corpora.labelled import read_labelled


def groups(workspace):
    return ["".join(event.documents) for event in workspace]


def span(workspace, document, words):
    start = workspace.document(document).text.index(words)
    return Citation(document, start, start + len(words), words)


def test_merge_and_undo_with_their_ids(workspace):
    before = workspace.events()
    workspace.correct("merge", before[0].id, other=before[1].id)
    assert groups(workspace) == ["abdc", "e"]
    assert workspace.event(before[1].id).id == before[0].id
    workspace.undo()
    assert workspace.events() == before


def test_a_split_holds_when_more_documents_come(workspace, scripted):
    ferry = workspace.events()[0]
    workspace.correct("split", ferry.id, mentions=ferry.mentions[2:])
    assert groups(workspace) == ["ab", "c", "d", "e"]
    assert workspace.event(ferry.id).total("killed") == 12
    workspace.add([scripted.mark(STORY["c"][0] + " More soon.", id="f", date="2022-05-05")])
    assert groups(workspace) == ["ab", "cf", "d", "e"]
    workspace.undo()
    assert groups(workspace) == ["abcf", "d", "e"]


def test_a_later_correction_overrides_an_earlier(workspace):
    ferry = workspace.events()[0]
    workspace.correct("split", ferry.id, mentions=ferry.mentions[2:])
    workspace.correct("merge", ferry.id, other=workspace.events(document="c")[0].id)
    workspace.correct("reject", ferry.id)
    workspace.correct("accept", ferry.id)
    assert (groups(workspace), workspace.event(ferry.id).review) == (["abc", "d", "e"], "accepted")


def test_a_rejected_row_leaves_the_table_and_its_files(workspace):
    workspace.correct("reject", workspace.events()[2].id)
    workspace.write_outputs()
    assert groups(workspace) == ["abc", "d"]
    assert "Brandt" not in (workspace.folder / "events.csv").read_text("utf-8")
    assert len(workspace.events(review="rejected")) == 1


def test_choosing_a_figure(workspace):
    ferry = workspace.events()[0]
    workspace.correct("choose", ferry.id, role="killed", span=ferry.conflicts[0].citations[0])
    ferry = workspace.event(ferry.id)
    assert (ferry.total("killed"), [(value.number, value.reason) for value in ferry.conflicts]) == (
        12,
        [(30, "a correction chose another value")],
    )


def test_choosing_a_place_moves_the_row(workspace):
    ferry, other, _ = workspace
    workspace.correct("merge", ferry.id, other=other.id)
    workspace.correct("choose", ferry.id, role="place", span=span(workspace, "d", "Cebu"))
    assert workspace.event(ferry.id).place.country == "PH"


def correct_in_every_way(workspace):
    ferry, other, arrest = workspace
    workspace.correct("merge", ferry.id, other=other.id)
    workspace.correct("mark", ferry.id, role="missing", span=span(workspace, "c", "Nine"))
    workspace.correct("mark", arrest.id, role="offense", span=span(workspace, "e", " smuggling"))
    workspace.correct("retype", arrest.id, type="charge")
    workspace.correct("accept", arrest.id)
    return ferry.id, arrest.id


def assert_they_hold(workspace, ferry_id, arrest_id):
    ferry, arrest = workspace.event(ferry_id), workspace.event(arrest_id)
    assert (sorted(ferry.documents), ferry.total("missing")) == (list("abcd"), 9)
    assert (arrest.type, arrest.review, arrest.values("offense")[0].value) == ("charge", "accepted", "smuggling")


def test_corrections_survive_a_new_model(workspace, scripted):
    """The new one draws a trigger's edges elsewhere, and misses the arrest altogether."""
    ids = correct_in_every_way(workspace)
    scripted.mark(STORY["d"][0].replace("[!accident:sank] off", "[!accident:sank off]"))
    scripted.mark("😀 Police arrested Ivo Brandt in Graz on Friday for smuggling.")
    scripted.version, scripted.read = 2, []
    workspace.add([])
    assert scripted.read == list("abcde")
    assert_they_hold(workspace, *ids)


def test_a_type_that_only_a_correction_still_gives_can_be_exported(workspace, scripted, monkeypatch, tmp_path):
    correct_in_every_way(workspace)
    monkeypatch.setattr(scripted, "schema_text", "types: {accident: {roles: [killed]}}")
    workspace.add([])
    assert "Wrote 1 event" in command("export", workspace.folder, tmp_path / "x.csv", "--type", "Charge").err


@pytest.mark.parametrize("order", [("accept", "reject"), ("reject", "accept")])
def test_a_new_model_cannot_join_an_accepted_row_with_a_rejected_one(workspace, scripted, order):
    ids = {"accept": workspace.events()[0].id, "reject": workspace.events()[1].id}
    for action in order:
        workspace.correct(action, ids[action])
    scripted.mark(STORY["d"][0].replace("[place:Cebu]", "Cebu"))
    assert scripted.run(
        [*story(scripted, "abc"), {"id": "d", "text": workspace.document("d").text, "date": "2022-05-02"}]
    )[0].documents == list("abdc")
    scripted.version = 2
    workspace.add([])
    assert [(workspace.event(ids[a]).documents, workspace.event(ids[a]).review) for a in ids] == [
        (list("abc"), "accepted"),
        (["d"], "rejected"),
    ]


def test_corrections_follow_their_text_when_a_document_is_edited(workspace, scripted):
    ids = correct_in_every_way(workspace)
    workspace.add([scripted.mark("Updated at noon. " + STORY[name][0], id=name, date=STORY[name][1]) for name in "cde"])
    assert_they_hold(workspace, *ids)


def test_applying_corrections_one_by_one_equals_making_the_table_again(workspace):
    correct_in_every_way(workspace)
    before = workspace.events()
    workspace.remove([])
    assert workspace.events() == before


def test_predictions_are_kept_apart(workspace, scripted):
    before = workspace.events()
    correct_in_every_way(workspace)
    while workspace.corrections():
        workspace.undo()
    assert workspace.events() == before == scripted.run(story(scripted))


def test_fully_reviewed_documents_export_as_training_data(workspace, tmp_path):
    ferry, other, arrest = workspace
    with pytest.raises(InputError, match="no document is fully reviewed"):
        workspace.export(tmp_path / "t.jsonl", training=True)
    workspace.correct("mark", arrest.id, role="offense", span=span(workspace, "e", "smuggling"))
    workspace.correct("accept", arrest.id)
    workspace.correct("reject", other.id)
    workspace.export(tmp_path / "t.jsonl", training=True)
    rejected, accepted = read_labelled(tmp_path / "t.jsonl", workspace.schema)
    assert (rejected.id, rejected.events, ferry.review) == ("d", [], None)
    assert {a.role: accepted.text[slice(*a.span)] for a in accepted.events[0].args}["offense"] == "smuggling"


@pytest.mark.parametrize(
    ("action", "details", "message"),
    [
        ("merge", {}, "another event"), ("split", {}, "some of the event's mentions"),
        ("retype", {"type": "picnic"}, "no type 'picnic'"), ("mark", {"role": "colour"}, "no role 'colour'"),
        ("mark", {"role": "killed", "span": Citation("e", 0, 3, "")}, "event's documents"),
        ("choose", {"role": "killed", "span": Citation("a", 0, 1, "")}, "none of the values"),
        ("polish", {}, "no action"),
    ],
)  # fmt: skip
def test_a_correction_that_does_not_fit_is_refused_and_not_stored(workspace, action, details, message):
    with pytest.raises(InputError, match=message):
        workspace.correct(action, workspace.events()[0].id, **details)
    assert workspace.corrections() == []
