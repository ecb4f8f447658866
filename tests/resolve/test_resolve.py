import pytest
from support import Scripted, annotated, values

from eventfold.link.linker import Group
from eventfold.records import Argument, Mention


@pytest.fixture
def row(scripted):
    """One row from marked texts, whatever the linker would say."""

    def resolve(*texts, pipeline=scripted):
        pairs = [text if isinstance(text, tuple) else (text, None) for text in texts]
        articles = pipeline.normaliser(annotated(text, f"d{n}", date) for n, (text, date) in enumerate(pairs))
        return pipeline.resolve(Group([report for article in articles for report in article.reports]))

    return resolve


def lost(event):
    return [(value.role, value.value) for value in event.conflicts]


def toll(figure, date, words="A flood"):
    return f"{words} [!disaster:killed] [killed:{figure}].", date


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("A bomb [!attack:killed] [killed:seven guards] and [killed:three drivers].", 10),
        ("A bomb [!attack:killed] [killed:14 people], including [killed:two children] and [killed:a nurse].", 14),
        ("A bomb [!attack:killed] [killed:five people]: [killed:three guards] and [killed:two drivers].", 5),
        ("A bomb [!attack:killed] [killed:Ivo Brandt] and [killed:two guards].", 3),
        ("A bomb [!attack:killed] [killed:two people].| [killed:Ivo Brandt] [!attack:died] at the scene.", 2),
        ("A [killed:man] was [!attack:killed].| Police said [killed:Ivo Brandt] [!attack:died] at once.", 1),
        ("[killed:Ivo Brandt] was [!attack:killed].| Later [killed:Ada Keller] [!attack:died].", 2),
        ("[!attack:袭击]造成[killed:20人]死亡，其中包括[killed:3名儿童]。", 20),
        ("A bomb [!attack:killed] [killed:six people].| By night the [!attack:toll] had risen to [killed:11].", 11),
    ],
)
def test_a_roles_numbers_add_up_to_its_total(row, text, total):
    assert row(text).total("killed") == total


def test_the_latest_figure_wins_even_if_lower_or_a_bound(row):
    event = row(
        toll("40 people", "2021-03-01"),
        toll("40 people", "2021-03-01", "Water"),
        toll("at least 31 people", "2021-03-04"),
    )
    assert [(v.number, v.bound) for v in event.values("killed")] == [(31, "at least")]
    assert [(v.number, v.reason) for v in event.conflicts] == [(40, "a later report gives another figure")]


@pytest.mark.parametrize(
    "later",
    [
        toll("dozens", "2021-03-09"),
        toll("50 people", None),
        toll("two soldiers", "2021-03-09"),
        toll("Ivo Brandt", "2021-03-09"),
    ],
)
def test_a_vague_undated_or_partial_figure_never_overrides(row, later):
    assert row(toll("31 people", "2021-03-04"), later).total("killed") == 31


def test_a_later_count_under_another_noun_wins(row):
    assert row(toll("40 people", "2021-03-01"), toll("35 villagers", "2021-03-04")).total("killed") == 35


def test_among_undated_reports_a_stated_revision_wins(row):
    revised = "The [!disaster:toll] has risen to [killed:31]."
    assert row(toll("12 people", None), toll("twelve", None, "Water"), revised).total("killed") == 31


def test_a_late_reprint_of_an_old_story_is_not_the_latest_report(row):
    old = "The river burst its banks overnight and swept through the lower town, where a flood"
    assert (
        row(
            toll("9 people", "2021-03-01", old), toll("31 people", "2021-03-02"), toll("9 people", "2021-03-04", old)
        ).total("killed")
        == 31
    )


def test_equal_figures_fold_across_wordings_and_languages(row):
    (value,) = row(toll("Twelve people", None), toll("12", None), "洪水造成[killed:12人][!disaster:死亡]。").values(
        "killed"
    )
    assert (value.number, len(value.citations)) == (12, 3)


def test_money_in_two_currencies_does_not_add(row):
    event = row("Halvorn [!acquisition:bought] it for [price:$5 million] ([price:£4 million]).")
    assert (event.total("price"), event.values("price")[0].unit) == (5_000_000, "USD")


def fire(place, time, words="A shop"):
    return f"{words} [!fire:burned] in [place:{place}] in [time:{time}]."


def test_the_more_precise_compatible_value_wins(row):
    event = row(fire("Austria", "March 2021"), fire("Austria", "2021", "A barn"), fire("Graz", "4 March 2021"))
    assert (event.date, event.place.name, event.conflicts) == ("2021-03-04", "Graz", [])


def test_copies_of_one_story_vote_once(row):
    wire = fire("Linz", "5 March 2021", "According to the regional agency a large furniture shop")
    event = row(wire, wire, wire, fire("Graz", "4 March 2021"), fire("Graz", "4 March 2021", "A store"))
    assert (event.date, event.place.name) == ("2021-03-04", "Graz")
    assert lost(event) == [("time", "5 March 2021"), ("place", "Linz")]


def test_a_dateline_serves_only_for_recent_events_without_a_place(row):
    assert row(("GRAZ (Wire) - A shop [!fire:burned].", "2021-03-04")).values("place")[0].citations[0].text == "GRAZ"
    assert row(("GRAZ (Wire) - A shop [!fire:burned] in [place:Peru].", "2021-03-04")).place.name == "Peru"
    assert row(("GRAZ (Wire) - A shop [!fire:burned] in [time:1999].", "2021-03-04")).place is None


def test_a_higher_role_wins(row):
    event = row(
        "[candidate:Ada Keller] stood in the [!election:vote].", "[winner:Keller] won the [!election:election]."
    )
    assert (values(event, "winner"), lost(event)) == ([("Keller", None)], [("candidate", "Ada Keller")])


def test_on_one_level_an_entity_keeps_both_roles(row):
    event = row("[attacker:Ivo Brandt] set off a [!attack:bomb].", "[killed:Ivo Brandt] died in the [!attack:blast].")
    assert values(event, "attacker") and event.total("killed") == 1


def test_roles_that_exclude_each_other_go_by_majority(row):
    event = row(
        "[winner:Ardena] [!match:won].", "[winner:Ardena] took the [!match:final].", "[loser:Ardena] [!match:lost]."
    )
    assert lost(event) == [("loser", "Ardena")]


def test_who_died_later_is_no_longer_injured(row):
    event = row(
        "[injured:Ivo Brandt] was [!attack:shot].",
        "[injured:Brandt] was [!attack:wounded].",
        "[killed:Ivo Brandt] has [!attack:died].",
    )
    assert (event.total("killed"), event.total("injured")) == (1, None)


def test_one_killed_and_another_injured_stay_two(row):
    event = row("A [killed:soldier] was [!attack:killed].| A [injured:man] was [!attack:injured].")
    assert (event.total("killed"), event.total("injured")) == (1, 1)


def test_a_short_name_that_fits_two_people_counts_for_neither(row):
    event = row(
        "Police [!arrest:held] [suspect:Ivo Brandt] and [suspect:Ada Brandt].| They [!arrest:detained] "
        "[suspect:Brandt] at home."
    )
    assert values(event, "suspect") == [("Ivo Brandt", 1), ("Ada Brandt", 1), ("Brandt", None)]


def test_a_bare_description_folds_into_the_name(row):
    (value,) = row("[person:Mayor] [!departure:resigns]\n|On Monday [person:Ada Keller] [!departure:quit].").values(
        "person"
    )
    assert (value.value, [citation.text for citation in value.citations]) == ("Ada Keller", ["Ada Keller", "Mayor"])


def test_a_surname_is_given_in_full_where_the_text_has_one_such_person(row):
    (value,) = row("On Monday Mayor Ivo K. Brandt fled. Police [!arrest:held] [suspect:Brandt].").values("suspect")
    assert (value.value, value.number, [citation.text for citation in value.citations]) == (
        "Ivo K. Brandt",
        1,
        ["Ivo K. Brandt", "Brandt"],
    )
    assert values(row("Ivo Brandt and Ada Brandt fled. Police [!arrest:held] [suspect:Brandt]."), "suspect") == [
        ("Brandt", 1)
    ]


def test_a_death_joins_the_attack_that_caused_it(row):
    event = row(
        "[deceased:Ivo Brandt] has [!death:died].",
        "[deceased:Brandt] is [!death:dead].",
        "Gunmen [!attack:shot] [killed:Ivo Brandt].",
    )
    assert (event.type, values(event, "killed")) == ("attack", [("Ivo Brandt", 1)])


def test_role_synonyms_map_and_an_unknown_role_is_kept(row):
    event = row("[victors:Ardena] [!match:won] before [referee:Ada Keller].")
    assert [value.role for value in event.arguments] == ["winner", "referee"]


def test_countries_and_aliases_fold_across_languages(row):
    pipeline = Scripted(aliases={"Halvorn": ["哈尔沃恩"]})
    event = row(
        "[party:Halvorn] and [party:the United States] [!agreement:agreed].",
        "[party:哈尔沃恩]与[party:美国][!agreement:签约]。",
        pipeline=pipeline,
    )
    assert [(value.entity, len(value.citations)) for value in event.values("party")] == [
        ("Halvorn", 2),
        ("geonames:6252001", 2),
    ]


def test_the_rule_baseline_goes_by_count_alone(row):
    texts = ["[candidate:Keller] stood in the [!election:vote]."] * 2 + [
        "[winner:Keller] and [winner:Ada Keller] won the [!election:poll]."
    ]
    event = row(*texts, pipeline=Scripted(resolver="rules"))
    assert (values(event, "candidate"), values(event, "winner"), lost(event)) == (
        [("Keller", None)],
        [("Ada Keller", None)],
        [("winner", "Keller")],
    )


def test_a_mention_without_a_trigger_cites_the_sentence_with_most_arguments(scripted):
    document = annotated("It was Monday. Police took Ivo Brandt away.")
    document.events = [
        Mention(
            "arrest",
            None,
            args=[Argument("time", (7, 13)), Argument("authority", (15, 21)), Argument("suspect", (27, 37))],
        )
    ]
    assert scripted.fold([document])[0].mentions[0].text == "Police took Ivo Brandt away."


def test_undated_rows_keep_no_date_and_follow_their_first_report(scripted):
    reports = [("a", None, "Ivo Brandt"), ("b", "2021-09-01", "Ada Keller"), ("c", "2019-03-04", "Maarika Sildveer")]
    table = scripted.run(
        scripted.mark(f"[suspect:{who}] was [!arrest:held].", id=n, date=day) for n, day, who in reports
    )
    assert [(e.date, e.first_reported) for e in table] == [(None, "2019-03-04"), (None, "2021-09-01"), (None, None)]
