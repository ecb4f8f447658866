import csv
import itertools
import json

import numpy as np
import pytest
import torch
from farm import CROPS, NAMES, make_backbone
from support import annotated, command

import eventfold
from eventfold.corpora.labelled import read_labelled
from eventfold.edag.crf import INSIDE, OUTSIDE, Crf
from eventfold.edag.graph import GraphAttention, edge_labels
from eventfold.edag.paths import NA, expansions
from eventfold.edag.sections import Record, Section
from eventfold.edag.settings import Settings
from eventfold.evaluate.scores import record_scores
from eventfold.records import AnnotatedDocument, Argument, Document, Mention
from eventfold.training.trainer import Recipe, train_pack


def test_the_crf_agrees_with_a_sum_over_every_tagging():
    torch.manual_seed(0)
    crf, emissions = Crf().requires_grad_(False), torch.randn(2, 5, 3)
    crf.learned.normal_()
    tags, lengths = torch.tensor([[1, 2, 0, 1, 1], [0, 1, 2, 0, 0]]), [5, 3]
    losses = crf.loss(emissions, tags, torch.arange(5) < torch.tensor(lengths)[:, None])
    for n, (length, spans) in enumerate(zip(lengths, crf.decode(emissions, lengths), strict=True)):
        scores = {
            path: float(sum(crf.learned[a, b] + emissions[n, t, b] for t, (a, b) in enumerate(steps)))
            for path in itertools.product(range(3), repeat=length)
            if (OUTSIDE, INSIDE) not in (steps := list(itertools.pairwise((OUTSIDE, *path))))
        }
        total = np.logaddexp.reduce(list(scores.values()))
        assert float(losses[n]) == pytest.approx(total - scores[tuple(tags[n, :length].tolist())], abs=1e-4)
        decoded = [next((1 + (t > a) for a, b in spans if a <= t <= b), 0) for t in range(length)]
        assert tuple(decoded) == max(scores, key=scores.get)


def test_records_with_one_beginning_share_a_path_and_a_plural_role_does_not_branch():
    a, b, c, both = frozenset("a"), frozenset("b"), frozenset("c"), frozenset("bc")
    settings = Settings(size=1, order={"t": ["x", "y"]}, plural=[], exclusive=True)
    records = [Record("t", {"x": a, "y": both}), Record("t", {"y": b})]
    assert expansions(records, settings) == {("t", ()): {a, NA}, ("t", (a,)): {b, c}, ("t", (NA,)): {b}}
    settings.plural = ["y"]
    assert expansions(records, settings)["t", (a,)] == {both}


def test_a_unit_reads_only_its_neighbours_in_the_tree():
    edges = edge_labels([Section(*[None] * 4, np.array([-1, 0, 1]), np.array([0, 3, 3]), {}, [])])
    units = torch.randn(1, 3, 8, requires_grad=True)
    GraphAttention(8)(units, edges)[0, 0, 0].backward()
    assert (units.grad[0].abs().sum(1) > 0).tolist() == [True, True, False]


def test_records_are_scored_by_their_best_pairing():
    gold = annotated("[a:Ada] [!t:x] [b:rye]| [a:Bo] [!t:y] [b:oats]")
    found = annotated("[a:Ada] [!t:x] rye Bo y [b:oats]")
    assert record_scores([gold], [found]) == {"type": (1, 1), "role": (1 / 2, 1 / 4)}


def test_a_table_as_people_save_it_gives_the_same_records(tmp_path):
    (tmp_path / "clean.csv").write_text(
        "id,text,type,grower,date\n1,Ada and Bo reaped in May,harvest,Ada; Bo,May\n1,,harvest,Bo,\n2,Rain,,,\n"
    )
    (tmp_path / "saved.csv").write_text(
        'Farm log\n\nID;Text;Type;grower;date\n1;Ada and Bo reaped in May;harvest;"ada;BO";may\n;;;;\n'
        "1;Ada and Bo reaped in May;Harvest.; Bo ;\n2;Rain;;;\n",
        encoding="utf-16",
    )
    clean = read_labelled(tmp_path / "clean.csv")
    assert read_labelled(tmp_path / "saved.csv") == clean
    assert [[(a.role, a.span) for a in m.args] for d in clean for m in d.events] == [
        [("grower", (0, 3)), ("grower", (8, 10)), ("date", (21, 24))], [("grower", (8, 10))],
    ]  # fmt: skip
    (tmp_path / "bad.csv").write_text("text,type,grower\nAdam reaped,harvest,Ada\nBo reaped,,Bo\n")
    with pytest.raises(eventfold.InputError, match=r"(?s)line 2: the grower 'Ada' is not in.*line 3: it has no type"):
        read_labelled(tmp_path / "bad.csv")


def test_two_records_in_one_sentence_stay_two_rows_with_their_own_citations(scripted):
    text = "Ivo Brandt was held in Graz and Lena Oduya in Kisumu."
    spans = [[("suspect", (0, 10)), ("place", (23, 27))], [("suspect", (32, 42)), ("place", (46, 52))]]
    mentions = [Mention("arrest", None, args=[Argument(*a) for a in own]) for own in spans]
    rows = scripted.fold([AnnotatedDocument(Document("d", text), mentions)])
    assert [row.mentions[0].text for row in rows] == ["Ivo Brandt was held in Graz", "Lena Oduya in Kisumu"]


def test_reviewed_records_come_back_as_training_data(scripted, tmp_path):
    text, record = "It rained. Ivo Brandt was held.", Mention("arrest", None, args=[Argument("suspect", (11, 21))])
    scripted.script[text] = [record]
    store = eventfold.Workspace(tmp_path, scripted, create=True)
    store.add([text])
    store.correct("accept", store.events()[0].id)
    assert [(m.trigger, m.args) for document in store.training_data() for m in document.events] == [(None, record.args)]


@pytest.fixture
def table(tmp_path):
    """Documents with two records, one, or none."""
    rows, facts = [("id", "text", "type", "grower", "crop")], list(itertools.product(NAMES, CROPS))
    for n, ((name, crop), (other, second)) in enumerate(itertools.product(facts, facts[::4])):
        if name == other or crop == second:
            text, kind = (f"{name} likes {second} .", "") if n % 2 else (f"{name} reaped {second} .", "harvest")
            rows.append((n, text, kind, *((name, second) if kind else ("", ""))))
        else:
            text = f"{name} reaped {crop} .\nToday {second} was cut by {other} ."
            rows += [(n, text, "harvest", name, crop), (n, text, "harvest", other, second)]
    with (tmp_path / "records.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return tmp_path / "records.csv"


@pytest.mark.usefixtures("own_cache")
def test_the_command_learns_from_a_table_and_given_trees_and_gives_cited_rows(table, tmp_path):
    (trees := tmp_path / "trees").mkdir()
    new = {"id": "new", "text": "Flo reaped oats .\nToday rye was cut by Cy ."}
    for name, text in [*((a.id, a.text) for a in read_labelled(table)), new.values()]:
        units = (f"{n}\t{line}\t_\t_\t_\t_\t{n - 1}\tjoint_m\n" for n, line in enumerate(text.splitlines(), 1))
        (trees / f"{name}.rsd").write_text("".join(units))
    options = ["--backbone", make_backbone(tmp_path / "bert", 32), "--epochs", 25, "--trees", trees]
    done = command("train", table, "-o", tmp_path / "pack", *options)
    assert done.returncode == 0, done.err
    assert json.loads((tmp_path / "pack/pack.json").read_text())["method"] == "edag"
    (found,) = eventfold.load(tmp_path / "pack", trees=trees).extract([new])
    assert {frozenset((a.role, found.text[slice(*a.span)]) for a in m.args) for m in found.events} == {
        frozenset({("grower", "Flo"), ("crop", "oats")}), frozenset({("grower", "Cy"), ("crop", "rye")}),
    }  # fmt: skip
    rows = eventfold.load(tmp_path / "pack", trees=trees).run([new])
    assert {mention.text for row in rows for mention in row.mentions} == set(new["text"].splitlines())


@pytest.mark.usefixtures("own_cache")
@pytest.mark.parametrize("variant", ["doc2edag", "raat"])
def test_the_baselines_learn_without_trees(table, tmp_path, variant):
    backbone = str(make_backbone(tmp_path / "bert", 32))
    recipe = Recipe(method="edag", backbone=backbone, epochs=20, options={"variant": variant})
    assert train_pack(read_labelled(table), tmp_path / "pack", recipe=recipe)["role"].f1 > 0.9
    assert list(eventfold.load(tmp_path / "pack").run([" ", "Bo likes rye ."])) == []
