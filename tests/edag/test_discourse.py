import itertools

import numpy as np
import pytest
from support import SHARED, needs_corpora

from eventfold import InputError
from eventfold.corpora.common import tar_members
from eventfold.discourse import parser
from eventfold.discourse.eisner import best_tree
from eventfold.discourse.trees import RELATIONS, given_tree, parse_rs3, parse_rsd
from eventfold.model.hardware import choose_hardware

TEXT = "Police said that the dam burst (on Monday) and two fled."
RS3 = """<rst><header><relations><rel name="joint-list" type="multinuc"/></relations></header><body>
<segment id="1" parent="6" relname="attribution-positive">Police said</segment>
<segment id="2" parent="5" relname="span">that the dam burst</segment>
<segment id="3" parent="2" relname="circumstance">( on Monday )</segment>
<segment id="4" parent="6" relname="joint-list">and two fled .</segment>
<group id="5" type="span" parent="6" relname="joint-list"/>
<group id="6" type="multinuc" parent="7" relname="span"/><group id="7" type="span"/></body></rst>"""
RSD = "".join(
    f"{n}\t{text}\t0\t_\t_\t_\t{head}\t{relation}\t_\t_\n"
    for n, text, head, relation in [
        (1, "Police said", 2, "attribution-positive_r"), (2, "that the dam burst", 0, "ROOT"),
        (3, "( on Monday )", 2, "circumstance_r"), (4, "and two fled .", 2, "joint-list_m"),
    ]
)  # fmt: skip


@pytest.mark.parametrize(("name", "source"), [("a.rs3", RS3), ("a.rsd", RSD)])
def test_both_formats_give_the_same_tree_over_the_users_own_text(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    tree = given_tree(tmp_path, "reports/a.txt", TEXT)
    assert [TEXT[start : start + 3] for start in tree.starts] == ["Pol", "tha", "(on", "and"]
    assert tree.heads == [1, -1, 1, 1]
    assert [RELATIONS[n] for n in tree.relations] == ["attribution", "root", "other", "joint"]
    with pytest.raises(InputError, match="do not spell the document's text"):
        given_tree(tmp_path, "a", TEXT.replace("dam", "pipe"))
    with pytest.raises(InputError, match="has no tree for 'b'"):
        given_tree(tmp_path, "b", TEXT)


@needs_corpora
def test_constituent_trees_convert_to_the_treebanks_own_dependencies():
    ours, theirs = (tar_members(SHARED / f"data/xd/gcdt/{kind}.tar.gz", kind) for kind in ("rs3", "rsd"))
    pairs = [
        (a.head, b.head)
        for name, source in ours.items()
        for a, b in zip(parse_rs3(source.decode()), parse_rsd(theirs[name.replace("rs3", "rsd")].decode()), strict=True)
    ]
    assert len(pairs) == 7518 and all(a == b for a, b in pairs)


def projective_trees(count):
    for heads in itertools.product(range(-1, count), repeat=count):
        arcs = [sorted((n, head)) for n, head in enumerate(heads)]
        reaches = list(range(count))
        for _ in range(count):
            reaches = [heads[n] if n >= 0 else n for n in reaches]
        if heads.count(-1) == 1 and set(reaches) == {-1} and not any(a < c < b < d for a, b in arcs for c, d in arcs):
            yield heads


@pytest.mark.parametrize("count", [1, 2, 5])
def test_eisner_finds_the_best_of_all_projective_trees(count):
    trees = list(projective_trees(count))
    for scores in np.random.default_rng(0).standard_normal((20, count, count)):
        best = max(trees, key=lambda heads, s=scores: sum(s[n, n if h < 0 else h] for n, h in enumerate(heads)))
        assert best_tree(scores) == list(best)


@pytest.mark.model
def test_the_parser_splits_clauses_in_both_languages_and_joins_the_parts_of_a_long_text(monkeypatch):
    encoder, model = parser.parser_encoder(choose_hardware("cpu")), parser.load_parser()
    english = "The mayor said that the bridge was closed because the river had risen. It will open on Friday."
    for text, clauses in (
        (english, ["that the bridge", "because the river", "It will"]),
        ("由于河水上涨，大桥已经关闭。市长表示，大桥将于周五重新开放。", ["大桥已经", "市长表示", "大桥将于"]),
    ):
        assert model.parse(encoder(text)).starts == [0, *map(text.index, clauses)]
    monkeypatch.setattr(parser, "PART", 2)
    heads = model.parse(encoder(english)).heads
    assert heads.count(-1) == 1 and min(heads[2:]) == heads.index(-1)
