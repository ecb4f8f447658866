"""The texts here are invented."""

import json
from collections import Counter

import pytest
from support import annotated, command

from eventfold import InputError
from eventfold.evaluate.agreement import agreement, fleiss_kappa

FIRST = "[suspect:Li] was [!arrest:held] in [place:Graz]"
SECOND = "[suspect:Li] was [!arrest:held] |in [!attack:Graz]"


def test_a_worked_example():
    """Three raters, four items. 16 of 24 ordered pairs agree, and chance is (6² + 4² + 2²) / 12² = 7/18."""
    ratings = Counter(map(tuple, ["aaa", "aab", "bbb", "acc"]))
    assert fleiss_kappa(ratings) == (pytest.approx((16 / 24 - 7 / 18) / (1 - 7 / 18)), 4)


def test_the_textbook_example_of_fourteen_raters():
    table = [
        (0, 0, 0, 0, 14), (0, 2, 6, 4, 2), (0, 0, 3, 5, 6), (0, 3, 9, 2, 0), (2, 2, 8, 1, 1),
        (7, 7, 0, 0, 0), (3, 2, 6, 3, 0), (2, 5, 3, 2, 2), (6, 5, 2, 1, 0), (0, 2, 2, 3, 7),
    ]  # fmt: skip
    ratings = Counter(tuple(Counter(dict(enumerate(row))).elements()) for row in table)
    assert fleiss_kappa(ratings).value == pytest.approx(0.210, abs=5e-4)


def test_what_counts_as_an_item():
    kappas = agreement([[annotated(FIRST)], [annotated(SECOND)]]).kappas
    # Five words, of which four agree. The labels are none 7, arrest 2, attack 1; and none 7, suspect 2, place 1.
    assert kappas["triggers"] == kappas["arguments"] == (pytest.approx((0.8 - 0.54) / (1 - 0.54)), 5)
    assert kappas["types"] == (None, 1)


def test_sets_that_cannot_be_compared():
    with pytest.raises(InputError, match="two sets"):
        agreement([[annotated(FIRST)]])
    with pytest.raises(InputError, match="no text is in every file"):
        agreement([[annotated(FIRST)], [annotated("Other")]])


def test_the_command_pairs_documents_by_text(tmp_path):
    chinese = annotated("[suspect:李四]被[!charge:起诉]", "z")
    sets = [annotated(FIRST), chinese], [chinese, annotated("Other", "x"), annotated(FIRST, "y")]
    for name, documents in zip("ab", sets, strict=True):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(json.dumps(document.to_dict()) for document in documents))
    shown = json.loads(command("agreement", *(tmp_path / f"{name}.jsonl" for name in "aba"), "--json").out)
    assert (shown["triggers"], shown["texts"], shown["left_out"]) == ({"kappa": 1.0, "items": 10}, 2, 1)
