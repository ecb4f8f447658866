"""What an EDAG pack records of how it was trained."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

#: The paper's model with its discourse tree, its baseline without, and that baseline with RAAT's entity relations.
Variant = Literal["full", "doc2edag", "raat"]


class Settings(Struct, kw_only=True):
    variant: Variant = "full"
    #: The size of the backbone's states.
    size: int
    #: For each type, its roles in the order in which a path takes them.
    order: dict[str, list[str]]
    #: The roles in which several entities are one record's list. In the others each entity starts its own record.
    plural: list[str]
    #: Whether a document has at most one type, as in the paper's equation 2.
    exclusive: bool

    @property
    def roles(self) -> list[str]:
        return sorted({role for roles in self.order.values() for role in roles})
