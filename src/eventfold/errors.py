"""The exception family. Every message says what was wrong, where, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class EventfoldError(Exception):
    """Base of every error that eventfold raises on purpose."""


class InputError(EventfoldError):
    """A document, a data file or an option cannot be used as given."""


class ModelError(EventfoldError):
    """A pack, its schema or its backbone cannot be loaded."""


class StoreError(EventfoldError):
    """An output folder or its store cannot be read or written."""


class NotFoundError(StoreError, LookupError):
    """The store holds no event, document or correction with that id."""


class PartlyReadError(ModelError):
    """An extractor finished, but left some documents unread. `reasons` has each one's id and why."""

    def __init__(self, reasons: dict[str, str]) -> None:
        name, reason = next(iter(reasons.items()))
        super().__init__(
            f"{name}: {reason}" + (f" ({len(reasons) - 1:,} more are unread.)" if len(reasons) > 1 else "")
        )
        self.reasons = reasons


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise EventfoldError(
            f"this needs {error.name}, which comes with the '{extra}' extra. "
            f'Install it from the eventfold folder: pip install ".[{extra}]"'
        ) from error
