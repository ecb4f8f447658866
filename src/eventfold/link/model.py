"""The link model: CLES's MLP over `(m_i, m_j, m_i * m_j)`, with agreement features beside the vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from ..errors import ModelError
from ..files import replacing
from ..pack import LINK, Pack
from ..records import VECTOR_SIZE
from .cluster import Pair
from .features import NAMES, agreement
from .profile import Profile

FORMAT = 1
#: Links by the agreement features alone, for a pack that has no link model of its own.
GENERAL = Path(__file__).with_name("agreement.safetensors")
COSINES = ("vector_cosine", "state_cosine", "word_cosine")
COLUMNS = (*NAMES, *COSINES)
_CHUNK = 4096


class Settings(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    #: The features that the weights read, in order.
    features: list[str]
    #: The types that have weights of their own.
    types: list[str] = []
    #: The mean cosine that joins mentions within a document; None to use the model there too.
    within: float | None = 0.5
    #: The mean probability that joins clusters.
    threshold: float = 0.5
    #: The same for documents known to share a theme.
    collection_threshold: float = 0.5
    #: Slope and intercept that make the logit a calibrated probability.
    calibration: tuple[float, float] = (1.0, 0.0)
    #: Weights of `resolve.confidence`; empty to use the best trigger's score.
    confidence: list[float] = []


class Inputs(NamedTuple):
    """A batch of pairs as numbers. `vectors` and `types` have a row for each profile."""

    features: np.ndarray
    pairs: np.ndarray
    vectors: np.ndarray
    types: np.ndarray


def inputs(profiles: Sequence[Profile], pairs: Sequence[Pair], types: Sequence[str]) -> Inputs:
    used = sorted({n for pair in pairs for n in pair})
    local = np.searchsorted(used, np.array(pairs).reshape(-1, 2))
    vectors = np.stack([profiles[n].vector for n in used])
    features = np.zeros((len(pairs), len(COLUMNS)), dtype=np.float32)
    extra = max(0, vectors.shape[1] - VECTOR_SIZE) // 2
    parts = [part for part in np.split(vectors, [VECTOR_SIZE, VECTOR_SIZE + extra], axis=1) if part.shape[1]]
    parts = [part / np.maximum(1e-6, np.linalg.norm(part, axis=1, keepdims=True)) for part in parts]
    for start in range(0, len(pairs), _CHUNK):
        rows = slice(start, start + _CHUNK)
        features[rows, : len(NAMES)] = [agreement(profiles[i], profiles[j]) for i, j in pairs[rows]]
        for n, part in enumerate(parts):
            features[rows, len(NAMES) + n] = (part[local[rows, 0]] * part[local[rows, 1]]).sum(1)
    known = {name: n for n, name in enumerate(types, 1)}
    return Inputs(features, local, vectors, np.array([known.get(profiles[n].type, 0) for n in used]))


def forward(weights: Mapping[str, Any], features: Any, first: Any, second: Any, types: Any) -> Any:
    """The logit of each pair for each member of the ensemble. The arguments are NumPy arrays or, in training, tensors.

    `first` and `second` share their weights, so the order of a pair does not matter.
    """
    hidden = features @ weights["features"] + weights["types"][:, types[:, 0]] + weights["types"][:, types[:, 1]]
    if "sum" in weights:
        size = first.shape[1]
        paired = (first + second) * size**0.5 / 2 @ weights["sum"] + (first * second) * size @ weights["product"]
        hidden = hidden + paired.clip(min=0) @ weights["paired"]
    hidden = (hidden + weights["bias"]).clip(min=0) @ weights["inner"] + weights["inner_bias"]
    return (hidden.clip(min=0) @ weights["output"] + weights["output_bias"])[..., 0]


class LinkModel:
    def __init__(self, settings: Settings, weights: dict[str, np.ndarray]) -> None:
        # In float64 a score rounds alike in a batch of any size.
        self.settings, self.weights = settings, {name: array.astype(float) for name, array in weights.items()}
        self._columns = [COLUMNS.index(name) for name in settings.features]

    @classmethod
    def of(cls, pack: Pack) -> LinkModel:
        return cls.load(pack.folder / LINK if LINK in pack.manifest.checksums else GENERAL)

    @classmethod
    def load(cls, path: Path) -> LinkModel:
        try:
            with safetensors.safe_open(path, "numpy") as file:
                settings = msgspec.json.decode(file.metadata()["settings"], type=Settings)
            if settings.format > FORMAT:
                raise ModelError(f"{path} has link format {settings.format}, newer than {FORMAT}. Upgrade eventfold.")
            return cls(settings, safetensors.numpy.load_file(path))
        except (OSError, safetensors.SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path} is damaged ({error}). Make it again with `eventfold fit-link`.") from error

    def save(self, path: Path) -> None:
        halves = {name: array.astype(np.float16) for name, array in self.weights.items()}
        with replacing(path) as partial:
            partial.write_bytes(
                safetensors.numpy.save(halves, {"settings": msgspec.json.encode(self.settings).decode()})
            )

    def logits(self, batch: Inputs) -> np.ndarray:
        """Before calibration."""
        found = []
        for start in range(0, len(batch.pairs), _CHUNK):
            pairs, features = batch.pairs[start : start + _CHUNK], batch.features[start : start + _CHUNK, self._columns]
            first, second = batch.vectors[pairs.T]
            found.append(forward(self.weights, features, first, second, batch.types[pairs]).mean(0))
        return np.concatenate(found)

    def __call__(self, profiles: Sequence[Profile], pairs: Sequence[Pair]) -> np.ndarray:
        """The probability that each pair is one event."""
        slope, intercept = self.settings.calibration
        chunks = (pairs[start : start + _CHUNK] for start in range(0, len(pairs), _CHUNK))
        logits = np.concatenate([self.logits(inputs(profiles, chunk, self.settings.types)) for chunk in chunks])
        return (0.5 + 0.5 * np.tanh((slope * logits + intercept) / 2)).round(4)
