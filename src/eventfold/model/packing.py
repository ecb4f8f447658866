"""Between a pack's files and the torch module."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..errors import ModelError
from ..extract.build import merge_adapter
from ..extract.hub import fetch
from ..extract.queries import Queries, Trigger
from ..extract.windows import Tokenizer, cut
from ..pack import GRAPHS, RANGES, SCHEMA, WEIGHTS, HubModel, Manifest, write_manifest
from ..schema import Schema, parse_schema
from .linker import Linker

OPSET = 20
#: The architectures whose layers the linker knows how to run.
BERT_STYLE = ("bert", "roberta", "xlm-roberta", "camembert")


def load_backbone(model: HubModel) -> Any:
    fetch(model, "config.json")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    backbone = transformers.AutoModel.from_pretrained(fetch(model, "model.safetensors").parent, dtype=torch.float32)
    if backbone.config.model_type not in BERT_STYLE:
        kinds = ", ".join(BERT_STYLE)
        raise ModelError(
            f"{model.name} is a {backbone.config.model_type} model. Give a backbone of one of these kinds: {kinds}."
        )
    return backbone


def load_weights(module: nn.Module, folder: Path) -> None:
    """Give a module the trained weights of the pack in `folder`."""
    weights = load_file(folder / WEIGHTS)
    wanted = {name: parameter.shape for name, parameter in module.named_parameters() if parameter.requires_grad}
    if wanted != {name: weight.shape for name, weight in weights.items()}:
        raise ModelError(f"the weights in {folder} do not fit its schema and settings. Restore those, or train again.")
    module.load_state_dict(weights, strict=False)


def load_linker(manifest: Manifest, weights: Path) -> Linker:
    """The module with the backbone's weights, the adapter added to them, and the heads."""
    ours = {name: tensor.float().numpy() for name, tensor in load_file(weights).items()}
    linker = Linker(load_backbone(manifest.backbone), len(manifest.types), attention="fold.weight" in ours)
    state = {name: tensor.numpy() for name, tensor in linker.state_dict().items()}
    merged = {name: merge_adapter(name, state.__getitem__, ours, manifest.lora_scale) for name in state}
    linker.load_state_dict({name: torch.from_numpy(array) for name, array in merged.items()})
    return linker.eval()


class _TextGraph(nn.Module):
    def __init__(self, linker: Linker) -> None:
        super().__init__()
        self.linker = linker

    def forward(self, words: Tensor, padding: Tensor) -> tuple[Tensor, ...]:
        read = self.linker.read_text(words, padding)
        return (read.states, read.triggers, read.links, *read.memory)


class _QueryGraph(_TextGraph):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        queries, kinds, positions, owners, slots, windows, states, padding, *memory = inputs
        return tuple(
            self.linker.read_queries(queries, kinds, positions, owners, slots, windows, states, padding, memory)
        )


def _export(module: _TextGraph, inputs: dict[str, Tensor], axes: object, outputs: list[str], path: Path) -> None:
    """Write a graph in which every parameter is an input that bears the parameter's name."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=axes,  # type: ignore[arg-type]
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    for name, _ in module.named_parameters():
        if (value := graph.initializers.pop(name, None)) is not None and value.uses():
            value.const_value, value.name = None, name.removeprefix("linker.")
            graph.inputs.append(value)
    program.optimize()
    model = program.model_proto
    # The exporter notes stack traces, with their file paths, on every node.
    parts: list[Any] = [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output]
    for part in [*parts, *model.graph.initializer]:
        del part.metadata_props[:]
    del model.graph.value_info[:]
    onnx.save(model, path)


def _measure_ranges(
    linker: Linker, tokenizer: Tokenizer, queries: Queries, manifest: Manifest, texts: Iterable[str]
) -> dict[str, Tensor]:
    """The largest input that each channel of each encoder matrix sees, which smoothing for int8 needs."""
    ranges: dict[str, Tensor] = {}
    names = {module: f"encoder.{name}.weight" for name, module in linker.encoder.named_modules()}

    def note(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        largest = inputs[0].abs().amax(0)
        ranges[names[module]] = torch.maximum(largest, ranges.get(names[module], largest))

    hooks = [module.register_forward_pre_hook(note) for module in names if isinstance(module, nn.Linear)]
    for text in texts:
        tokens = tokenizer(text)
        for window in cut(tokens, manifest.windows):
            ids = tokenizer.framed(tokens, window)
            padding = torch.zeros(1, len(ids))
            read = linker.read_text(linker.embeddings.word_embeddings(torch.from_numpy(ids))[None], padding)
            classes = read.triggers[0, :, 0].argmax(-1).tolist()
            if triggers := [Trigger(n, n, manifest.types[c - 1]) for n, c in enumerate(classes) if c]:
                inputs = {name: torch.from_numpy(array) for name, array in queries(ids, triggers).items()}
                linker.read_queries(**inputs, states=read.states, padding=padding, memory=read.memory)
    for hook in hooks:
        hook.remove()
    return ranges


def _export_graphs(linker: Linker, queries: Queries, schema: Schema, folder: Path) -> None:
    free = torch.export.Dim.DYNAMIC
    memory = [f"memory.{n}" for n in range(2 * len(linker.encoder.layer))]
    ids = torch.ones(40, dtype=torch.long)
    words, padding = linker.embeddings.word_embeddings(ids).expand(2, -1, -1).contiguous(), torch.zeros(2, len(ids))
    text = {"words": words, "padding": padding}
    _export(
        _TextGraph(linker), text, [{0: free, 1: free}] * 2, ["states", "triggers", "links", *memory], folder / GRAPHS[0]
    )

    read = linker.read_text(words[:1], padding[:1])
    widest = max(schema.types, key=lambda name: len(schema.types[name].roles))
    laid_out = queries(ids.numpy(), [Trigger(n, n, widest) for n in (3, 7, 9)])
    inputs = {name: torch.from_numpy(array) for name, array in laid_out.items()}
    inputs["slots"] = inputs["slots"][:, [0, 1, 2, 2, 2]]
    inputs |= {"states": read.states, "padding": padding[:1]}
    inputs |= {name: tensor.contiguous() for name, tensor in zip(memory, read.memory, strict=True)}
    axes = [{1: free}] * 4 + [{0: free, 1: free}, {0: free}, {1: free}, {1: free}] + [{2: free}] * len(memory)
    _export(_QueryGraph(linker), inputs, (tuple(axes),), ["starts", "ends", "happened", "vectors"], folder / GRAPHS[1])


@torch.no_grad()
def finish_pack(folder: Path, manifest: Manifest, texts: Iterable[str]) -> None:
    """Complete a folder that holds weights and a schema: add the graphs, the int8 ranges and the manifest.

    `texts` are a few dozen texts like those that the pack will read.
    """
    schema = parse_schema((folder / SCHEMA).read_bytes(), str(folder / SCHEMA))
    linker = load_linker(manifest, folder / WEIGHTS)
    tokenizer = Tokenizer(fetch(manifest.tokenizer, "tokenizer.json"))
    queries = Queries(schema, tokenizer, linker.embeddings.word_embeddings.weight.detach().numpy())
    ranges = _measure_ranges(linker, tokenizer, queries, manifest, texts)
    (folder / RANGES).write_bytes(save({name: largest.half() for name, largest in ranges.items()}))
    _export_graphs(linker, queries, schema, folder)
    write_manifest(folder, manifest)
