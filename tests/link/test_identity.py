"""Articles that look back on an event, months later and on another subject."""

import pytest
from support import only

FILED = "[organization:Norvik Motors] filed for [!bankruptcy:bankruptcy] on [time:Monday], a court clerk said."
OTHER_NEWS = "The city has opened a swimming pool. Its library will follow in the spring, councillors say. "


def rows(scripted, first, second, dates=("2015-06-02", "2019-11-20")):
    texts = first, OTHER_NEWS + second
    return scripted.run([scripted.mark(text, id=date, date=date) for text, date in zip(texts, dates, strict=True)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FILED, "The site has stood empty since the [!bankruptcy:collapse] of [organization:Norvik Motors Ltd]."),
        (FILED.replace("Norvik", "General"), "The land was sold after [organization:GM]'s [!bankruptcy:insolvency]."),
        (
            "[deceased:Ottilie Brandvik] [!death:died] on [time:Monday].",
            "It honours the [!death:late] [deceased:Ottilie Brandvik].",
        ),
        ("[deceased:欧阳澄岳]于[time:周一][!death:逝世]。", "泳池以已[!death:故]的[deceased:欧阳澄岳]命名。"),
        (
            "[buyer:Quillmere] [!acquisition:bought] [acquired:Ardena].",
            "The sponsor, [buyer:Quillmere], [!acquisition:took over] [acquired:Ardena].",
        ),
        ("[!disaster:Hurricane] Odalys hit on [time:Monday].", "The old one was lost to [!disaster:Hurricane] Odalys."),
        ("[!disaster:台风]“澄岳”于[time:周一]登陆。", "旧泳池毁于[!disaster:颱風]「澄岳」。"),
        (
            "[person:Ivo Brandt] [!departure:quit] on [time:Monday].",
            "Its architect, [person:Ivo Brandt], [!departure:retired] in [time:2015].",
        ),
    ],
)
def test_a_name_that_has_one_such_event_joins_its_reports(scripted, first, second):
    table = rows(scripted, first, second)
    assert len(only(table).documents) == 2
    assert table.explain(*table[0].mentions).evidence[0].startswith("the same")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            FILED.replace("Norvik", "General"),
            "The site is empty since [organization:Norvik Motors] [!bankruptcy:failed].",
        ),
        (FILED, "Its donor, [organization:Norvik Motors], went [!bankruptcy:bankrupt] in [time:1998]."),
        (FILED, "Its donor, [organization:Norvik Motors], may go [!bankruptcy?:bankrupt]."),
        (FILED, "Both [organization:Norvik Motors] and [organization:Tessandra] [!bankruptcy:failed]."),
        ("[deceased:Ottilie Brandvik] [!death:died].", "It honours the [!death:late] [deceased:Brandvik]."),
        ("[deceased:欧阳某][!death:死亡]。", "救生员[deceased:欧阳某][!death:去世]。"),
        (
            "[buyer:Quillmere] [!acquisition:bought] [acquired:Ardena].",
            "The sponsor, [buyer:Norvik], [!acquisition:took over] [acquired:Ardena].",
        ),
        ("[!disaster:Hurricane] Odalys hit.", "The old one was lost to [!disaster:Hurricane] Ximena."),
        ("[!disaster:Hurricane] Kills Ten", "[!disaster:Hurricane] Kills Two"),
        ("[person:Ivo Brandt] [!departure:quit].", "Its architect, [person:Ivo Brandt], [!departure:retired]."),
    ],
)
def test_less_than_that_does_not(scripted, first, second):
    assert len(rows(scripted, first, second)) == 2


def test_a_recent_fear_joins_its_outcome(scripted):
    feared = "Its donor, [organization:Norvik Motors], may go [!bankruptcy?:bankrupt]."
    assert only(rows(scripted, FILED, feared, ("2015-06-02", "2015-03-20"))).happened
