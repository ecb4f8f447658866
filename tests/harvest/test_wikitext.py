"""All wikitext here is invented, except what is read from ../shared."""

import json

import pytest
from support import SHARED, needs_corpora

from eventfold.corpora.common import tar_members
from eventfold.harvest.dump import Page, Site, read_pages
from eventfold.harvest.infoboxes import category_of, infobox, is_one_event
from eventfold.harvest.wikitext import paragraphs, sections

REAL = SHARED / "data/xd/mediawiki"


def prose(source):
    return [paragraph for section in sections(source) for paragraph in paragraphs(section)]


def category(title, text):
    page = Page(Site(), title, text)
    found = (name := infobox(page)) and category_of(name)
    return found if found and is_one_event(page, name) else None


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ("'''Orla''' is a ''town''.<ref name=a/><ref>See [[X]].</ref>{{cn|date=May}}", ["Orla is a town."]),
        ("{{Infobox town\n|a=[[B]].\n}}\nIt is\nold.\n\nIt is&nbsp;wet.\n[[Category:T]]", ["It is old.", "It is wet."]),
        ("[[File:A.jpg|thumb|The [[flood]].]]It fell.\n* An item.\n{|\n| A cell.\n|}\nEnd.", ["It fell.", "End."]),
        ("A.\n== B ==\nC. <!-- D.\n== E ==\nF. --> G.", ["A.", "C. G."]),
        ("It ran {{convert|3|to|5|km|mi}} on {{date|2019|03|04}}.", ["It ran 3 to 5 km on 4 March 2019."]),
        ("Orla ({{IPA-xx|orla}}) is [http://example.org here].{{odd}} Yes.", ["Orla is here. Yes."]),
        ("It cost {{money|5}} in all.\n\nIt is {{broken.", []),
        ("-{zh-cn:奥拉;zh-tw:歐拉}-是{{link-en|小镇|Town}}。{{某}}它很\n老。[[分类:镇]]", ["奥拉是小镇。它很老。"]),
    ],
)
def test_prose(source, texts):
    assert [paragraph.text for paragraph in prose(source)] == texts


def test_links_keep_their_places():
    ((text, links),) = prose("😀  The [[Orla flood|''great''  flood]]s and {{nowrap|[[a&amp;b]]}}\ufdd0 came.")
    assert [(title, text[slice(*span)]) for title, span in links] == [
        ("Orla flood", "great floods"),
        ("a&amp;b", "a&b"),
    ]


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Siege of Orla", "{{Infobox military conflict\n| date = 44 BC}}", "attack"),
        ("Orla Cup final", "{{short|x}}{{infobox_football_match <!-- a -->|date={{Start date|2019|3|4}}}}", "sport"),
        ("Orla treaty", "{{Infobox historical event|Date=1801}}", "unknown"),
        ("奥拉选举", "{{選舉資訊框|日期=2019年3月4日}}", "election"),
        ("第3届奥拉影展", "{{Infobox Film Festival|a=b}}", "general"),
        ("奧拉地震", "{{地震|時間=2019年}}", "disaster"),
        ("2019 Orla derailment", "{{Infobox rail accident|a=b}}", "accident"),
        ("3rd Orla Awards", "{{Infobox film awards|a=b}}", "award"),
        ("Orla 1", "{{Infobox spaceflight|launch_date=1999}}", "other"),
        ("Orla Prize", "{{Infobox award|year=1950}}", None),
        ("Orla Festival", "{{Infobox music festival|dates=July|first_date=1990}}", None),
        ("List of 2019 floods", "{{Infobox flood|date=2019}}", None),
        ("Orla 2000", "{{Infobox video game|date=2000}}", None),
        ("Ivo Brandt", "{{Infobox person|a=b}}{{Infobox civilian attack|date=2019}}", None),
        ("Orla", "Text.\n== War ==\n{{Infobox military conflict|date=2019}}", None),
    ],
)
def test_event_pages(title, text, expected):
    assert category(title, text) == expected


def test_urls():
    assert Site("https://w.example/wiki/Main").url("A b?") == "https://w.example/wiki/A_b%3F"
    assert Site("https://w.example/index.php?title=Main").url("A&b") == "https://w.example/index.php?title=A%26b"
    assert Site().url("A") is None
    assert Site("https://w.example/wiki/Main").licence is None


@needs_corpora
def test_real_pages_get_the_category_of_their_file():
    expected = {name: name for name in ("accident", "award", "disaster", "election", "sport")}
    expected |= {"civil_attack": "attack", "concrete_general": "general", "others": "other"}
    for name, data in tar_members(REAL / "enwiki-event-pages.tar.gz", ".json").items():
        for page in json.loads(data):
            wanted = "unknown" if page["title"].startswith("Wedding") else expected.get(name.split("/")[-1][:-5])
            assert category(page["title"], page["text"] or page["infobox"]) == wanted, page["title"]


@needs_corpora
def test_a_real_chinese_page_without_a_header():
    (page,) = read_pages(REAL / "zhwiki-20150423-id13.xml", "")
    assert prose(page.text)[0].text.startswith("数学（Mathematics）是利用符号语言研究數量、结构")
