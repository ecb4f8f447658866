import pytest

from eventfold import ModelError
from eventfold.pack import BUILT_IN, Pack
from eventfold.schema import _hierarchy, parse_schema

YAML = b"""
types:
  bout:
    category: Sport
    roles:
      winner: {synonyms: [victor]}
      referee:
      spectator:
      purse: {kind: MONEY, level: "5"}
"""


def test_levels_come_from_the_category_unless_given():
    roles = parse_schema(YAML, "x").types["bout"].roles
    assert {name: role.level for name, role in roles.items()} == {"winner": 1, "referee": 2, "spectator": 4, "purse": 5}


def test_all_nine_categories_have_five_levels():
    assert [set(levels.values()) for levels in _hierarchy().values()] == [{1, 2, 3, 4, 5}] * 9


def test_synonyms_map_and_unknown_roles_stay():
    schema = parse_schema(YAML, "x")
    assert [schema.role_name("bout", name) for name in ("Victors", "winner", "Coach")] == ["winner", "winner", "Coach"]
    assert schema.role("bout", "Coach").level == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_schema_as_windows_saves_it(encoding):
    assert list(parse_schema(YAML.decode().replace("\n", "\r\n").encode(encoding), "x").types) == ["bout"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"types: {a: {roles: {r: {kind: colour}}}}", "colour"),
        (b"types: {a: {roles: [r], confused_with: [b]}}", "'b', which is no type"),
        (b"format: 2\ntypes: {}", "Upgrade eventfold"),
        (b"types: [", "not a valid schema"),
        (b"types: !!python/object/apply:os.getcwd []", "not a valid schema"),
    ],
)
def test_a_bad_schema_is_named(source, message):
    with pytest.raises(ModelError, match=f"mine.yaml.*{message}"):
        parse_schema(source, "mine.yaml")


def test_the_built_in_packs_share_one_schema_of_44_types():
    assert (BUILT_IN / "news/schema.yaml").read_bytes() == (BUILT_IN / "news-small/schema.yaml").read_bytes()
    assert len(Pack("news").schema.types) == 44
