"""The loaded parts of a model: its tokenizer, word embeddings and two passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from ..errors import ModelError
from ..pack import GRAPHS, Pack
from .build import TOKENIZER, WORDS, Precision, built_model
from .methods import Device
from .quantise import PROBE
from .windows import Tokenizer

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
#: Added to the attention score of a token that may not be read.
HIDDEN = -1e4
#: Named inputs to the outputs of `Linker.read_text` or `Linker.read_queries`, in order.
Pass = Callable[[dict[str, np.ndarray]], Sequence[np.ndarray]]


class Engine(NamedTuple):
    tokenizer: Tokenizer
    words: np.ndarray
    text: Pass
    query: Pass


def has_cuda() -> bool:
    """Whether CUDA starts. The GPU build lists it on any machine, and falls back to the CPU without an error."""
    listed = _CUDA in onnxruntime.get_available_providers()
    return listed and _CUDA in onnxruntime.InferenceSession(PROBE, providers=[_CUDA, _CPU]).get_providers()


def _session(path: Path, device: Device | None) -> Pass:
    options = onnxruntime.SessionOptions()
    # Whole batches on separate threads scale better than one batch on all, and sum in one order on any machine.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options, providers=[_CUDA, _CPU] if device == "cuda" else [_CPU])
    return partial(session.run, None)


def load_engine(pack: Pack, precision: Precision = "int8", device: Device | None = None) -> Engine:
    onnxruntime.disable_telemetry_events()
    folder = built_model(pack, precision)
    try:
        with ThreadPoolExecutor(1) as pool:
            passes = pool.map(partial(_session, device=device), [folder / name for name in GRAPHS])
            return Engine(Tokenizer(folder / TOKENIZER), np.load(folder / WORDS, mmap_mode="r"), *passes)
    except Exception as error:  # Neither ONNX Runtime nor tokenizers has a base class for its errors.
        reason = " ".join(str(error).split())
        raise ModelError(f"the model in {folder} is damaged ({reason}). Delete the folder to rebuild it.") from error
