import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from eventfold.extract.spans import best_spans, mend
from eventfold.extract.windows import Tokens, cut
from eventfold.pack import Windows

PIECES = [
    "a", "Zo", "é", "e\u0301", "\u0323", " ", ".", "3", "\r\n", "世", "。", "👩‍👩‍👧", "❤️", "🇳🇴", "👍🏽", "(", ")",
    "“", "क्षि", "한",
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("on [March 3.] He", "March 3"), ("the [U.S.] said", "U.S."), ("[Rene]\u0301 left", "Rene\u0301"),
        ("[ Korv]el left", "Korvel"), ("[Acme (Asia] ) x", "Acme (Asia"), ("[Acme (Asia]) x", "Acme (Asia)"),
        ("[(Lyon] police)", "Lyon"), ("造成[57人，]其中", "57人"), ("12[34] dead", "1234"), ("a [, ] b", None),
    ],
)  # fmt: skip
def test_edges_are_mended(text, wanted):
    start, end = text.index("["), text.index("]") - 1
    text = text.replace("[", "").replace("]", "")
    span = mend(text, start, end)
    assert (span and text[slice(*span)]) == wanted


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join), st.data())
def test_no_span_splits_a_character(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    if span := mend(text, start, data.draw(st.integers(start + 1, len(text)))):
        edges = {0, *(character.end() for character in regex.finditer(r"\X", text))}
        assert span[0] < span[1]
        assert set(span) <= edges


def test_the_best_of_overlapping_spans_wins():
    scores = np.array([[1.0, 3.0], [2.0, -1.0], [0.5, -1.0]])
    assert best_spans(scores, 0) == [(0, 1, 3.0), (2, 2, 0.5)]


@given(st.lists(st.integers(1, 400), max_size=12))
def test_cores_partition_the_text_and_windows_fit(lengths):
    text = "".join("X" + " x" * (length - 1) + "!" if length > 1 else "X!" for length in lengths).replace("!X", "\nX")
    starts = np.arange(0, len(text), 2)
    windows = cut(Tokens(text, starts, starts, starts + 1), Windows())
    assert [n for window in windows for n in range(window.core_start, window.core_end)] == list(range(len(starts)))
    assert all(w.start <= w.core_start < w.core_end <= w.end <= w.start + 312 for w in windows)
