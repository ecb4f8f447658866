"""The training loop: schedule, checkpoints, progress, and the best epoch by dev score."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from ..files import replacing
from ..model.adapter import trained_weights
from ..model.hardware import Hardware
from ..progress import say, track

T = TypeVar("T")
_CHECKPOINT_SECONDS = 120
_POOL = 20


def shuffled_batches(items: Sequence[T], size: int, length: Callable[[T], int], pick: random.Random) -> list[list[T]]:
    """One epoch. Items of like length go together, which saves padding."""
    order, pool = pick.sample(list(items), len(items)), _POOL * size
    order = [item for start in range(0, len(order), pool) for item in sorted(order[start : start + pool], key=length)]
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return pick.sample(batches, len(batches))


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
) -> str:
    """AdamW with warm-up and linear decay over the batches of `epochs`. An existing `checkpoint` is resumed.

    `module` ends with the weights of the best epoch by `score`, or the mean of the later half's if that scores better.
    Returns which they are.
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
        with hardware.autocast():
            loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        state["step"], state["loss"] = state["step"] + 1, state["loss"] + loss.item() / len(epochs[epoch - 1])
        if is_last:
            state["scores"] += [float(score())] if score else []
            dev = f", dev score {100 * state['scores'][-1]:.1f}" if score else ""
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
        say(f"Mean of the last {averaged} epochs: dev score {100 * merit:.1f}")
        if merit > max(state["scores"]):
            return f"the mean of the last {averaged} of {len(epochs)}"
    module.load_state_dict(state["best"], strict=False)
    return f"{state['epoch']} of {len(epochs)}"
