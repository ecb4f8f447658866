import pytest
from support import only

from eventfold.normalise.dates import from_iso, resolve

WEDNESDAY = from_iso("2021-03-10")


def iso(text, published=WEDNESDAY, previous=None, **options):
    when = resolve(text, published, previous and from_iso(previous), **options)
    return when and str(when)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Wednesday", "2021-03-10"), ("Thursday night", "2021-03-04"), ("last Wednesday", "2021-03-03"),
        ("next Monday", "2021-03-15"), ("about 6:20 p.m. Tuesday", "2021-03-09"), ("yesterday", "2021-03-09"),
        ("last night", "2021-03-09"), ("three days ago", "2021-03-07"), ("last week", "2021-03-01/2021-03-07"),
        ("Tuesday last week", "2021-03-02"), ("the weekend", "2021-03-06/2021-03-07"),
        ("earlier this week", "2021-03-08/2021-03-10"), ("last month", "2021-02"), ("two years ago", "2019"),
        ("last March", "2020-03"), ("December 30", "2020-12-30"), ("3rd of Feb.", "2021-02-03"),
        ("June last year", "2020-06"), ("May 2019", "2019-05"), ("Christmas Day", "2020-12-25"),
        ("the 1990s", "1990/1999"), ("2018-19", "2018/2019"), ("09/17/2016", "2016-09-17"),
        ("March 3-5", "2021-03-03/2021-03-05"), ("3 to 5 May 2018", "2018-05-03/2018-05-05"),
        ("Friday to Monday", "2021-03-05/2021-03-08"), ("between June 2014 and April 2016", "2014-06/2016-04"),
        ("December 28 to January 2", "2020-12-28/2021-01-02"), ("2008年5月12日14时28分", "2008-05-12"),
        ("二〇〇八年五月十二日", "2008-05-12"), ("３月５日", "2021-03-05"), ("8日晚", "2021-03-08"),
        ("26日", "2021-02-26"), ("昨天下午", "2021-03-09"), ("前天", "2021-03-08"), ("上周五", "2021-03-05"),
        ("週一", "2021-03-08"), ("去年4月", "2020-04"), ("上个月", "2021-02"), ("两年前", "2019"), ("民國38年", "1949"),
        ("3月1日至3日", "2021-03-01/2021-03-03"), ("1948年1月21日至2月3日", "1948-01-21/1948-02-03"),
        # What cannot be known stays unknown.
        ("03/04/2016", "2016"), ("recently", None), ("3 a.m.", None), ("1353 (1023 GMT)", None),
        ("February 30, 2020", None), ("March 15", None), ("Monday, March 9", None), ("the next day", None),
        ("前334年", None), ("农历八月十五", None), ("44 BC", None),
    ],
)  # fmt: skip
def test_against_a_wednesday(text, wanted):
    assert iso(text) == wanted


@pytest.mark.parametrize("text", ["last Tuesday", "March 3", "yesterday", "last year", "昨天", "3月5日"])
def test_a_relative_date_needs_a_document_date(text):
    assert iso(text, published=None) is None


def test_across_new_year():
    assert iso("Saturday", from_iso("2026-01-02")) == "2025-12-27"


def test_a_plan_lies_ahead():
    assert [iso(text, future=True) for text in ("Monday", "March 15", "June")] == [
        "2021-03-15",
        "2021-03-15",
        "2021-06",
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("the next day", "1999-01-01"), ("two days later", "1999-01-02"), ("同年7月4日", "1998-07-04"), ("次年", "1999")],
)
def test_counted_from_the_date_last_given(text, wanted):
    assert iso(text, previous="1998-12-31") == wanted


def test_a_document_dated_by_month_resolves_no_day():
    assert [iso(text, from_iso("2021-03")) for text in ("Monday", "yesterday", "last year")] == [None, None, "2020"]


@pytest.mark.parametrize(
    ("sentence", "date"),
    [
        ("Norvik wants to [!layoff?:cut] jobs by [time:early June].", "2009-06"),
        ("The [!acquisition?:sale] should be completed in [time:October].", "2009-10"),
        ("Norvik eyes a [!acquisition?:sale] in [time:July].", None),
        ("Police foiled an [!attack?:attack] in [time:March].", "2009-03"),
    ],
)
def test_what_has_not_happened_is_not_put_a_year_back(scripted, sentence, date):
    assert only(scripted.run([scripted.mark(sentence, date="2009-05-14")])).date == date
