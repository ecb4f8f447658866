"""The paper's systems and hyperparameters."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

#: Sep2F, the three models of Table 2, the two ablations of Table 4, and Appendix C's alpha = 1.
Variant = Literal["full", "single", "multi", "multi-l", "no-first-fold", "no-second-fold", "alpha-1"]


class Settings(Struct, kw_only=True):
    """The defaults are a reduced setting that a CPU can train."""

    variant: Variant = "full"
    #: Words around the trigger.
    window: int = 40
    #: The weight of the argument loss in equation 16.
    alpha: float = 0.8
    #: The size d2 of equation 14.
    projection: int = 64
    #: The probability delta above which two tokens are linked.
    threshold: float = 0.5
    #: The rank of the low-rank updates, or None to train every weight.
    rank: int | None = 32
    backbone: str | None = None
    batch: int = 4
    epochs: int = 3
    #: At 7e-4, an encoder can collapse to one state for all tokens.
    rate: float = 3e-4


def _published(size: str, batch: int, epochs: int, rate: float, alpha: float, projection: int) -> Settings:
    return Settings(
        window=250, alpha=alpha, projection=projection, rank=None, backbone=f"FacebookAI/roberta-{size}", batch=batch,
        epochs=epochs, rate=rate,
    )  # fmt: skip


#: Table 5.
PRESETS = {
    "ace-base": _published("base", 16, 100, 3e-5, 0.7, 32),
    "rams-base": _published("base", 8, 30, 5e-5, 0.7, 64),
    "wikievents-base": _published("base", 8, 100, 4e-5, 0.8, 64),
    "mlee-base": _published("base", 8, 100, 4e-5, 0.6, 64),
    "ace-large": _published("large", 16, 100, 2e-5, 0.8, 32),
    "rams-large": _published("large", 8, 50, 3e-5, 0.5, 64),
    "wikievents-large": _published("large", 8, 100, 2e-5, 0.7, 64),
    "mlee-large": _published("large", 8, 100, 1e-5, 0.8, 64),
}
