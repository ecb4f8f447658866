"""A toy language and a tiny random backbone, on which every method trains in seconds."""

import itertools
import json

import torch
import transformers
from support import annotated
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import eventfold

NAMES, CROPS = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"], ["rye", "oats", "flax"]
FORMS = [
    "[grower:{}] [!harvest:reaped] [crop:{}] .",
    "Today [crop:{1}] was [!harvest:cut] by [grower:{0}] .",
    "{} likes {} .",
]
DATA = [
    annotated(form.format(name, crop), str(n))
    for n, (name, crop, form) in enumerate(itertools.product(NAMES, CROPS, FORMS))
]
HARVEST = [("harvest", {"grower": "Bo", "crop": "flax"})]


def make_backbone(folder, size=16, heads=2):
    """A tiny BERT with random weights."""
    words = ["[UNK]", "[CLS]", "[SEP]", "harvest", "grower", "crop", *sorted({w for d in DATA for w in d.text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words), initializer_range=0.2, hidden_size=size, num_hidden_layers=1, num_attention_heads=heads,
        intermediate_size=32, max_position_embeddings=320,
    )  # fmt: skip
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def write_data(path):
    path.write_text("\n".join(json.dumps(document.to_dict()) for document in DATA))
    return path


def harvests(pack):
    (found,) = eventfold.load(pack).extract(["Today flax was cut by Bo ."])
    return [(m.type, {a.role: found.text[slice(*a.span)] for a in m.args}) for m in found.events]
