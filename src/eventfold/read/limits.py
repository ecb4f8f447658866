"""The stated limits on input. Each is set above what real collections hold, and checked before the work it guards."""

from __future__ import annotations

import io
import zipfile

from ..errors import InputError

MAX_DOCUMENT_CHARACTERS = 5_000_000
MAX_FILE_BYTES = 2 << 30
MAX_ARCHIVE_DEPTH = 3
MAX_ARCHIVE_MEMBERS = 200_000
#: A compressed file may always expand to the floor, and past it to this many times its size.
MAX_EXPANSION, EXPANSION_FLOOR = 100, 128 << 20


class Allowance:
    """How many bytes one input file may still expand to, over all the archives nested in it."""

    def __init__(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise InputError(f"it is {size:,} bytes, and the limit for one file is {MAX_FILE_BYTES:,}. Split it.")
        self.total = self.left = min(MAX_FILE_BYTES, max(EXPANSION_FLOOR, MAX_EXPANSION * size))

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"it expands to more than {self.total:,} bytes, the limit for a compressed file of its size. "
                "If that is right, unpack it yourself, or split it."
            )

    def open_zip(self, data: bytes) -> zipfile.ZipFile:
        """A zip file, once its declared size is allowed. `zipfile` never reads a member past that size."""
        archive = zipfile.ZipFile(io.BytesIO(data))
        if (members := len(archive.infolist())) > MAX_ARCHIVE_MEMBERS:
            raise InputError(
                f"it holds {members:,} files, and the limit is {MAX_ARCHIVE_MEMBERS:,}. Unpack it yourself."
            )
        self.spend(sum(member.file_size for member in archive.infolist()))
        return archive


def check_length(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"it has {characters:,} characters or more, and the limit for one document is {MAX_DOCUMENT_CHARACTERS:,}. "
            "Split it into articles or chapters."
        )
