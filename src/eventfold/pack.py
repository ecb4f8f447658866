"""A model pack: a folder of data files and the manifest that describes them. Nothing in it is code."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from .errors import ModelError
from .files import replacing
from .schema import read_schema
from .text import digest

FORMAT = 1
BUILT_IN = Path(__file__).with_name("packs")
MANIFEST, SCHEMA = "pack.json", "schema.yaml"
WEIGHTS, RANGES, LINK = "weights.safetensors", "ranges.safetensors", "link.safetensors"
GRAPHS = ("text.onnx", "query.onnx")
#: The binary files that a pack can have.
FILES = (WEIGHTS, RANGES, LINK, *GRAPHS)
#: In a Sep2F pack, the folder of the linker pack that finds its triggers.
TRIGGERS = "triggers"
LORA_SCALE = 2.0
Method = Literal["linker", "sep2f", "edag"]
T = TypeVar("T")


class HubModel(Struct):
    """A model on the hub at one revision, or a local folder: an absolute path, or `./NAME` inside the pack."""

    name: str
    revision: str | None = None


class Windows(Struct):
    """A text of up to `whole` tokens is one window. A longer one is cut into cores, each read with margins."""

    whole: int = 312
    core: int = 200
    margin: int = 56


class Calibration(Struct):
    """Slope and intercept that turn the model's logits into probabilities."""

    trigger: tuple[float, float] = (1.0, 0.0)
    argument: tuple[float, float] = (1.0, 0.0)


class Manifest(Struct, kw_only=True):
    format: int = FORMAT
    name: str
    method: Method = "linker"
    #: The settings of a method other than the linker.
    options: dict[str, Any] = {}
    backbone: HubModel
    tokenizer: HubModel
    #: The event types in the order of the trigger head's classes.
    types: list[str]
    lora_scale: float = LORA_SCALE
    #: Whether one trigger can have events of several types.
    shared_triggers: bool = False
    windows: Windows = msgspec.field(default_factory=Windows)
    calibration: Calibration = msgspec.field(default_factory=Calibration)
    #: SHA-256 of each binary file.
    checksums: dict[str, str] = {}


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write `manifest` into `folder`, with the checksums of the files that are there now."""
    present = [name for name in FILES if (folder / name).exists()]
    sealed = msgspec.structs.replace(manifest, checksums={name: _checksum(folder / name) for name in present})
    with replacing(folder / MANIFEST) as path:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(sealed)) + b"\n")


class Pack:
    """An opened pack whose files match their checksums."""

    def __init__(self, name_or_folder: str | Path = "news") -> None:
        names = sorted(path.parent.name for path in BUILT_IN.glob(f"*/{MANIFEST}"))
        self.source = name_or_folder if name_or_folder in names else str(Path(name_or_folder).resolve())
        self.folder = BUILT_IN / self.source
        if not (self.folder / MANIFEST).is_file():
            raise ModelError(
                f"no model {str(name_or_folder)!r}. Give one of {', '.join(names)}, or a folder with a {MANIFEST}."
            )
        try:
            self.manifest = self._read_manifest()
            self.schema, self.schema_text = read_schema(self.folder / SCHEMA)
            for name in (*self._model_files, *([LINK] if LINK in self.manifest.checksums else [])):
                if _checksum(self.folder / name) != self.manifest.checksums.get(name):
                    raise self._damaged(self.folder / name, "its checksum is not the one in the manifest")
        except OSError as error:
            raise self._damaged(error.filename, error.strerror) from error
        if missing := [name for name in self.manifest.types if name not in self.schema.types]:
            raise ModelError(f"{self.folder / SCHEMA} lacks the model's type {missing[0]!r}. Put it back.")

    def _read_manifest(self) -> Manifest:
        path = self.folder / MANIFEST
        try:
            data = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
            if isinstance(data.get("format"), int) and data["format"] > FORMAT:
                raise ModelError(
                    f"{path} has pack format {data['format']}, and this eventfold reads up to {FORMAT}. "
                    "Upgrade eventfold."
                )
            return msgspec.convert(data, Manifest)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._damaged(path, error) from error

    @property
    def _model_files(self) -> tuple[str, ...]:
        return (WEIGHTS, RANGES, *GRAPHS) if self.manifest.method == "linker" else (WEIGHTS,)

    @property
    def located(self) -> Manifest:
        """The manifest, with a backbone that lies inside the pack given by its full path."""
        backbone, tokenizer = (
            HubModel(str(self.folder / model.name)) if model.name.startswith("./") else model
            for model in (self.manifest.backbone, self.manifest.tokenizer)
        )
        return msgspec.structs.replace(self.manifest, backbone=backbone, tokenizer=tokenizer)

    def options(self, kind: type[T]) -> T:
        try:
            return msgspec.convert(self.manifest.options, kind)
        except msgspec.ValidationError as error:
            raise self._damaged(self.folder / MANIFEST, error) from error

    @staticmethod
    def _damaged(path: object, reason: object) -> ModelError:
        return ModelError(f"{path} is damaged ({reason}). Copy the pack again, or reinstall eventfold if it is ours.")

    @property
    def encoder_key(self) -> str:
        """Changes whenever the built model would."""
        m = self.manifest
        files = [m.checksums[name] for name in self._model_files]
        return digest(m.backbone, m.tokenizer, m.lora_scale, *files)

    @property
    def extraction_key(self) -> str:
        """Changes whenever the mentions found in a text would, their scores aside."""
        m = self.manifest
        roles = [(name, list(self.schema.types[name].roles)) for name in m.types]
        return digest(self.encoder_key, m.windows, m.shared_triggers, roles, *m.options.items())
