"""The training loop: schedule, checkpoints, progress, and the best epoch by dev score."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..files import replacing
from ..model.adapter import trained_weights
from ..progress import say, track

T = TypeVar("T")
_CHECKPOINT_SECONDS = 120


class Hardware(NamedTuple):
    device: torch.device
    dtype: torch.dtype


def choose_hardware(device: str | None = None) -> Hardware:
    """The given device or the best one here, and bfloat16 where it has instructions for that."""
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
    return Hardware(torch.device(device), torch.bfloat16 if fast else torch.float32)


class Outcome(NamedTuple):
    weights: dict[str, Tensor]
    #: Where the weights are from, such as "4 of 6".
    epoch: str


def fit(
    module: nn.Module,
    epochs: Sequence[Sequence[T]],
    loss_of: Callable[[T], Tensor],
    score: Callable[[], float] | None,
    *,
    hardware: Hardware,
    rate: float,
    checkpoint: Path,
    warm_up: float = 0.06,
    weight_decay: float = 0.01,
) -> Outcome:
    """AdamW with warm-up and linear decay over the batches of `epochs`. An existing `checkpoint` is resumed.

    Returns the epoch with the best `score`, or the mean of the later half's weights if that scores better.
    """
    parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, rate, weight_decay=weight_decay, fused=True)
    steps = [
        (epoch, batch, n == len(batches) - 1)
        for epoch, batches in enumerate(epochs, 1)
        for n, batch in enumerate(batches)
    ]
    state: dict[str, Any] = {"step": 0, "scores": [], "best": None, "epoch": 0, "loss": 0.0, "sum": {}}
    averaged = len(epochs) // 2
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        module.load_state_dict(state.pop("weights"), strict=False)
        optimiser.load_state_dict(state.pop("optimiser"))
        torch.set_rng_state(state.pop("random"))
        say(f"Resuming at step {state['step']:,} of {len(steps):,}")
    saved, left = time.monotonic(), steps[state["step"] :]
    for epoch, batch, is_last in track(left, "Training", len(left)):
        done = (state["step"] + 0.5) / len(steps)
        optimiser.param_groups[0]["lr"] = rate * min(done / warm_up, (1 - done) / (1 - warm_up))
        with torch.autocast(hardware.device.type, hardware.dtype, enabled=hardware.dtype != torch.float32):
            loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        state["step"], state["loss"] = state["step"] + 1, state["loss"] + loss.item() / len(epochs[epoch - 1])
        if is_last:
            state["scores"] += [score()] if score else []
            dev = f", dev F1 {100 * state['scores'][-1]:.1f}" if score else ""
            say(f"Epoch {epoch} of {len(epochs)}: loss {state['loss']:.4g}{dev}")
            state["loss"] = 0.0
            if not score or state["scores"][-1] >= max(state["scores"]):
                state["best"], state["epoch"] = trained_weights(module), epoch
            if score and epoch > len(epochs) - averaged:
                state["sum"] = {name: w + state["sum"].get(name, 0) for name, w in trained_weights(module).items()}
        if is_last or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            current = {
                "weights": trained_weights(module),
                "optimiser": optimiser.state_dict(),
                "random": torch.get_rng_state(),
            }
            with replacing(checkpoint) as partial, partial.open("wb") as file:
                torch.save(state | current, file)
            saved = time.monotonic()
    if score and averaged > 1:
        mean = {name: total / averaged for name, total in state["sum"].items()}
        module.load_state_dict(mean, strict=False)
        merit = score()
        say(f"Mean of the last {averaged} epochs: dev F1 {100 * merit:.1f}")
        if merit > max(state["scores"]):
            return Outcome(mean, f"the mean of the last {averaged} of {len(epochs)}")
    return Outcome(state["best"], f"{state['epoch']} of {len(epochs)}")
