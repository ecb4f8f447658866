import pytest

from eventfold import InputError
from eventfold.normalise.datelines import find_datelines
from eventfold.normalise.gazetteer import Gazetteer
from eventfold.normalise.places import PlaceReader


@pytest.fixture
def where(scripted):
    return lambda phrase, text="", after="": PlaceReader(scripted.normaliser.gazetteer, f"{phrase}{after}. {text}")(
        phrase, after
    )


@pytest.mark.parametrize(
    ("phrase", "name", "country"),
    [
        ("Paris", "Paris", "FR"), ("Athens, Georgia", "Athens", "US"), ("London, Ontario", "London", "CA"),
        ("Salina, Kan.", "Salina", "US"), ("GRANITE FALLS, N.C.", "Granite Falls", "US"),
        ("northern Nigeria", "Nigeria", "NG"), ("the U.S.", "United States", "US"), ("Bavaria", "Bavaria", "DE"),
        ("India's Kerala state", "Kerala", "IN"), ("a market in east Mosul", "Mosul", "IQ"),
        ("Singapore", "Singapore", "SG"), ("四川省成都市", "Chengdu", "CN"), ("韓國首爾", "Seoul", "KR"),
        ("多伦多市中心", "Toronto", "CA"),
    ],
)  # fmt: skip
def test_places(where, phrase, name, country):
    place = where(phrase).to_place()
    assert (place.name, place.country) == (name, country)


def test_the_words_after_the_span_and_the_rest_of_the_document_decide(where):
    assert where("Perth", after=", Scotland, on Monday").site.country == "GB"
    assert where("Birmingham", "The governor of Alabama spoke.").site.region == "US.AL"
    assert where("Birmingham").site.country == "GB"


@pytest.mark.parametrize("phrase", ["Springfield", "Washington Street", "the Quillmere plant", "南京路"])
def test_what_is_unclear_keeps_its_name_and_no_more(where, phrase):
    place = where(phrase).to_place()
    assert place.name in phrase
    assert (place.country, place.latitude) == (None, None)


def test_an_unknown_hamlet_keeps_its_name_and_region(where):
    place = where("Quillby, Texas").to_place()
    assert (place.name, place.admin1, place.precision, place.geonames_id) == ("Quillby, Texas", "Texas", "region", None)


def test_containment(where):
    assert where("Peru").contains(where("Cusco"))
    assert where("Texas").contains(where("Dallas"))
    assert not where("Dallas").contains(where("Texas"))
    assert not where("Quillby, Texas").contains(where("Dallas"))


def test_the_users_own_geonames_file(tmp_path):
    path = tmp_path / "US.txt"
    path.write_text(
        "\t".join(
            [
                "99000001",
                "Quillby",
                "Quillby",
                "",
                "31.5",
                "-99.5",
                "P",
                "PPL",
                "US",
                "",
                "TX",
                "",
                "",
                "",
                "40",
                "",
                "",
                "",
                "",
            ]
        )
    )
    place = PlaceReader(Gazetteer(path), "")("Quillby").to_place()
    assert (place.geonames_id, place.admin1, place.latitude) == (99000001, "Texas", 31.5)
    path.write_text("Quillby,31.5,-99.5")
    with pytest.raises(InputError, match="line 1: not a row of a GeoNames dump"):
        Gazetteer(path)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("ACCRA, May 2 (Wire) - A bus", "ACCRA"), ("Title\nSALINA, Kan. — A man", "SALINA, Kan."),
        ("Nairobi (Wire) - The", "Nairobi"), ("某某社成都5月12日电 记者", "成都"), ("NATO said on Monday that", None),
    ],
)  # fmt: skip
def test_datelines(text, place):
    assert [text[slice(*found.place)] for found in find_datelines(text)] == ([place] if place else [])
