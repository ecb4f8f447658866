import textwrap

from hypothesis import given
from hypothesis import strategies as st

from eventfold.text import Sentences, fold, readable, sentence_starts, uncapitalise, unwrap

PROSE = (
    "Police in Graz said on Friday that they had arrested Ivo Brandt, a former director of the Styrian Savings "
    "Bank. He denies it."
)


def test_hard_wrapping_is_undone_and_a_headline_keeps_its_line():
    wrapped = "Banker held\n" + textwrap.fill(PROSE, 52)
    assert unwrap(wrapped) == "Banker held\n" + PROSE
    assert sentence_starts(unwrap(wrapped)) == [0, 12, 12 + PROSE.index("He denies")]


def test_capitals_take_the_case_of_the_text_or_of_news():
    assert uncapitalise("POLICE ARREST McRAE\nx") == "POLICE ARREST McRAE\nx"
    assert uncapitalise("FIRE DESTROYS NATO DEPOT IN GRAZ\nA NATO depot burned.").startswith(
        "Fire destroys NATO depot in Graz\n"
    )
    assert uncapitalise("The US FBI CIA inquiry") == "The US FBI CIA inquiry"


@given(st.text(st.sampled_from("aAİßẞ .\n\r世。😀\u0301"), max_size=80))
def test_the_readable_view_keeps_offsets(text):
    assert len(readable(text)) == len(text)


def test_sentences_of_a_long_chinese_line():
    text = "今天天气很好。" * 1000
    assert Sentences(text).starts == list(range(0, 7000, 7))


def test_fold_ignores_case_accents_width_and_script_variant():
    assert fold("  José  O’NEIL ") == fold("jose o'neil")
    assert fold("臺灣 ３") == fold("台湾 3")
