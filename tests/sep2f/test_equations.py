"""Each of the paper's equations against a case worked out by hand or by another route."""

import math

import pytest
import torch
from torch import tensor

from eventfold.sep2f.encoder import Encoded
from eventfold.sep2f.fusion import ConditionalNorm, Fusion, align
from eventfold.sep2f.instances import Event
from eventfold.sep2f.links import argument_labels, decode, decode_triples, trigger_role_labels, triple_labels
from eventfold.sep2f.network import joint_loss
from eventfold.sep2f.settings import PRESETS


def pairs(matrix):
    return {tuple(pair) for pair in matrix.nonzero().tolist()}


@torch.no_grad()
def given(module, **values):
    for name, value in values.items():
        module.get_parameter(name.replace("__", ".")).copy_(tensor(value))
    return module.requires_grad_(False)


def test_equation_2_is_the_mean_over_heads_of_scaled_products():
    # Two tokens, two heads of size 4: head 1 gives [[2, 4], [0, 0]] / 2 and head 2 gives [[0, 0], [6, -6]] / 2.
    queries, keys = torch.zeros(2, 2, 4), torch.zeros(2, 2, 4)
    queries[0, 0, 0], keys[0, 0, 0], keys[1, 0, 0] = 2, 1, 2
    queries[1, 1, 3], keys[0, 1, 3], keys[1, 1, 3] = 3, 2, -2
    assert Encoded(None, queries, keys).attention().tolist() == [[0.5, 1], [1.5, -1.5]]
    assert Encoded(None, queries, keys).attention(slice(1, 2)).tolist() == [[0, 0], [3, -3]]


def test_the_shared_labels_join_each_trigger_to_the_roles_that_its_event_fills():
    events = [Event(1, 2, [0, 1], [(4, 4, 1)]), Event(3, 3, [0, 1], [(4, 4, 0)])]
    assert pairs(trigger_role_labels(6, 2, events)) == {(1, 7), (7, 2), (3, 6), (6, 3)}


def test_the_target_labels_have_four_links_for_an_argument():
    assert pairs(argument_labels(5, 2, [(1, 3, 1)])) == {(1, 3), (3, 1), (1, 6), (6, 3)}


def test_equations_8_to_10():
    norm = given(
        ConditionalNorm(2), gain__weight=[[1, 0], [0, 2]], gain__bias=[1, 0], shift__weight=[[0, 1], [0, 0]],
        shift__bias=[0, 5],
    )  # fmt: skip
    # t = (1, 3) gives alpha = (2, 6) and beta = (3, 5); h = (10, 20) has mean 15 and deviation 5.
    assert norm(tensor([[10.0, 20]]), tensor([1.0, 3])).tolist() == [[-2 + 3, 6 + 5]]


def test_equation_11_puts_zeros_around_the_trigger():
    assert align(tensor([[1.0], [2], [3], [4]]), 1, 2).flatten().tolist() == [1, 0, 2, 3, 0, 4]


def test_equations_12_and_13():
    fusion = given(Fusion(1, 1, "full"), gate__weight=[[math.log(3) / 4, 0]])
    assert float(fusion.first_fold(tensor([[4.0]]), tensor([[8.0]]))) == pytest.approx(0.75 * 4 + 0.25 * 8)
    assert float(Fusion(1, 1, "no-first-fold").first_fold(tensor([[4.0]]), tensor([[8.0]]))) == 8


@pytest.mark.parametrize(
    ("variant", "expected"), [("full", [[6, 11], [11, 33]]), ("no-second-fold", [[5, 11], [11, 23]])]
)
def test_equations_14_and_15(variant, expected):
    fusion = given(Fusion(1, 1, variant), query__weight=[[2]], key__weight=[[3]], tau=1)
    assert fusion.second_fold(tensor([[1.0], [2]]), tensor([[1.0, 0], [0, 10]])).tolist() == expected


def test_equation_6_fuses_the_text_and_leaves_the_roles_alone():
    fusion = given(
        Fusion(2, 1, "full"), gate__weight=[[0] * 4] * 2, query__weight=[[0, 1]], key__weight=[[0, 1]], tau=0
    )
    # The one token normalises to (-1, 1). The gate is a half, so F's second column is (2/2, (4+1)/2, 6/2, 10).
    target = tensor([[0.0, 2], [0, 4], [0, 6], [0, 10]])
    logits = fusion(tensor([[3.0, 7]]), target, torch.zeros(4, 4), torch.ones(2), (0, 0))
    assert logits.diagonal().tolist() == pytest.approx([1, 6.25, 9, 100])


def test_equation_16():
    assert float(joint_loss(tensor(10.0), tensor(100.0), 0.8)) == pytest.approx(28)


def test_algorithm_1_needs_the_span_and_both_links_to_one_role():
    links = torch.zeros(8, 8)
    for pair, probability in {
        (3, 1): 0.9, (1, 6): 0.8, (6, 3): 0.7,  # An argument, whose span is linked backwards only.
        (4, 4): 0.9, (4, 6): 0.9, (7, 4): 0.9,  # Its two links go to different roles.
        (0, 7): 0.9, (7, 2): 0.9,  # No span.
        (5, 5): 0.9, (5, 7): 0.9, (7, 5): 0.5,  # Not above the threshold.
        (6, 7): 0.9,  # Between two roles.
    }.items():  # fmt: skip
        links[pair] = probability
    assert decode(links, 6, 0.5) == [(1, 3, 0, pytest.approx(0.7))]


def test_triples_keep_two_events_with_one_argument_apart():
    first, second = Event(1, 1, [3, 5], [(4, 5, 3)]), Event(2, 3, [3, 5], [(6, 6, 5)])
    labels = triple_labels(7, [3, 5], [first, second])
    assert pairs(labels[1]) == {(1, 5), (5, 1), (1, 7), (7, 5), (3, 6), (6, 3), (3, 8), (8, 6)}
    assert decode_triples(labels, 7, first, 0.5) == [(4, 5, 0, 1)]
    assert decode_triples(labels, 7, second, 0.5) == [(6, 6, 1, 1)]


def test_a_preset_is_a_column_of_table_5():
    preset = PRESETS["wikievents-base"]
    assert (preset.batch, preset.epochs, preset.rate, preset.alpha, preset.projection) == (8, 100, 4e-5, 0.8, 64)
    assert (preset.window, preset.rank, preset.threshold) == (250, None, 0.5)
