"""Fine-tune a causal language model with LoRA to give a collection's merged event (CLES, section 5.4)."""

from __future__ import annotations

import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError, ModelError, StoreError
from ..llm.baselines import Collection, gold_collections
from ..llm.prompts import theme_question
from ..model.adapter import add_adapters, merge_adapters
from ..model.hardware import choose_hardware
from ..progress import say
from ..records import AnnotatedDocument
from ..schema import Schema
from ..text import digest
from .job import Recipe
from .loop import fit

_BACKBONE = "HuggingFaceTB/SmolLM2-135M-Instruct"
_RANK, _RATE, _EPOCHS = 16, 5e-4, 3


class Example(NamedTuple):
    ids: Tensor
    #: How many of the ids, at the end, are the answer.
    answer: int


def _load(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load {name} as a causal language model: {str(error).splitlines()[0]}") from error
    if not tokenizer.chat_template:
        raise ModelError(f"{name} has no chat template. Give an instruction-tuned model, such as {_BACKBONE}.")
    return tokenizer, model.requires_grad_(False)


def _examples(collections: Sequence[Collection], schema: Schema, tokenizer: Any, limit: int) -> list[Example]:
    found = []
    for texts, theme in collections:
        prompt = tokenizer.apply_chat_template(
            theme_question(schema, texts).messages, add_generation_prompt=True, tokenize=False
        )
        parts = prompt, msgspec.json.encode(theme).decode() + tokenizer.eos_token
        asked, answer = (tokenizer.encode(part, add_special_tokens=False) for part in parts)
        found.append(Example(torch.tensor(asked + answer), len(answer)))
    if long := sum(len(example.ids) > limit for example in found):
        say(f"Leaving out {long:,} collections longer than the model's {limit:,} tokens.")
    return [example for example in found if len(example.ids) <= limit]


def _answer_logits(model: nn.Module, example: Example) -> tuple[Tensor, Tensor]:
    ids = example.ids.to(next(model.parameters()).device)
    return model(ids[None, :-1], logits_to_keep=example.answer, use_cache=False).logits[0].float(), ids[
        -example.answer :
    ]


def tune(
    train: Sequence[AnnotatedDocument],
    out: Path,
    dev: Sequence[AnnotatedDocument] | None,
    schema: Schema,
    recipe: Recipe,
) -> None:
    """Write a `transformers` model, with the update merged into its weights, for any server to load."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists. Name a new folder.")
    field, hardware = recipe.options.get("collection", "story"), choose_hardware(recipe.device)
    collections = gold_collections(train, field)
    held = gold_collections(dev, field) if dev else collections[::8] if len(collections) >= 24 else []
    tokenizer, model = _load(recipe.backbone or _BACKBONE, hardware.dtype)
    data, held_out = (
        _examples(side, schema, tokenizer, model.config.max_position_embeddings)
        for side in ([c for c in collections if c not in held], held)
    )
    if not data:
        raise InputError("no collection fits the model. Give a --backbone with a longer context.")
    torch.manual_seed(recipe.seed)
    add_adapters(model.get_decoder(), _RANK, hardware)
    model.to(hardware.device).eval()

    @torch.no_grad()
    def score() -> float:
        with hardware.autocast():
            right = [logits.argmax(-1) == true for logits, true in (_answer_logits(model, e) for e in held_out)]
        return float(torch.cat(right).float().mean())

    if held_out:
        say(f"Before training: dev score {100 * score():.1f}, the share of the answers' tokens that it predicts")
    say(f"Training on {len(data):,} collections of {sum(len(example.ids) for example in data):,} tokens")
    pick, work = random.Random(recipe.seed), out.resolve().with_name(f".{out.resolve().name}.training")
    try:
        work.mkdir(parents=True, exist_ok=True)
        fit(
            model, [pick.sample(data, len(data)) for _ in range(recipe.epochs or _EPOCHS)],
            lambda example: functional.cross_entropy(*_answer_logits(model, example)), score if held_out else None,
            hardware=hardware, rate=recipe.rate or _RATE, checkpoint=work / digest(collections, held, recipe),
        )  # fmt: skip
        merge_adapters(model)
        for part in (model, tokenizer):
            part.save_pretrained(work / "model")
        (work / "model").replace(out)
        shutil.rmtree(work)
    except OSError as error:
        raise StoreError(f"cannot write the model {out}: {error.strerror}. Fix that and run it again.") from error
