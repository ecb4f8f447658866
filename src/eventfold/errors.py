"""The exception family. Every message says what was wrong, where, and what to do."""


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


def missing_extra(extra: str, error: ImportError) -> EventfoldError:
    """The error for a feature whose optional dependencies are not installed."""
    return EventfoldError(
        f"this needs {error.name}, which comes with the '{extra}' extra. "
        f'Install it from the eventfold folder: pip install ".[{extra}]"'
    )
