import gzip
import json
import re

import pytest
from support import SHARED, STORY, annotated, command, needs_corpora

from eventfold.corpora.common import tar_members
from eventfold.corpora.gvc import Incident
from eventfold.corpora.words import from_words, read_rams
from eventfold.evaluate.coreference import coreference_scores
from eventfold.evaluate.incidents import incident_scores
from eventfold.evaluate.scores import argument_scores, extraction_scores
from eventfold.evaluate.tables import collection_score, table_scores


def test_the_worked_example_of_pradhan_et_al():
    key = dict(zip("abcdefg", "1112222", strict=True))
    response = dict(zip("abcdfghi", "11223333", strict=True))
    scores = coreference_scores(key, response)
    assert scores["MUC"] == pytest.approx((0.4, 0.4))
    assert scores["B-cubed"] == pytest.approx((0.5, 35 / 84))
    assert scores["CEAF-e"] == pytest.approx((1.3 / 3, 1.3 / 2))


def conll_clusters(data):
    """The reference scorer keeps the first of a repeated mention, going by the order in which entities appear."""
    entities, opened = {}, {}
    for position, line in enumerate(
        line for line in data.decode().splitlines() if line.strip() and not line.startswith("#")
    ):
        for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", line.split()[-1]):
            if opens:
                opened.setdefault(entity, []).append(position)
                entities.setdefault(entity, [])
            if closes:
                entities[entity].append((opened[entity].pop(), position))
    return {mention: entity for entity in reversed(entities) for mention in entities[entity]}


@needs_corpora
def test_the_reference_scorers_cases():
    folder = SHARED / "data/xd/coref-scorer-tests"
    files, checked = tar_members(folder / "DataFiles.tar.gz", (".key", ".response")), 0
    for case in json.loads((folder / "expected.json").read_text()):
        scores = coreference_scores(conll_clusters(files[case["key"]]), conll_clusters(files[case["response"]]))
        for ours, theirs in (("MUC", "muc"), ("B-cubed", "bcub"), ("CEAF-e", "ceafe")):
            if expected := case["expected"].get(theirs):
                checked += 1
                assert (*scores[ours], scores[ours].f1) == pytest.approx(
                    [expected[k] for k in ("precision", "recall", "f1")], abs=1e-4
                ), case["id"]
    assert checked == 28 + 16 + 10


def test_extraction_scores():
    gold = [annotated("[authority:Police] [!arrest:held] [suspect:Ivo Brandt].| He [!escape:fled].")]
    found = [annotated("[suspect:Police] [!arrest:held] [suspect:Ivo Brandt]. He fled.")]
    assert extraction_scores(gold, found) == {"trigger": (1, 0.5), "end-to-end": (0.5, 0.5)}
    gold[0].events.pop()
    assert argument_scores(gold, found) == {"Arg-I": (1, 1), "Arg-C": (0.5, 0.5)}


@needs_corpora
def test_the_rams_log():
    gold = read_rams(SHARED / "data/en/rams", "test")
    items = map(json.loads, gzip.open(SHARED / "data/en/rams/test.jsonlines.gz"))  # noqa: SIM115
    log = gzip.decompress(
        (SHARED / "data/en/rams/paie_predictions/best_test_related_results.log.gz").read_bytes()
    ).decode()
    found = []
    for item, block in zip(items, log.split("\nSent: ")[1:], strict=True):
        args = [
            (role, (int(a), int(b) + 1))
            for role, a, b in re.findall(r"(?m)^Arg (\w+) \w+: Pred: [^\t]*\((\d+),(\d+)\)\t", block)
        ]
        found.append(
            from_words("", [word for sentence in item["sentences"] for word in sentence], [("", (0, 1), args)])
        )
    assert argument_scores(gold, found)["Arg-C"] == pytest.approx((985 / 2042, 985 / 2023))


def labelled(clusters):
    documents = [annotated(text, name, date, story="s") for name, (text, date) in STORY.items()]
    for document, cluster in zip(documents, clusters, strict=True):
        document.events[0].cluster = cluster
    return documents


def test_table_scores(scripted):
    rows = scripted.fold(labelled("11123"))
    perfect = table_scores(labelled("11123"), rows)
    assert (perfect["row"], perfect["cell"], perfect["wrong merges"], perfect["duplicates"]) == ((1, 1), (1, 1), 0, 0)
    # By these labels the first row holds two events, and the event "2" is spread over two rows.
    other = table_scores(labelled("11223"), rows)
    assert (other["wrong merges"], other["duplicates"]) == (1 / 3, 1 / 3)
    assert table_scores(labelled("11113"), rows)["row"] == (2 / 3, 1)


def test_collection_score(scripted):
    gold = labelled("11123")
    # The theme has seven wordings. The two that say twelve are conflicts, and so are not among the row's values.
    assert collection_score(gold, scripted.fold(gold, collection="story"), "story") == (1, 5 / 7)


def test_incident_scores(scripted):
    rows = scripted.fold(labelled("11123"))
    incidents = [
        Incident("2022-05-02", "Kisumu", "", 30, 0, ["a", "b", "c"]),
        Incident("2022-05-03", "Cebu (Cebu City)", "", 12, 1, ["d"]),
    ]
    assert incident_scores(incidents, rows, ["accident"]) == {
        "date": 0.5,
        "city": 1,
        "killed": 1,
        "injured": 0.5,
        "all four": 0.75,
    }
    assert incident_scores(incidents, rows)["all four"] == 0


@needs_corpora
@pytest.mark.model
def test_the_default_pack_keeps_its_scores_on_the_news_corpus():
    scores = json.loads(command("evaluate", SHARED / "data/news/dev.jsonl.gz", "--only", "lang=en", "--json").out)
    floors = {"trigger": 84.8, "end-to-end": 70.9, "row": 82, "cell": 73}
    assert {name: scores[name]["f1"] for name, floor in floors.items() if scores[name]["f1"] < floor} == {}
    assert scores["wrong merges"] < 3
    assert scores["duplicates"] < 10
