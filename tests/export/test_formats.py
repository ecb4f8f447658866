import json

import openpyxl
import pandas
import pytest
from support import annotated, story

from eventfold import InputError, StoreError
from eventfold.files import replacing

MARKUP = '</script><img src=x onerror="alert(1)">'


@pytest.fixture
def table(scripted):
    hostile = scripted.mark(
        "[attacker:=1+1] [!attack:hit] [target:@王\u2028x] and [weapon:-2] in [place:Lima].", id="+id"
    )
    return scripted.run([*story(scripted), hostile])


def test_csv_has_a_column_a_role_and_a_total_beside_counts(table, tmp_path):
    table.export(tmp_path / "x.csv")
    frame = pandas.read_csv(tmp_path / "x.csv")
    assert list(frame.columns[5:11]) == ["date", "place", "admin1", "country", "latitude", "longitude"]
    assert frame.loc[0, ["place", "killed", "killed_total", "documents"]].tolist() == ["Kisumu", "30", 30, "a; b; c"]
    assert frame.loc[3, ["attacker", "target", "weapon", "documents"]].tolist() == ["'=1+1", "'@王 x", "'-2", "'+id"]
    assert frame.loc[3, "latitude"] < 0


def test_xlsx_keeps_text_as_text(table, tmp_path):
    table.export(tmp_path / "x.xlsx")
    book = openpyxl.load_workbook(tmp_path / "x.xlsx")
    cells = {cell.value: cell.data_type for sheet in book for row in sheet for cell in row}
    assert cells["=1+1"] == "s"
    assert "f" not in cells.values()


def test_parquet_equals_to_pandas(table, tmp_path):
    table.export(tmp_path / "x.parquet")
    pandas.testing.assert_frame_equal(pandas.read_parquet(tmp_path / "x.parquet"), table.to_pandas())
    assert table.to_pandas()["killed_total"].sum() == 42


def test_json_lines_has_the_contracts_keys_and_one_line_a_row(table, tmp_path):
    table.export(tmp_path / "x.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "x.jsonl").read_text("utf-8").splitlines()]
    assert rows == table.to_dicts()
    assert list(rows[0])[:11] == [
        "id",
        "type",
        "category",
        "happened",
        "confidence",
        "date",
        "place",
        "arguments",
        "conflicts",
        "mentions",
        "documents",
    ]
    assert set(rows[0]["conflicts"][0]) == {
        "role", "value", "number", "bound", "unit", "entity", "citations", "reason",
    }  # fmt: skip


def test_geojson_puts_longitude_first(table, tmp_path):
    table.export(tmp_path / "x.geojson")
    longitude, latitude = json.loads((tmp_path / "x.geojson").read_bytes())["features"][0]["geometry"]["coordinates"]
    assert (round(longitude), round(latitude)) == (35, 0)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx", ".geojson"])
def test_an_empty_table_exports(table, tmp_path, suffix):
    table[:0].export(tmp_path / f"x{suffix}")
    assert [path.name for path in tmp_path.iterdir()] == [f"x{suffix}"]


def test_an_unknown_ending_lists_the_known(table, tmp_path):
    with pytest.raises(InputError, match=r"\.geojson"):
        table.export(tmp_path / "x.xls")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "x.csv").write_text("old")
    with pytest.raises(StoreError, match="No space left"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("x.csv", "old")]


def test_markup_stays_text_in_a_notebook(scripted):
    document = annotated(f"{MARKUP} [attacker:{MARKUP}] [!attack:hit] it.")
    for html in (document._repr_html_(), scripted.fold([document])._repr_html_()):
        assert "&lt;img" in html
        assert "<img" not in html
