import pytest

from eventfold import InputError
from eventfold.normalise.names import alias_table, is_named, name, read_aliases, same


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Ivo K. Brandt", "Ivo Brandt"), ("Mr Brandt", "Ivo Brandt"), ("Quillmere Systems Inc.", "Quillmere"),
        ("Renée Dupré", "RENEE DUPRE"), ("WHO", "World Health Organization"), ("Mohammed Karzan", "Mohamed Karzan"),
        ("Chris Vale", "Christopher Vale"), ("澄岳重工集团有限公司", "澄岳重工"), ("澄嶽重工", "澄岳重工"),
        ("王某", "王立新"),
        ("Judge Ivo King Jr.", "Mr King"),
    ],
)  # fmt: skip
def test_one_entity(a, b):
    assert same(name(a, True), name(b, True))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Ivo Brandt", "Ada Brandt"),
        ("Ivo Brandt", "Ivo Keller"),
        ("Iran", "Iraq"),
        ("Team A", "Team B"),
        ("Ivo King", "Ivo Keller"),
        ("Ivo Judge Jr.", "Ivo Keller"),
        ("Norvik General", "Norvik Motors"),
        ("the Kenyan President", "the Kenyan Prime Minister"),
        ("王立新", "王立明"),
    ],
)
def test_two_entities(a, b):
    assert not same(name(a, True), name(b, True))


@pytest.mark.parametrize(
    ("value", "named"),
    [("Brandt", True), ("Gunmen", False), ("Salina Man", False), ("Iraqis", False), ("王建军", True), ("警方", False)],
)
def test_names_and_descriptions_at_the_start_of_a_sentence(value, named):
    assert is_named(value, capitals_tell=False) is named


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.csv", "name;aliases\nQuillmere;QMS;奎尔米尔\n"),
        ("a.yaml", "Quillmere: [QMS, 奎尔米尔]"),
        ("a.json", '{"Quillmere": ["QMS", "奎尔米尔"]}'),
    ],
)
def test_alias_files(tmp_path, file, content):
    (tmp_path / file).write_text(content, encoding="utf-8")
    assert alias_table(read_aliases(tmp_path / file), file) == dict.fromkeys(
        ["quillmere", "qms", "奎尔米尔"], "Quillmere"
    )


def test_an_alias_of_two_names_is_refused():
    with pytest.raises(InputError, match="alias of both"):
        alias_table({"One": ["X1"], "Two": ["X1"]}, "a.csv")
