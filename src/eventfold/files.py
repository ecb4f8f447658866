"""Writing files so that a crash leaves the old one or the new one, never half of either."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ModelError, StoreError

#: The file that marks a folder as an eventfold output folder.
STORE_NAME = "eventfold.db"


def partial_path(path: Path) -> Path:
    """Where `path` is written before it takes its name."""
    return path.with_name(f".{path.name}.partial")


def _sync(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` if the block ends without an error."""
    partial = partial_path(path)
    try:
        try:
            yield partial
            _sync(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror or error}. Fix that and run it again.") from error


def cache_root() -> Path:
    """The folder for built models and the gazetteer: `EVENTFOLD_CACHE`, or the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("EVENTFOLD_CACHE") or platformdirs.user_cache_path("eventfold"))


def _sizes(folder: Path) -> str:
    return "".join(
        f"{p.name} {p.stat().st_size}\n" for p in sorted(folder.rglob("*")) if p.is_file() and p.name != "sizes.txt"
    )


def _whole(folder: Path) -> bool:
    try:
        return (folder / "sizes.txt").read_text(encoding="utf-8", errors="replace") == _sizes(folder)
    except FileNotFoundError:
        return False


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The cache folder `name`, filled by `build` if it is absent or a file in it is missing or cut short."""
    folder = cache_root() / name
    try:
        if _whole(folder):
            return folder
        import filelock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder.with_name(f".{folder.name}.lock")):
            if not _whole(folder):
                partial = partial_path(folder)
                for stale in (partial, folder):
                    shutil.rmtree(stale, ignore_errors=True)
                partial.mkdir()
                try:
                    build(partial)
                    (partial / "sizes.txt").write_text(_sizes(partial), encoding="utf-8")
                    for written in filter(Path.is_file, partial.rglob("*")):
                        _sync(written)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"cannot build {folder}: {error.strerror or error}. "
            "Fix that, or set EVENTFOLD_CACHE to a folder with 1 GB free."
        ) from error
    return folder
