import json
import math

import pytest
import torch
from farm import DATA, HARVEST, harvests, make_backbone, write_data
from support import annotated, command

import eventfold
from eventfold.model.hardware import choose_hardware
from eventfold.pack import HubModel, Manifest
from eventfold.schema import parse_schema
from eventfold.sep2f.extractor import Sep2FExtractor
from eventfold.sep2f.settings import Settings
from eventfold.training.trainer import Recipe, train_pack

pytestmark = pytest.mark.usefixtures("own_cache")
SCHEMA = parse_schema(b"types: {harvest: {roles: [grower, crop]}, sale: {roles: [crop, Bo likes]}}", "x")
TEXT = annotated("[grower:Ada] [!harvest:reaped] [crop:rye] .| Bo [!sale:cut] [crop:oats] .")


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return make_backbone(tmp_path_factory.mktemp("bert"), 48, 3)


def untrained(backbone, **settings):
    model = HubModel(str(backbone))
    manifest = Manifest(name="x", backbone=model, tokenizer=model, types=list(SCHEMA.types))
    extractor = Sep2FExtractor(manifest, SCHEMA, Settings(**settings), choose_hardware("cpu", exact=True))
    return extractor.network.eval(), list(extractor.instances(TEXT))


def test_equations_1_4_and_5_lay_out_text_markers_and_roles(backbone):
    network, (first, _) = untrained(backbone)
    seen = {}
    for name in ("shared", "target"):
        getattr(network, name).register_forward_pre_hook(lambda _, inputs, name=name: seen.update({name: inputs[0][0]}))
    network([first])
    (left, right), (two_words, crop, grower), ids = network.markers, network.role_ids, first.ids
    assert (two_words, crop, grower) == (right + 1, 5, 4)
    assert seen["shared"] == [*ids, two_words, crop, grower, ids[-1]]
    assert seen["target"] == [*ids[:2], left, ids[2], right, *ids[3:], grower, crop, ids[-1]]


def test_the_link_scores_are_the_backbones_own_attention_before_its_softmax(backbone):
    network, (first, _) = untrained(backbone, rank=None)
    network.frozen.set_attn_implementation("eager")
    theirs = network.frozen(torch.tensor([first.ids]), output_attentions=True).attentions[-1][0].log().mean(0)[:-1, :-1]
    ours = network.shared([first.ids])[0].attention()
    torch.testing.assert_close(ours - ours[:, :1], theirs - theirs[:, :1], atol=1e-4, rtol=0)


def test_equations_3_7_and_16_are_means_over_every_pair(backbone):
    network, (first, _) = untrained(backbone)

    def by_hand(logits, linked):
        cells = [(i, j, 1 / (1 + math.exp(-s))) for i, row in enumerate(logits.tolist()) for j, s in enumerate(row)]
        return -sum(math.log(p if (i, j) in linked else 1 - p) for i, j, p in cells) / len(logits) ** 2

    (logits,), (shared,) = network([first])
    # With markers the text has 12 tokens: Ada at 1 and rye at 5. Without, 10: the triggers are at 2 and 6.
    arguments = by_hand(logits, {(1, 1), (1, 12), (12, 1), (5, 5), (5, 13), (13, 5)})
    trigger_roles = by_hand(shared.attention(), {(2, 11), (11, 2), (2, 12), (12, 2), (6, 11), (11, 6)})
    assert network.loss([first]).item() == pytest.approx(0.8 * arguments + 0.2 * trigger_roles, rel=1e-4)
    network.settings.variant = "alpha-1"
    assert network.loss([first]).item() == pytest.approx(arguments, rel=1e-4)


def test_both_encoders_learn_and_the_triggers_encoder_does_not(backbone):
    network, instances = untrained(backbone, rank=None)
    network.loss(instances).backward()
    learning = {name.split(".")[0] for name, p in network.named_parameters() if p.grad is not None}
    assert learning == {"target", "shared", "fusion"}


def test_a_window_is_centred_on_its_trigger_and_holds_only_the_events_in_it(backbone):
    _, (first, second) = untrained(backbone, window=3)
    assert [len(instance.ids) - 2 for instance in (first, second)] == [3, 3]
    assert (second.target.start, second.target.arguments, second.others) == (2, [(3, 3, 1)], [])


def test_multi_e_appends_the_roles_of_its_window_and_multi_e_l_all(backbone):
    for variant, roles in (("multi", [1, 2]), ("multi-l", [0, 1, 2])):
        network, (first, _) = untrained(backbone, variant=variant, window=3)
        assert network.roles(first) == roles


@pytest.mark.parametrize("variant", ["single", "multi", "multi-l", "no-first-fold", "no-second-fold", "alpha-1"])
def test_every_variant_learns(backbone, tmp_path, variant):
    recipe = Recipe(
        method="sep2f", backbone=str(backbone), epochs=10, rate=0.01, given_triggers=True, options={"variant": variant}
    )
    assert train_pack(DATA, tmp_path / "pack", recipe=recipe)["Arg-C"].f1 > 0.9
    with pytest.raises(eventfold.ModelError, match="cannot read raw text"):
        harvests(tmp_path / "pack")


def test_the_commands_train_score_and_run_it(backbone, tmp_path):
    data, pack = write_data(tmp_path / "data.jsonl"), tmp_path / "pack"
    options = ["--method", "sep2f", "--backbone", backbone, "--epochs", 12, "--learning-rate", 0.005]
    done = command("train", data, "-o", pack, *options)
    assert done.returncode == 0, done.err
    assert harvests(pack) == HARVEST
    scores = json.loads(command("evaluate", data, "--model", pack, "--given-triggers", "--json").out)
    assert scores["Arg-C"]["f1"] == scores["Arg-C, |C| = 0 (36 events)"]["f1"] > 90
    (row,) = eventfold.load(pack).run(["Today flax was cut by Bo ."])
    assert [value.value for value in row.values("grower")] == ["Bo"]
