"""Where to compute."""

import torch

from transformer.errors import InputError


def device_named(name: str) -> torch.device:
    """ "auto" is the GPU if there is one, and the CPU if not."""
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.ones(1, device=name.lower()).item()
    except Exception as error:  # each backend has its own way to say that it is missing
        raise InputError("no_device", name=name) from error
    return torch.device(name.lower())
