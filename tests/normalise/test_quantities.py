import pytest

from eventfold.normalise.quantities import count, measure, money


@pytest.mark.parametrize(
    ("text", "number", "bound"),
    [
        ("Twenty-three farmers", 23, "exact"), ("two hundred and six", 206, "exact"), ("1,200 staff", 1200, "exact"),
        ("a dozen", 12, "exact"), ("1.5 million homes", 1_500_000, "exact"), ("half a million", 500_000, "exact"),
        ("at least nine", 9, "at least"), ("more than 30", 30, "at least"), ("up to 15", 15, "at most"),
        ("no more than 4", 4, "at most"), ("nearly 40", 40, "about"), ("10 to 15 people", 10, "at least"),
        ("2-3 million", 2_000_000, "at least"), ("no one", 0, "exact"), ("both pilots", 2, "exact"),
        ("12-year-old boy", 1, "exact"), ("five-year-old girl", 1, "exact"), ("two 12-year-olds", 2, "exact"),
        ("woman, 41", 1, "exact"), ("至少５７人", 57, "at least"), ("十三人", 13, "exact"), ("两名工人", 2, "exact"),
        ("三百多人", 300, "at least"), ("约4万名居民", 40_000, "about"), ("1万5千人", 15_000, "exact"),
        ("一名13岁女孩", 1, "exact"), ("200-300万人", 2_000_000, "at least"), ("近百名学生", 100, "about"),
        ("dozens", None, None), ("hundreds of thousands", None, None), ("civilians", None, None),
        ("数十人", None, None), ("多人", None, None), ("men between the ages of 24 and 30", None, None),
    ],
)  # fmt: skip
def test_counts(text, number, bound):
    assert count(text)[:2] == (number, bound)


def test_a_bound_just_outside_the_span_is_kept():
    assert count("31", "the toll rose to at least ")[:2] == (31, "at least")


def test_a_name_is_one_person():
    assert [count(name, named=True).number for name in ("Ivo Brandt, 41", "张三")] == [1, 1]


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("$16.6 billion", 16_600_000_000, "USD"), ("£4m", 4_000_000, "GBP"), ("HK$2.5bn", 2_500_000_000, "HKD"),
        ("78-billion-euro", 78e9, "EUR"), ("SEK 40 million", 40e6, "SEK"), ("EUR300,000", 300_000, "EUR"),
        ("five million dollars", 5e6, "USD"), ("US$5 million (£4 million)", 5e6, "USD"), ("2亿元", 2e8, "CNY"),
        ("6.5亿美元", 6.5e8, "USD"), ("人民币伍仟万元", 5e7, "CNY"), ("9億港元", 9e8, "HKD"),
        ("$US100 million", 1e8, "USD"), ("$A2.5 million", 2.5e6, "AUD"), ("$NZ40", 40, "NZD"),
        ("billions of dollars", None, "USD"), ("11,000 doses", None, None),
    ],
)  # fmt: skip
def test_money(text, number, unit):
    assert (money(text).number, money(text).unit) == (number, unit)


@pytest.mark.parametrize(
    ("text", "number"), [("magnitude 6.2", 6.2), ("M7.1", 7.1), ("里氏７．６级", 7.6), ("六点一级", 6.1)]
)
def test_magnitudes(text, number):
    assert measure(text).number == number


@pytest.mark.parametrize(("before", "unit"), [("fined CAD ", "CAD"), ("fined HK", "HKD"), ("paid the NFL ", "USD")])
def test_a_currency_just_before_the_span_counts(before, unit):
    assert money("$80,000", before).unit == unit
