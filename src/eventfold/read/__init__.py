"""Files, folders, standard input and Python values, as documents."""

from .fields import ReadOptions, Unreadable
from .sources import Source, decode, distinct, other_id, read, read_bytes

__all__ = ["ReadOptions", "Source", "Unreadable", "decode", "distinct", "other_id", "read", "read_bytes"]
