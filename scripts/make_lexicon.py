"""Count word statistics for eventfold/lexicon.tsv.gz: python scripts/make_lexicon.py TEXTS.jsonl.gz..."""

import gzip
import json
import math
import sys
from collections import Counter

import regex

from eventfold.lexicon import PATH, terms
from eventfold.text import simplify


def main(paths: list[str]) -> None:
    texts: list[str] = []
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    # Frequencies are by passage, so that long articles and one-line summaries weigh alike.
    passages = [text[n : n + 300] for text in texts for n in range(0, len(text), 300)]
    frequency = Counter(term for passage in passages for term in set(terms(simplify(passage))))
    chinese = sum(bool(regex.search(r"\p{Han}", passage)) for passage in passages)
    inner = Counter(word for text in texts for word in regex.findall(r"(?<=[a-z,] )[A-Za-z][a-z]*\b", text))
    lines = []
    for term in sorted(set(frequency) | {word for word in inner if word.islower()}):
        han = not term.isascii()
        common = inner[term] >= 2 and inner[term] * 3 > inner[term.capitalize()]
        if frequency[term] >= 5 or common:
            weight = math.log((chinese if han else len(passages) - chinese) / max(frequency[term], 5))
            lines.append(f"{term}\t{weight:.1f}\t{common:d}\n")
    PATH.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1:])
