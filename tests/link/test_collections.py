import pytest
from support import story

from eventfold import InputError


def test_each_collection_gives_the_event_that_most_of_it_reports(scripted):
    documents = [
        document | {"topic": "lake" if document["id"] in "abe" else "sea"} for document in story(scripted, "abde")
    ]
    assert [(e.collection, e.documents) for e in scripted.run(documents, collection="topic")] == [
        ("lake", ["a", "b"]),
        ("sea", ["d"]),
    ]


def test_a_missing_collection_field_is_named_before_any_reading(scripted):
    with pytest.raises(InputError, match="a has no value for the collection field 'topic'"):
        scripted.run(story(scripted, "a"), collection="topic")
    assert scripted.read == []


def test_rows_and_ids_do_not_depend_on_order(scripted):
    assert scripted.run(story(scripted)).to_dicts() == scripted.run(story(scripted, "ecdba")).to_dicts()
