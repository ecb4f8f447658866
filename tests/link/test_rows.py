"""Which reports make one row, with the real pack. Each case is a kind of fault."""

import subprocess
import sys

import pytest
from support import SHARED, needs_corpora, only, values

pytestmark = pytest.mark.model


@pytest.fixture
def rows(news):
    def run(kind, *texts):
        pairs = [text if isinstance(text, tuple) else (text, None) for text in texts]
        table = news.run([{"id": str(n), "text": text, "date": date} for n, (text, date) in enumerate(pairs)])
        return [event for event in table if event.type == kind]

    return run


def test_spellings_of_one_name(rows):
    event = only(
        rows(
            "arrest",
            ("Officers in Graz detained Petra Lindqvist on Tuesday.", "2023-09-13"),
            ("Petra M. Lindqvist, 38, was arrested in Graz on September 12.", "2023-09-13"),
            ("Lindqvist was arrested in Graz on Tuesday.", "2023-09-14"),
        )
    )
    assert (event.date, len(event.documents), len(event.values("suspect"))) == ("2023-09-12", 3, 1)


def test_the_same_words_about_two_companies(rows):
    found = rows("acquisition", "Halvorn acquired Ardena. Halvorn acquired Bolvik.")
    assert [values(event, "acquired") for event in found] == [[("Ardena", None)], [("Bolvik", None)]]


def test_two_people_arrested_in_one_town_on_one_day(rows):
    assert (
        len(
            rows(
                "arrest",
                *(
                    (f"Police in Graz arrested {name} on Monday.", "2023-05-02")
                    for name in ("Ivo Brandt", "Ada Keller")
                ),
            )
        )
        == 2
    )


def test_two_described_people_in_one_town_on_one_day(rows):
    assert (
        len(rows("attack", *((f"A {who} was stabbed in Graz on Monday.", "2023-05-02") for who in ("man", "woman"))))
        == 2
    )


def test_a_headline_and_its_story_are_one_event(rows):
    assert values(only(rows("departure", "Minister quits\n\nAda Keller resigned as finance minister.")), "person") == [
        ("Ada Keller", None)
    ]


@pytest.mark.parametrize(
    "text", ["Chief fired\n\nAda Keller was dismissed by Dunmere.", "部长辞职\n财政部长王明周一宣布辞职。"]
)
def test_a_headline_of_a_title_and_a_verb_joins_its_lead(rows, text):
    only(rows("departure", text))


def test_a_headline_that_names_someone_else_does_not_join_the_lead(rows):
    assert len(rows("departure", "Ivo Brandt resigns\n\nAda Keller resigned last year.")) == 2


def test_a_buyer_whose_name_says_nothing(rows):
    assert values(only(rows("acquisition", "Quillmere bought Ardena.")), "buyer") == [("Quillmere", None)]


def test_a_protest_over_several_days(rows):
    days = [
        ("Students protested in Tbilisi on May 2.", "2023-05-02"),
        ("Protests by students continued in Tbilisi on May 3.", "2023-05-03"),
    ]
    event = only(rows("protest", *days))
    assert (event.date, event.conflicts) == ("2023-05-02/2023-05-03", [])


def test_the_same_words_in_another_city(rows):
    found = rows(
        "fire",
        *(
            (f"A fire gutted a school in {city} on Friday, injuring 8 people.", "2022-02-05")
            for city in ("Accra", "Quito")
        ),
    )
    assert sorted(event.place.country for event in found) == ["EC", "GH"]


def test_two_events_in_one_sentence(rows):
    found = rows("disaster", ("A flood hit Kenya last year, and a flood hit Nepal today.", "2022-07-04"))
    assert [(event.date, event.place.country) for event in found] == [("2021", "KE"), ("2022-07-04", "NP")]


def test_a_vague_report_bridges_nothing(rows):
    crash = "A bus crashed near Izmir{}."
    found = rows(
        "accident",
        (crash.format(" on May 2"), "2022-05-02"),
        crash.format(""),
        (crash.format(" on May 20"), "2022-05-20"),
    )
    assert [event.date for event in found if event.date] == ["2022-05-02", "2022-05-20"]


def test_a_rising_toll(rows):
    event = only(
        rows(
            "disaster",
            ("A landslide killed at least 9 people in Medellin on Sunday.", "2020-11-09"),
            ("The death toll from Sunday's landslide in Medellin rose to 26.", "2020-11-12"),
        )
    )
    assert (event.total("killed"), [value.number for value in event.conflicts]) == (26, [9])


def test_two_dates_against_one(rows):
    event = only(
        rows(
            "attack",
            ("The editor Luca Ferrand was shot dead in Marseille on April 11.", "2021-04-13"),
            ("Gunmen killed Luca Ferrand in Marseille on 11 April.", "2021-04-13"),
            ("Luca Ferrand was murdered in Marseille on April 12.", "2021-04-14"),
        )
    )
    assert (event.date, [value.value for value in event.conflicts]) == ("2021-04-11", ["April 12"])


def test_one_event_in_two_languages(rows):
    event = only(
        rows(
            "accident",
            ("A train derailed in Osaka on June 4, injuring 43 people.", "2019-06-04"),
            ("6月4日，日本大阪一列火车脱轨，造成43人受伤。", "2019-06-05"),
        )
    )
    assert (len(event.documents), event.total("injured"), event.place.country) == (2, 43, "JP")


def test_a_plan_and_its_outcome_are_one_row_that_happened(rows):
    event = only(
        rows(
            "acquisition",
            ("Halvorn has agreed to buy Mistrale for $90 million.", "2021-02-01"),
            ("Halvorn bought Mistrale on June 3.", "2021-06-04"),
        )
    )
    assert (event.happened, event.date, event.total("price")) == (True, "2021-06-03", 90_000_000)


def test_what_did_not_happen(rows):
    assert [event.happened for event in rows("protest", "The pilots have threatened a strike.")] == [False]


def test_figures_of_speech(rows):
    assert rows("attack", "The minister attacked the report in parliament.") == []


def test_chinese_spans_and_a_latin_name_inside_them(rows):
    event = only(rows("acquisition", ("4月2日，Halvorn以3.5亿元收购了澄岳精密机械有限公司。", "2022-04-06")))
    assert (values(event, "buyer"), values(event, "acquired")) == (
        [("Halvorn", None)],
        [("澄岳精密机械有限公司", None)],
    )
    assert (event.date, event.total("price")) == ("2022-04-02", 350_000_000)


def test_a_dateline_the_passive_and_leading_space(rows):
    event = only(
        rows("attack", (" \r\n\r\nACCRA, May 6 - Kofi Darte was shot by Yaw Obeng on Monday.\r\n", "2020-05-06"))
    )
    assert (event.place.name, values(event, "attacker")) == ("Accra", [("Yaw Obeng", None)])


def test_the_sample(sample_table):
    happened = [event for event in sample_table if event.happened]
    ferry = only([event for event in happened if event.type == "accident"])
    assert (ferry.date, ferry.place.name, ferry.total("killed"), len(ferry.documents)) == (
        "2026-03-09",
        "Mwanza",
        41,
        4,
    )
    fires = [event for event in happened if event.type == "fire"]
    assert sorted((event.place.name, len(event.documents)) for event in fires) == [("Leeds", 2), ("Porto", 2)]
    assert len(only([event for event in sample_table if event.type == "acquisition"]).documents) == 3
    why = sample_table.explain(fires[0].mentions[0], fires[1].mentions[0])
    assert not why.joined
    assert "places are too far apart" in why.verdict
    why = sample_table.explain(ferry.mentions[0], ferry.mentions[-1])
    assert why.joined
    assert "dates agree (2026-03-09)" in why.evidence


@needs_corpora
def test_the_shared_cases():
    done = subprocess.run(
        [sys.executable, SHARED / "tools/check_cases.py", SHARED / "cases/faults.jsonl"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
