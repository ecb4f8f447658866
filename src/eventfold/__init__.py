"""Turn a pile of documents into one table of events, every value cited to the characters it came from."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .errors import EventfoldError, InputError, ModelError, NotFoundError, StoreError

if TYPE_CHECKING:
    from .pipeline import Pipeline
    from .pipeline import Pipeline as load
    from .read import ReadOptions
    from .records import AnnotatedDocument, Citation, Conflict, Document, Event, Place, Value
    from .table import Table
    from .workspace import Workspace
    from .workspace import Workspace as open

__all__ = [
    "AnnotatedDocument", "Citation", "Conflict", "Document", "Event", "EventfoldError", "InputError", "ModelError",
    "NotFoundError", "Pipeline", "Place", "ReadOptions", "StoreError", "Table", "Value", "Workspace", "load", "open",
]  # fmt: skip

# The rest is imported on first use, so that importing the package and `eventfold --help` stay instant.
_HOMES = {
    "load": "pipeline.Pipeline", "Pipeline": "pipeline.Pipeline", "open": "workspace.Workspace",
    "Workspace": "workspace.Workspace", "ReadOptions": "read.ReadOptions", "Table": "table.Table",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("eventfold")
    if name not in __all__:
        raise AttributeError(f"module 'eventfold' has no attribute {name!r}")
    module, _, attribute = _HOMES.get(name, f"records.{name}").partition(".")
    return getattr(importlib.import_module(f".{module}", __name__), attribute)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
