"""First use of a pack: download its backbone, add the adapter, quantise, and cache the result."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import numpy as np
import safetensors
import safetensors.numpy

from ..errors import ModelError
from ..files import cached
from ..pack import GRAPHS, RANGES, WEIGHTS, Pack
from ..progress import say
from .hub import fetch
from .quantise import quantise, saturates

if TYPE_CHECKING:
    import onnx

Precision = Literal["int8", "float32"]
#: Raise this when a change here or in `quantise` makes cached models stale.
REVISION = 1
WORDS, TOKENIZER, DATA = "words.npy", "tokenizer.json", "weights.bin"
_WORD_TABLE = "embeddings.word_embeddings.weight"


def merge_adapter(
    name: str, backbone: Callable[[str], np.ndarray], ours: Mapping[str, np.ndarray], scale: float
) -> np.ndarray:
    """The parameter `name`: the pack's own, or the backbone's plus its low-rank update."""
    if name in ours:
        return ours[name].astype(np.float32)
    weight, module = backbone(name).astype(np.float32, copy=False), name.removesuffix(".weight")
    if f"{module}.lora_A" not in ours:
        return weight
    # In float64 the sum of these float16 products rounds alike on every BLAS.
    update = ours[f"{module}.lora_B"].astype(np.float64) @ ours[f"{module}.lora_A"].astype(np.float64)
    return weight + (scale * update).astype(np.float32)


def _open_backbone(path: Path) -> Callable[[str], np.ndarray]:
    """A reader of parameters by the names that a bare `transformers` encoder gives them."""
    file = safetensors.safe_open(path, "numpy")
    keys = list(file.keys())
    prefix = next(key for key in keys if key.endswith(_WORD_TABLE)).removesuffix(_WORD_TABLE)
    names = {key.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): key for key in keys}
    return lambda name: file.get_tensor(names[name])


def _attach(graph: onnx.GraphProto, weights: Mapping[str, np.ndarray], data: BinaryIO, offsets: dict[str, int]) -> None:
    """Make `weights` the graph's constants. Large ones are written to `data`, once for both graphs."""
    import onnx

    for name, array in weights.items():
        tensor = onnx.numpy_helper.from_array(array, name)
        if array.nbytes > 1024:
            if name not in offsets:
                offsets[name] = data.seek(-(-data.tell() // 4096) * 4096)
                data.write(tensor.raw_data)
            onnx.external_data_helper.set_external_data(tensor, DATA, offsets[name], array.nbytes)
            tensor.ClearField("raw_data")
        graph.initializer.append(tensor)


def _read_graph(path: Path) -> onnx.ModelProto:
    """A pack's graph, which must be plain arithmetic: it may name no file and hold no other graph."""
    import onnx

    model = onnx.load(path, load_external_data=False)
    attributes = [attribute for node in model.graph.node for attribute in node.attribute]
    tensors = [*model.graph.initializer, *(t for attribute in attributes for t in (attribute.t, *attribute.tensors))]
    if (
        model.functions
        or model.graph.sparse_initializer
        or any(node.domain for node in model.graph.node)
        or any(a.HasField("g") or a.graphs or a.HasField("sparse_tensor") for a in attributes)
        or any(tensor.external_data for tensor in tensors)
    ):
        raise ModelError(f"{path} holds more than a model's arithmetic, so it was not loaded. Export the pack again.")
    return model


def _build(pack: Pack, folder: Path, precision: Precision, paired: bool) -> None:
    import onnx

    manifest = pack.located
    models = {name: _read_graph(pack.folder / name) for name in GRAPHS}
    say(f"Preparing the model {manifest.name!r} from {manifest.backbone.name}. This happens once.")
    shutil.copyfile(fetch(manifest.tokenizer, TOKENIZER), folder / TOKENIZER)
    source = fetch(manifest.backbone, "model.safetensors")
    try:
        backbone = _open_backbone(source)
    except safetensors.SafetensorError as error:
        raise ModelError(f"{source.resolve()} is damaged ({error}). Delete it to download it again.") from error
    ours, ranges = (safetensors.numpy.load_file(pack.folder / name) for name in (WEIGHTS, RANGES))
    np.save(folder / WORDS, backbone(_WORD_TABLE).astype(np.float16))
    offsets: dict[str, int] = {}
    with (folder / DATA).open("wb") as data:
        for name, model in models.items():
            parameters = [value for value in model.graph.input if value.name.endswith((".weight", ".bias"))]
            weights = {p.name: merge_adapter(p.name, backbone, ours, manifest.lora_scale) for p in parameters}
            for parameter in parameters:
                model.graph.input.remove(parameter)
            if precision == "int8":
                quantise(model.graph, weights, ranges, paired=paired)
                model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
            _attach(model.graph, weights, data, offsets)
            onnx.save(model, folder / name)


def built_model(pack: Pack, precision: Precision) -> Path:
    """The folder that holds the runnable model."""
    paired = precision == "int8" and saturates()
    name = f"model-{pack.encoder_key}-{precision}{'-paired' * paired}-{REVISION}"
    return cached(name, lambda folder: _build(pack, folder, precision, paired))
