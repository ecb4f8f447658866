"""The only code that uses the network: fetching a backbone's files."""

from __future__ import annotations

from pathlib import Path

from ..errors import ModelError
from ..pack import HubModel


def fetch(model: HubModel, filename: str) -> Path:
    """The local path of one of a model's files, downloaded with a progress bar unless the hub's cache has it."""
    if Path(model.name).is_absolute():
        if not (path := Path(model.name, filename)).is_file():
            raise ModelError(f"the pack's backbone has no {path}. Restore it, or change the folder in pack.json.")
        return path
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.name, filename, revision=model.revision))
    except Exception as error:  # The client raises its own errors, its HTTP library's, OSError and ValueError.
        raise ModelError(
            f"cannot download {filename} of {model.name} from huggingface.co: "
            f"{str(error).strip().partition(chr(10))[0]} "
            "The first run needs a connection and about 2 GB of disk; later runs need neither."
        ) from error
