"""Make the built-in packs from trained weights: python scripts/make_packs.py WEIGHTS_FOLDER TRAIN.jsonl.gz

WEIGHTS_FOLDER holds news.safetensors and news-small.safetensors. Run `eventfold fit-link` on each pack afterwards.
"""

import gzip
import json
import random
import shutil
import sys
from pathlib import Path

from eventfold.model.packing import finish_pack
from eventfold.pack import BUILT_IN, SCHEMA, WEIGHTS, HubModel, Manifest, Windows
from eventfold.schema import parse_schema

XLM_R = HubModel("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")
MINI_LM = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)


def main(weights: Path, train: Path) -> None:
    with gzip.open(train, "rt", encoding="utf-8") as lines:
        texts = random.Random(0).sample([json.loads(line)["text"] for line in lines], 64)
    schema = (BUILT_IN / "news" / SCHEMA).read_bytes()
    types = list(parse_schema(schema, SCHEMA).types)
    # Narrow margins save the small pack a sixth of its time on long articles, and cost it nothing on dev.
    for name, backbone, windows in (("news", XLM_R, Windows()), ("news-small", MINI_LM, Windows(312, 192, 16))):
        folder = BUILT_IN / name
        (folder / SCHEMA).write_bytes(schema)
        shutil.copyfile(weights / f"{name}.safetensors", folder / WEIGHTS)
        manifest = Manifest(name=name, backbone=backbone, tokenizer=XLM_R, types=types, windows=windows)
        finish_pack(folder, manifest, texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
