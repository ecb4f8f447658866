"""The recipe of the `news` pack: python scripts/train_news.py NEWS_CORPUS START_PACK OUT

It continues from START_PACK on the invented news, with a sample of the corpus's train split against forgetting. Every
tenth invented document is held out, and written beside OUT for `eventfold evaluate`.
"""

import random
import sys
from pathlib import Path

from sheets import read_sheet

from eventfold.corpora.annotated import read_annotated
from eventfold.export.formats import write_json_lines
from eventfold.pack import SCHEMA, Pack
from eventfold.training.trainer import Recipe, train_pack

SHEETS = Path(__file__).parent.parent / "data" / "invented"
#: The share of the corpus's train split that is read again, in each language.
REPLAYED = {"en": 0.3, "zh": 0.6}


def main(corpus: Path, start: str, out: Path) -> None:
    problems: list[str] = []
    invented = [document for sheet in sorted(SHEETS.glob("*.txt")) for document in read_sheet(sheet, problems)]
    if problems:
        sys.exit("\n".join(problems))
    held = out.with_name("invented-held-out.jsonl")
    write_json_lines((annotated.to_dict() for annotated in invented[::10]), held)
    del invented[::10]
    pick = random.Random(0)
    replayed = [
        a for a in read_annotated(corpus / "train.jsonl.gz") if pick.random() < REPLAYED[a.document.get("lang")]
    ]
    train_pack(
        [*invented, *invented, *replayed],
        out,
        dev=read_annotated(corpus / "dev.jsonl.gz"),
        schema_source=(Pack(start).folder / SCHEMA).read_bytes(),
        recipe=Recipe(base=start, epochs=1, rate=2e-4, fit_link=False),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
