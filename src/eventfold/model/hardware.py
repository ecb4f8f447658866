"""The device and number type that PyTorch runs on."""

from __future__ import annotations

from typing import NamedTuple

import torch

from ..errors import InputError


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype
    #: Whether a training step multiplies by frozen weights in int8.
    integer: bool = False

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)


def choose_hardware(device: str | None = None, *, exact: bool = False) -> Hardware:
    """The given device or the best one here, with the fastest numbers that it has instructions for, unless `exact`."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    device = device or next(name for name, present in available.items() if present)
    if not available.get(device):
        raise InputError(
            f"there is no device {device!r} here. Give one of: {', '.join(n for n in available if available[n])}."
        )
    features = torch.cpu.get_capabilities()
    fast = (
        torch.cuda.is_bf16_supported(False)
        if device == "cuda"
        else device == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16"))
    )
    if fast and not exact:
        return Hardware(torch.device(device), torch.bfloat16)
    return Hardware(torch.device(device), torch.float32, device == "cpu" and bool(features.get("avx2")) and not exact)
