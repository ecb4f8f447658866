"""Fuzz one of our parsers with atheris: python scripts/fuzz.py TARGET -max_total_time=180

A parser may refuse its input with an EventfoldError. Anything else that it raises is a fault.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["eventfold"]):
    from eventfold import EventfoldError
    from eventfold.corpora import common, domains, ecb, labelled, standoff, words
    from eventfold.normalise import dates, names, quantities
    from eventfold.read import ReadOptions, fields, published, tables
    from eventfold.schema import parse_schema

# Regular expressions hide their branches from the fuzzer, so inputs are put together from words that they look for.
TIME = (
    "0 1 2 3 9 12 29 30 31 99 2020 1999 0000 9999 - / . : , – st th s pm GMT Jan February May Dec Monday Sun last "
    "next this that past "
    "the a an half two hundred day days week weekend month year years ago later to and of yesterday Christmas_Day "
    "年 月 日 号 至 前 后 "
    "个 天 周 上 下 去 同 次 昨 民国 十 二 〇 百 两 年代 周末 ０ ² ٣ T Z + _ _ _"
)
AMOUNT = (
    "0 1 5 12 000 1e9 . , - – + $ £ € US m bn k one twenty hundred million dozen a half and to or between at_least "
    "no more than "
    "year old people dozens Inc. Mr ( ) 一 两 十 百 千 万 亿 点 零 〇 伍 仟 多 余 人 名 元 至 约 岁 级 某 ５ ² ٣ _ _ _"
)
SCHEMA = (
    "types: roles: kind: level: category: synonyms: confused_with: format: a b time count 1 9 null true { } [ ] , "
    "&x *x <<: ? ! 2020-13-45 \\n _ _"
)
TABLE = 'text date id title a 1 03/04/2021 , ; \\t | " \\n \\r { } [ ] : "text" "date" null 1e999 \\ud800 _'
BRAT = "T1 T2 E1 E2 A1 \\t \\n _ _ hire hire:T1 who:T2 why:E2 Negation 0 3 9 99 ; : -1"
KEYS = [
    "text", "id", "events", "type", "trigger", "args", "role", "span", "cluster", "data", "annotations", "result",
    "value", "labels", "start", "end", "from_id", "to_id", "entities", "relations", "label", "start_offset",
    "end_offset", "relation", "words", "doc_key", "sentences", "evt_triggers", "gold_evt_links", "content",
    "cyberevent", "hopper", "nugget", "context",
]  # fmt: skip
SCRATCH = Path(tempfile.mkdtemp()) / "data.jsonl"


def phrase(data: bytes, vocabulary: str) -> str:
    pieces = [
        w.replace("_", " ").replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r")
        for w in vocabulary.split(" ")
    ]
    return "".join(pieces[byte % len(pieces)] + " " * (byte >= 160) for byte in data[:60])


def json_value(source: atheris.FuzzedDataProvider, depth: int = 0) -> object:
    kind, size = source.ConsumeIntInRange(0, 6 if depth < 5 else 3), source.ConsumeIntInRange(0, 5)
    if kind >= 5 or depth == 0:
        return {source.PickValueInList(KEYS): json_value(source, depth + 1) for _ in range(size)}
    if kind == 4:
        return [json_value(source, depth + 1) for _ in range(size)]
    return [
        source.PickValueInList(KEYS),
        size - 1,
        [size - 1, 3],
        source.PickValueInList([None, True, 1.5, "a b c d", []]),
    ][kind]


def fuzz_dates(data: bytes) -> None:
    text = phrase(data, TIME)
    for day in ("2020-02-29", "0001-01-01", "9999-12-31", "2021-03"):
        when = dates.resolve(text, dates.from_iso(day), dates.from_iso(day), future=len(data) % 2 == 0)
        assert when is None or (when.start <= when.end and dates.from_iso(str(when)).contains(when)), text
    published.printed_date(text)
    if day := published.parse_published(text):
        dates.from_iso(day)


def fuzz_numbers(data: bytes) -> None:
    text = phrase(data, AMOUNT)
    for read in (quantities.count, quantities.money, quantities.measure):
        number = read(text, text[:9]).number
        assert number is None or 0 <= number < float("inf"), text
    names.same(names.name(text, names.is_named(text, True)), names.name(text[:9], True))


def fuzz_schema(data: bytes) -> None:
    parse_schema(
        b"types: {a: {roles: " * (len(data) % 2) + phrase(data, SCHEMA).encode() + b"}}" * (len(data) % 2), "x"
    )


def fuzz_tables(data: bytes) -> None:
    text, options = phrase(data, TABLE), ReadOptions()
    list(fields.documents(list(tables.json_records(text, "x", options, lines=len(data) % 2 == 0)), options))
    list(fields.documents(list(tables.separated(text, "x", options)), options))


def fuzz_corpora(data: bytes) -> None:
    standoff.parse_standoff("x", "Ardena hired Ada.", phrase(data, BRAT), [])
    value = json_value(atheris.FuzzedDataProvider(data))
    parsers = (words.parse_wikievents, words.parse_rams, words.parse_dygie, domains.parse_phee)
    for parse in (
        *parsers,
        lambda item: domains.parse_casie("x", item),
        lambda _: ecb.parse_article("1_1ecb", data, {"0"}),
    ):
        with contextlib.suppress(EventfoldError), common.reading(SCRATCH, "a corpus"):
            parse(value)
    SCRATCH.write_text(json.dumps({"text": "Ardena hired Ada."} | value))
    labelled.read_labelled(SCRATCH)


def main() -> None:
    target = globals()[f"fuzz_{sys.argv.pop(1)}"]

    def run(data: bytes) -> None:
        with contextlib.suppress(EventfoldError):
            target(data)

    atheris.Setup([*sys.argv, "-max_len=200", "-len_control=0", "-timeout=10"], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
