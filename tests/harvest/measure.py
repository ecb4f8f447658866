"""Makes the dumps and the figures of docs/harvest.md. It is a script, and no test imports it.

python tests/harvest/measure.py dumps FOLDER     dumps made from the wikitext and the paragraphs in ../shared
python tests/harvest/measure.py passes DUMP      CPU time and peak memory of the two passes
python tests/harvest/measure.py years FILE       merged dates against the years in the titles of a harvest
"""

import bz2
import gzip
import json
import re
import resource
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

DATA = Path(__file__).parents[3] / "shared" / "data" / "xd"
INFOBOXES = {
    "ATTACK": "military conflict", "SPORT": "football match", "ELECTION": "election", "GENERAL": "news event",
    "DISASTER": "earthquake", "ACCIDENT": "rail accident", "AWARD": "film awards", "OTHERS": "solar eclipse",
    "EVENT": "event",
}  # fmt: skip


def page(title, text):
    return f"<page><title>{escape(title)}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>\n"


def cles_pages():
    """Every second dev collection whose title has a year, with its links put back and a made-up event page."""
    chains = defaultdict(list)
    for item in json.loads(gzip.decompress((DATA / "cles/dev_event_validated_checked_process.json.gz").read_bytes())):
        chains[item["coref_link"]].append(item)
    for title in [title for title in sorted(chains) if re.match(r"\d{4}年", title)][::2]:
        yield page(title, "{{Infobox " + INFOBOXES[chains[title][0]["mention_Type"].split("_")[0]] + "|a=b}}")
        for item in chains[title]:
            words = item["tokens_str"]
            yield page(item["doc_id"], item["text"].replace(words, f"[[{title}|{words}]]", 1))


def dumps(folder):
    from eventfold.corpora.common import tar_members

    whole = bz2.decompress((DATA / "mediawiki/enwiki-pages-articles1-shortened.xml.bz2").read_bytes()).decode()
    head, tail = whole[: whole.index("  <page>")], "</mediawiki>"
    files = tar_members(DATA / "mediawiki/enwiki-event-pages.tar.gz", ".json")
    records = (record for name in sorted(files) for record in json.loads(files[name]))
    body = whole[len(head) : whole.rindex(tail)] + "".join(page(r["title"], r["text"] or r["infobox"]) for r in records)
    folder.mkdir(parents=True, exist_ok=True)
    packed = [bz2.compress(part.encode()) for part in (head, body, tail)]
    (folder / "en.xml.bz2").write_bytes(b"".join(packed))
    (folder / "en.xml").write_text(head + body + tail, "utf-8")
    (folder / "zh.xml").write_text(head.replace("en.wiki", "zh.wiki") + "".join(cles_pages()) + tail, "utf-8")
    with (folder / "en20.xml").open("w", encoding="utf-8") as large:
        large.write(head)
        for n in range(20):  # Each copy has its own titles and links.
            large.write(re.sub(r'(<title>|<redirect title="|\[\[(?!File:|Image:|Category:))', rf"\g<1>{n} ", body))
        large.write(tail)
    for name, count in (("redirects.xml", 20_000), ("redirects20.xml", 400_000)):
        pages = (page(f"Page {n}", f"#REDIRECT [[Other {n}]]") for n in range(count))
        (folder / name).write_text(head + "".join(pages) + tail, "utf-8")


def passes(dump):
    from eventfold.harvest import gather
    from eventfold.harvest.scratch import scratch_file

    with tempfile.TemporaryDirectory() as folder, scratch_file(Path(folder, "scratch"), "") as scratch:
        for step in (gather.find_events, gather.find_paragraphs):
            started = time.process_time()
            step(scratch, [dump])
            print(f"{step.__name__}: {time.process_time() - started:.2f} s")
        print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB", dict(scratch.counts))


def years(path):
    events = [json.loads(line) for line in path.with_suffix(".events.jsonl").read_text("utf-8").splitlines()]
    dated = [event for event in events if event["date"]]
    right = sum(event["date"][:4] in event["collection"] for event in dated)
    print(f"{len(events)} merged events, {len(dated)} dated, {right} in their title's year")


if __name__ == "__main__":
    {"dumps": dumps, "passes": passes, "years": years}[sys.argv[1]](Path(sys.argv[2]))
