import itertools
import math
import shutil

import numpy as np
import pytest
import torch
from farm import DATA, HARVEST, harvests, make_backbone, write_data
from safetensors.torch import load_file
from support import FIXTURES, annotated, command

import eventfold
from eventfold.link.model import COLUMNS, Inputs
from eventfold.model.adapter import trainable_linker
from eventfold.model.hardware import choose_hardware
from eventfold.model.linker import Linker
from eventfold.model.packing import load_backbone
from eventfold.pack import HubModel, Pack
from eventfold.schema import parse_schema
from eventfold.training import loop
from eventfold.training.background import background
from eventfold.training.link_data import Examples
from eventfold.training.link_network import fit_network
from eventfold.training.losses import ranking_loss, trigger_loss
from eventfold.training.schemas import infer_schema
from eventfold.training.trainer import Recipe, train_pack

pytestmark = pytest.mark.usefixtures("own_cache")


def test_the_command_learns_a_new_type_and_the_pack_runs_on_the_int8_path(tmp_path):
    options = ["--backbone", make_backbone(tmp_path / "bert"), "--epochs", 15, "--learning-rate", 0.005]
    done = command("train", write_data(tmp_path / "data.jsonl"), "-o", tmp_path / "farm", *options)
    assert done.returncode == 0, done.err
    assert harvests(tmp_path / "farm") == HARVEST
    assert "| harvest |" in (tmp_path / "farm/README.md").read_text()
    assert not list(tmp_path.glob(".*"))


def test_attention_is_added_to_a_pack_without_it_and_kept_by_the_next(tmp_path):
    options = ["--model", FIXTURES / "pack-1", "--variant", "attention", "--skim", "--epochs", 2]
    done = command("train", write_data(tmp_path / "data.jsonl"), "-o", tmp_path / "farm", *options)
    assert done.returncode == 0, done.err
    assert harvests(tmp_path / "farm") == HARVEST
    backbone, weights = Pack(tmp_path / "farm").located.backbone, load_file(tmp_path / "farm/weights.safetensors")
    continued = trainable_linker(load_backbone(backbone), ["harvest"], choose_hardware("cpu"), (["harvest"], weights))
    assert continued.fold.weight.all()


def test_the_fold_adds_each_roles_attention_score_to_its_links(tmp_path):
    linker = Linker(load_backbone(HubModel(str(make_backbone(tmp_path)))), 1, attention=True).eval()
    words, queries, padding = torch.randn(1, 5, 16), torch.randn(1, 3, 16), torch.zeros(1, 5)
    text, zeros = linker.read_text(words, padding), torch.zeros(1, 3, dtype=torch.long)
    inputs = queries, zeros, zeros, zeros, torch.tensor([[0, 1, 2]]), zeros[:, 0], text.states, padding, text.memory
    before = linker.read_queries(*inputs)
    linker.fold.weight.data[1, 0] = 1  # The second head, for starts.
    after, attention = linker.read_queries(*inputs), linker.encoder.layer[0].attention.self
    role = linker.embeddings(inputs_embeds=queries[:, 2:] + linker.kind.weight[0])[0, 0]
    score = attention.key(linker.embeddings(inputs_embeds=words))[0, :, 8:] @ attention.query(role)[8:] / 8**0.5
    torch.testing.assert_close((after.starts - before.starts)[0, 0], 3 * score)
    assert torch.equal(after.ends, before.ends)


def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    recipe = Recipe(backbone=str(make_backbone(tmp_path / "bert")), epochs=2, seed=3, device="cpu")
    train_pack(DATA[:12], tmp_path / "whole", dev=DATA[12:18], recipe=recipe)

    def stopping(steps, *_):
        yield from steps[: len(steps) * 3 // 4]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "track", stopping)
        train_pack(DATA[:12], tmp_path / "resumed", dev=DATA[12:18], recipe=recipe)
    assert list(tmp_path.glob(".resumed.training/checkpoint-*"))
    train_pack(DATA[:12], tmp_path / "resumed", dev=DATA[12:18], recipe=recipe)
    assert (tmp_path / "whole/weights.safetensors").read_bytes() == (
        tmp_path / "resumed/weights.safetensors"
    ).read_bytes()


def test_a_version_1_pack_opens_and_runs(tmp_path):
    pack = shutil.copytree(FIXTURES / "pack-1", tmp_path / "pack")
    assert harvests(pack) == HARVEST


def test_a_folder_that_is_no_pack_is_not_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(eventfold.InputError, match="is not a pack"):
        train_pack(DATA, tmp_path)


def test_an_inferred_schema_tells_kinds_apart_and_keeps_ours_when_the_types_are_ours(scripted):
    sale = annotated("[seller:Ada] [!sale:sold] [lot:40 cows] for [sum:$900] on [Date:Monday].")
    roles = parse_schema(infer_schema([sale], scripted.schema), "x").types["sale"].roles
    assert {name: role.kind for name, role in roles.items()} == {
        "seller": "entity",
        "lot": "count",
        "sum": "money",
        "Date": "time",
    }
    assert (
        parse_schema(infer_schema([annotated("[!arrest:Held] [suspect:Bo].")], scripted.schema), "x").types
        == scripted.schema.types
    )


def test_the_losses_against_sums_by_hand():
    scores, right = torch.tensor([[[2.0, -1.0, 0.5]]]), torch.tensor([[[True, False, False]]])
    assert float(ranking_loss(scores, right)) == pytest.approx(
        math.log(1 + math.exp(-1) + math.exp(0.5)) + math.log(1 + math.exp(-2))
    )
    logits = torch.tensor([[[[1.0, 1.0, 2.0], [8.0, 1.0, 1.0], [5.0, 1.0, 1.0]]]]).log()
    # The first span triggers both types, the second none, and the third is not judged.
    loss = trigger_loss(logits, torch.tensor([[[True, True, False]]]), torch.tensor([[0, 0, 0, 1], [0, 0, 0, 2]]))
    assert float(loss) == pytest.approx(-math.log(1 / 4 * 2 / 4 * 8 / 10))


def test_the_link_network_learns_from_vectors_alone_and_ignores_the_order_of_a_pair():
    random = np.random.default_rng(0)
    labels = np.arange(60) % 4
    vectors = (np.eye(8)[labels] + 0.1 * random.standard_normal((60, 8))).astype(np.float32)
    pairs = np.array(list(itertools.combinations(range(60), 2)))
    same = (labels[pairs[:, 0]] == labels[pairs[:, 1]]).astype(np.float32)
    batch = Inputs(np.zeros((len(pairs), len(COLUMNS)), np.float32), pairs, vectors, np.zeros(60, int))
    model = fit_network([Examples(batch, same, np.ones_like(same))], [], "paper", vector_dropout=0)
    assert ((model.logits(batch) > 0) == same).mean() > 0.98
    np.testing.assert_allclose(model.logits(batch), model.logits(batch._replace(pairs=pairs[:, ::-1])), atol=1e-4)


@pytest.mark.model
@pytest.mark.parametrize(
    ("sentence", "kept", "dropped"),
    [
        (
            "Officers [!roundup:nabbed] two thieves, and [!roundup:arrested] a third.",
            "earthquake",
            ["arrested", "detain", "地震"],
        ),
        ("Biologists [!find:discovered] a moth.", "arrested", ["new species"]),
        ("警方[!抓捕:逮捕]了两名窃贼。", "地震", ["抓获", "earthquake"]),
    ],
)
def test_background_news_leaves_out_what_may_be_the_users_type(news, sentence, kept, dropped):
    found = background([annotated(sentence)], ["fire"], news.extractor)
    text = " ".join(document.text for document in found)
    assert kept in text
    assert not [word for word in [*dropped, "gutted", "火灾"] if word in text]
    assert not any(document.events for document in found)
