import gzip
import io
import json
import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas
import pytest

from eventfold.read import ReadOptions, Unreadable, distinct, read, read_bytes

CLEAN = [("a", "Café “one”, two", "2021-03-14"), ("b", "世界\nnext", "2021-03-04")]
CSV = 'id,text,date\na,"Café “one”, two",2021-03-14\nb,"世界\nnext",2021-03-04\n'
RECORDS = [dict(zip(("id", "text", "date"), row, strict=True)) for row in CLEAN]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def items(data, name, **options):
    return list(distinct(read_bytes(data.encode() if isinstance(data, str) else data, name, ReadOptions(**options))))


def rows(*arguments, **options):
    return [
        item if isinstance(item, Unreadable) else (item.id, item.text, item.date)
        for item in items(*arguments, **options)
    ]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for n, cells in enumerate(sheets):
        sheet = book.create_sheet(f"S{n}") if n else book.active
        for row in cells:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("x.csv", CSV),
        ("X.CSV", CSV.encode("utf-8-sig")),
        ("x.csv", CSV.encode("utf-16")),
        ("x.csv.gz", gzip.compress(CSV.encode())),
        ("x.csv", "Cuttings, March\n,,\n\n" + CSV.replace("\nb,", "\n,,\n\nb,") + ",,\n"),
        ("x.csv", 'sep=;\r\n ID ;Body;Published At\r\na;Café “one”, two;14/03/2021\r\nb;"世界\nnext";04/03/2021\r\n'),
        ("x.tsv", 'id\tcontent\tdate\na\tCafé “one”, two\t3/14/21 9:30\nb\t"世界\nnext"\t3/4/21 9:30\n'),
        ("x.jsonl", LINES),
        ("x.jsonl", LINES.replace("}\n", "}\r\n\r\n").encode("utf-16")),
        ("x.json", LINES),
        ("x.json", json.dumps(RECORDS, indent=1)),
        ("x.json", json.dumps({"status": "ok", "articles": RECORDS})),
        (
            "x.xlsx",
            workbook(
                [["Cuttings"], [], ["Id", "Text", "Date"], *[[a, b, datetime.fromisoformat(c)] for a, b, c in CLEAN]]
            ),
        ),
        ("x.parquet", pandas.DataFrame(RECORDS).to_parquet()),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_files_as_people_save_them(name, data):
    assert rows(data, name) == CLEAN


@pytest.mark.parametrize(
    ("spelling", "iso"),
    [
        ("March 4, 2021", "2021-03-04"), ("Thu, 04 Mar 2021 23:30:00 -0800", "2021-03-04"), ("4-Mar-21", "2021-03-04"),
        ("04.03.2021", "2021-03-04"), ("2021/3/4", "2021-03-04"), ("2021年3月4日", "2021-03-04"),
        (20210304, "2021-03-04"), (44259, "2021-03-04"), (1614816000000, "2021-03-04"),
        ("2021-03-04T23:30:00-08:00", "2021-03-04"), ("March 2021", "2021-03"), ("2021", "2021"), ("n/a", None),
        (float("nan"), None),
    ],
)  # fmt: skip
def test_date_spellings(spelling, iso):
    assert [document.date for document in read([{"text": "x", "date": spelling}])] == [iso]


@pytest.mark.parametrize(
    ("name", "data", "where", "remedy"),
    [
        ("x.csv", "text,date\na,03/04/2021\nb,05/04/2021\n", "x.csv, line 2 and 1 more", "--date-order"),
        ("x.csv", "text,body\na,b\n", "x.csv, line 2", "--text-field"),
        ("x.csv", "text,text\na,b\n", "x.csv, line 2", "--text-field"),
        ("x.csv", "words,when\na,b\n", "x.csv", "'words', 'when'.*--text-field"),
        ("x.csv", "kind,words\narticle,a\narticle,b\n", "x.csv", "'kind', 'words'.*--text-field"),
        ("x.csv", "id,text\n1,one, two\n", "x.csv, line 2", "in quotes"),
        ("x.csv", 'id,text\n1,"one\n2,two\n', "x.csv", "from line 2"),
        ("x.jsonl", '{"words": "a"}\n{"words": "b"}', "x.jsonl, line 1 and 1 more", "--text-field"),
        ("x.jsonl", "", "x.jsonl", "no records"),
        ("x.json", "[" * 100_000, "x.json, line 1", "nested too deeply"),
        ("x.xlsx", "not a workbook", "x.xlsx", "damaged"),
        ("x.doc", "", "x.doc", "does not read .doc"),
    ],
    ids=range(12),
)
def test_one_message_names_the_place_and_the_remedy(name, data, where, remedy):
    (problem,) = items(data, name)
    assert problem.where == where
    assert re.search(remedy, problem.reason)


def test_options_settle_what_is_ambiguous():
    data = "text,body,key,when\na,b,k,03/04/2021\n"
    assert rows(data, "x.csv", text_field="BODY", id_field="key", date_field="when", date_order="dmy") == [
        ("k", "b", "2021-04-03")
    ]


def test_a_broken_line_costs_only_itself():
    first, problem, last = items('{"text": "a"}\n{"text": \n{"text": "c\u2028d"}\n', "x.jsonl")
    assert (first.id, problem.where, last.id, last.text) == ("x.jsonl#1", "x.jsonl, line 2", "x.jsonl#3", "c\u2028d")


def test_a_bad_date_is_reported_and_the_text_kept():
    problem, document = items('{"text": "a", "date": "soon"}', "x.jsonl")
    assert "'soon' is not a date" in problem.reason
    assert (document.text, document.date) == ("a", None)


def test_one_id_for_two_texts():
    data = "id,text\n1,a\n1,a\n1,b\n"
    document, problem = items(data, "x.csv")
    assert document.text == "a"
    assert "--ignore-ids" in problem.reason
    assert [document.id for document in items(data, "x.csv", ignore_ids=True)] == ["x.csv#1", "x.csv#2", "x.csv#3"]


def test_a_title_goes_before_the_text_once_and_other_fields_pass_through():
    (document,) = read([{"headline": "Top", "body": "Rest", "desk": {"name": "city"}}])
    assert (document.text, document.fields) == ("Top\nRest", {"desk": {"name": "city"}})
    (again,) = read([document.to_dict() | {"events": []}])
    assert again.text == "Top\nRest"


def test_every_sheet_is_read():
    data = workbook([["text"], ["one"]], [["text"], ["two"]])
    assert rows(data, "x.xlsx") == [("x.xlsx#1", "one", None), ("x.xlsx/S1#1", "two", None)]


def test_a_cover_sheet_is_no_document_but_prose_is_never_passed_over():
    assert rows(workbook([["Exported in March"]], [["text"], ["one"]]), "x.xlsx") == [("x.xlsx#1", "one", None)]
    _, problem = items(workbook([["text"], ["one"]], [["words"], ["long " * 50]]), "x.xlsx")
    assert problem.where == "x.xlsx/S1"


@pytest.mark.parametrize(
    ("piped", "texts"),
    [
        ("id;text\n1;a\n2;b\n", ["a", "b"]),
        ('["a", "b"]', ["a", "b"]),
        ("Summary\na\n", ["Summary\na\n"]),
        ("[Wire] a", ["[Wire] a"]),
    ],
)
def test_standard_input(monkeypatch, piped, texts):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert [document.text for document in read([Path("-")])] == texts


def test_an_unquoted_tsv_may_open_a_cell_with_a_quotation():
    assert rows('id\ttext\n1\t"Run," she said.\n', "x.tsv") == [("1", '"Run," she said.', None)]


def test_python_records_find_their_date_order_further_on():
    frame = pandas.DataFrame({"text": ["a", "b"], "date": ["03/04/2021", "25/04/2021"]})
    assert [document.date for document in read(frame)] == ["2021-04-03", "2021-04-25"]


def test_half_a_surrogate_pair_keeps_its_place():
    assert rows('{"text": "a\\ud83db"}', "x.jsonl") == [("x.jsonl#1", "a\ufffdb", None)]
