"""What the corpus readers share."""

from __future__ import annotations

import csv
import gzip
import io
import json
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from ..errors import InputError
from ..read import decode
from ..records import Span

#: The type of a gold mention whose corpus gives it none of ours.
UNTYPED = "event"
_NO_SPACE_BEFORE = {".", ",", ";", ":", "!", "?", ")", "]", "%", "'s", "’s", "n't", "n’t", "'", "’", "”", "-"}
_NO_SPACE_AFTER = {"(", "[", "$", "£", "“", "-", "\n"}


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn whatever a malformed file causes into one message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror or error}. Check the path.") from error
    except (
        ValueError, LookupError, TypeError, AttributeError, EOFError, RecursionError, OverflowError,
        csv.Error, tarfile.TarError, zlib.error, ParseError,
    ) as error:  # fmt: skip
        raise InputError(f"{path} is not {what} ({type(error).__name__}: {error}). Check the path.") from error


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return decode(gzip.decompress(data) if path.suffix == ".gz" else data)


def read_json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(read_text(path), newline="")))


def tar_members(path: Path, suffix: str | tuple[str, ...]) -> dict[str, bytes]:
    with tarfile.open(path) as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive if member.name.endswith(suffix))
        return {name: file.read() for name, file in files if file}


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """Tokens as ordinary prose, and where each one lies in it."""
    parts, spans, length, previous = [], [], 0, "\n"
    for token in tokens:
        gap = "" if token in _NO_SPACE_BEFORE or token == "\n" or previous in _NO_SPACE_AFTER else " "
        parts += [gap, token]
        spans.append((length + len(gap), length := length + len(gap) + len(token)))
        previous = token
    return "".join(parts), spans
