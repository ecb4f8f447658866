"""The wiki here is invented."""

import bz2
import gzip
import json
import subprocess
import sys
import tracemalloc
from collections import deque
from xml.sax.saxutils import escape

import pytest
from support import command

from eventfold import InputError, StoreError
from eventfold.corpora.labelled import read_labelled
from eventfold.harvest import gather, harvester
from eventfold.harvest.dump import read_pages
from eventfold.harvest.harvester import harvest
from eventfold.harvest.scratch import scratch_file

HEAD = "<mediawiki><siteinfo><base>https://en.wikipedia.org/wiki/Main_Page</base></siteinfo>"
QUAKE = "2019 Orla earthquake"
BOX = "{{Infobox earthquake|date=4 March 2019}}"


def page(title, *texts, namespace=0):
    revisions = "".join(f"<revision><id>7</id><text>{escape(text)}</text></revision>" for text in texts)
    return f"<page><title>{title}</title><ns>{namespace}</ns><id>1</id>{revisions}</page>"


def xml(*pages):
    return f"{HEAD}{''.join(pages)}</mediawiki>".encode()


def linking(pipeline, source, words, target=QUAKE):
    """The wikitext of a scripted paragraph, with a link on `words`."""
    return pipeline.mark(source)["text"].replace(words, f"[[{target}|{words}]]", 1)


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def wiki(scripted):
    full = "An [!disaster:earthquake] hit [place:Graz] on [time:4 March 2019], killing [killed:12 people]."
    other = "[suspect:Ivo Brandt] was [!arrest:arrested]. |The [!disaster:quake] hurt [injured:40 people]."
    aside = "[suspect:Li] was [!arrest:held]. She wrote on the quake."
    return [
        page("Graz", "An old revision.", linking(scripted, full, "earthquake")),
        page("Ivo Brandt", linking(scripted, other, "quake", "great_quake#Toll")),
        page("Li", linking(scripted, aside, "quake")),
        page("Song", f"It is about the [[{QUAKE}]].\n\nIt is from [[{QUAKE}|2019]].\n* The [[{QUAKE}]]."),
        page("Talk:Graz", f"See the [[{QUAKE}]].", namespace=1),
        page("Great quake", "#REDIRECT [[Orla quake]]"),
        page("Orla quake", f"#redirect [[{QUAKE}]]"),
        page("Loop", "#REDIRECT [[Pool]]"),
        page("Pool", "#REDIRECT [[Loop]]"),
        page(QUAKE, f"{BOX}It is the [[Orla quake]]."),
    ]


@pytest.fixture
def run(tmp_path, scripted):
    def run(data, **options):
        (tmp_path / "dump").write_bytes(data)
        return harvest([tmp_path / "dump"], tmp_path / "out.jsonl", scripted, **options)

    return run


def test_a_collection_with_its_credit_and_its_merged_event(run, wiki, tmp_path):
    found = run(xml(*wiki))
    first, second = lines(found.documents)
    assert (first["title"], second["url"]) == ("Graz", "https://en.wikipedia.org/wiki/Ivo_Brandt")
    assert (first["collection"], first["category"], first["licence"]) == (QUAKE, "disaster", "CC BY-SA")
    assert first["split"] == second["split"]
    assert second["text"][slice(*second["anchor"])] == "quake"
    assert [mention["cluster"] for mention in second["events"]] == [f"{QUAKE}#1", QUAKE]
    (event,) = lines(found.events)
    assert (event["collection"], event["date"], len(event["documents"])) == (QUAKE, "2019-03-04", 2)
    assert {a["role"]: a["number"] for a in event["arguments"] if a["number"]} == {"killed": 12, "injured": 40}
    assert [found.counts[name] for name in ("linking paragraphs", "without an event", "unrelated")] == [4, 1, 1]
    totals = {row[0]: row[-1] for table in found.statistics.tables()[:4] for row in table}
    assert [totals[name] for name in ("documents", "triggers", "cross-document", "2")] == ["2", "3", "100.0%", "1"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dump", "out.events.jsonl", "out.jsonl"]


def test_train_and_run_take_the_output(run, wiki, scripted):
    path = run(xml(*wiki)).documents
    assert [annotated.to_dict() for annotated in read_labelled(path, scripted.schema)] == lines(path)
    assert [event.collection for event in scripted.run([path], collection="collection")] == [QUAKE]


def test_packing_order_and_parts_change_nothing(run, wiki, scripted, tmp_path):
    data = xml(*wiki)
    expected = lines(run(data).documents)
    streams = bz2.compress(data[:300]) + bz2.compress(data[300:])
    for other in (bz2.compress(data), streams, gzip.compress(data), xml(*reversed(wiki))):
        assert lines(run(other).documents) == expected
    (tmp_path / "a").write_bytes(xml(*wiki[:3]))
    (tmp_path / "b").write_bytes(xml(*wiki[3:]))
    assert lines(harvest([tmp_path / "a", tmp_path / "b"], tmp_path / "new/c.jsonl", scripted).documents) == expected


def test_chinese_links_match_in_either_script(run, scripted):
    text = linking(scripted, "[time:2019年3月4日]發生[!disaster:地震]。", "地震", "奧拉大震")
    pages = page("甲", text), page("奥拉大震", "#重定向 [[奧拉地震]]"), page("奥拉地震", "{{地震信息框|日期=2019年}}")
    (document,) = lines(run("".join(pages).encode()).documents)
    assert (document["collection"], document["text"]) == ("奥拉地震", "2019年3月4日發生地震。")
    assert "url" not in document


def test_the_ten_richest_are_kept(run, scripted):
    poor = [f"A [!disaster:quake] hit [place:Graz] in week {n}." for n in range(30)]
    rich = "A [!disaster:quake] hit [place:Graz] in [time:2019], killing [killed:12]."
    pages = [page(f"P{n}", linking(scripted, source, "quake")) for n, source in enumerate([*poor, rich])]
    documents = lines(run(xml(page(QUAKE, BOX), *pages)).documents)
    assert (len(documents), documents[0]["title"], len(scripted.read)) == (10, "P30", 20)


def test_a_text_is_in_one_split(run, scripted):
    titles = {gather.split_of(title := f"Quake {year}"): title for year in range(1900, 2000)}
    scripted.mark("A [!disaster:quake] hit [place:Graz], a b c.")
    links = " ".join(f"[[{title}|{word}]]" for title, word in zip(titles.values(), "abc", strict=True))
    found = run(xml(page("Graz", f"A quake hit Graz, {links}."), *(page(title, BOX) for title in titles.values())))
    assert [document["split"] for document in lines(found.documents)] == ["test"]


@pytest.mark.parametrize("pack", [bytes, bz2.compress])
def test_a_cut_off_dump_gives_what_it_has_and_replaces_nothing(run, wiki, pack):
    whole = run(xml(*wiki))
    before = whole.documents.read_bytes()
    start = (HEAD + "".join(wiki[1:]) + page("Filler", "x" * 50_000)).encode()
    found = run(pack(start) + pack(wiki[0].encode())[:60])
    assert "cut off or damaged after the page" in "".join(found.problems)
    assert (found.documents.name, len(lines(found.documents))) == ("out.incomplete.jsonl", 1)
    assert whole.documents.read_bytes() == before


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a MediaWiki XML dump"),
        (b"<html></html>", "not a MediaWiki XML dump"),
        (bz2.compress(xml())[:30], "cut off or damaged at its start"),
        (b"<mediawiki><page><title>\xff", "cut off or damaged before its first article"),
        (xml("<page><ns>x</ns></page>"), "cut off or damaged"),
        (xml(), "no article could be read"),
        (xml(page("A", "{{Infobox person|a=b}}")), "1 have an infobox, and none has an event's"),
        (xml(page("A", "{{Infobox flood|a=b}}")), "a list, a series or undated"),
        (xml(page(QUAKE, BOX)), "no paragraph of another article links to one"),
        (xml(page(QUAKE, BOX), page("A", f"See the [[{QUAKE}]].")), "the model found no event"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_dump_that_gives_nothing_says_why(run, tmp_path, data, message):
    (tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(InputError, match=message):
        run(data)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_an_interrupted_harvest_carries_on(wiki, scripted, tmp_path, monkeypatch):
    flood = linking(scripted, "A [!disaster:flood] hit [place:Cebu].", "flood", "Flood of 2020")
    dump, out = tmp_path / "dump", tmp_path / "out.jsonl"
    dump.write_bytes(xml(*wiki, page("Flood of 2020", BOX), page("Cebu", flood)))
    expected, collect = harvest([dump], tmp_path / "whole.jsonl", scripted), harvester.collect

    def stop_at_the_flood(labelled, *rest):
        if labelled[0].document.title == "Cebu":
            raise KeyboardInterrupt
        return collect(labelled, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(harvester, "collect", stop_at_the_flood)
        harvest([dump], out, scripted)
    scripted.read.clear()
    assert harvest([dump], out, scripted).counts == expected.counts
    assert (lines(out), len(scripted.read)) == (lines(expected.documents), 1)


def test_an_output_that_cannot_be_used(run, wiki, scripted, tmp_path):
    with scratch_file(tmp_path / ".out.jsonl.harvest", "other"), pytest.raises(StoreError, match="another harvest"):
        run(xml(*wiki))
    for out in (tmp_path, tmp_path / "dump"):
        with pytest.raises(InputError, match="Name a file"):
            harvest([tmp_path / "dump"], out, scripted)


def test_reading_keeps_nothing_of_past_pages(tmp_path):
    peaks = []
    for count in (500, 5000):
        (tmp_path / "dump").write_bytes(xml(page("A", "B") * count))
        tracemalloc.start()
        deque(read_pages(tmp_path / "dump", ""), maxlen=0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 100_000


def test_the_default_path_imports_no_harvester():
    code = "import sys, eventfold.cli, eventfold.workspace; print([m for m in sys.modules if m.startswith(NAMES)])"
    names = "NAMES = 'mwxml', 'mwparser', 'eventfold.harvest'; "
    assert subprocess.run([sys.executable, "-c", names + code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.model
def test_the_command_on_a_cut_off_dump(tmp_path):
    text = f"On 4 March 2019 an [[{QUAKE}|earthquake]] struck Graz, killing 12 people."
    (tmp_path / "dump.xml").write_bytes(xml(page(QUAKE, BOX), page("Graz", text), page("Last", "Text."))[:-30])
    done = command("harvest", tmp_path / "dump.xml", "-o", tmp_path / "out.jsonl", "--workers", 1)
    assert (done.returncode, "after the page 'Graz'" in done.err, "commonest triggers" in done.out) == (1, True, True)
    assert lines(tmp_path / "out.events.jsonl")[0]["date"] == "2019-03-04"
