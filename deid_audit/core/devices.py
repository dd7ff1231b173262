"""The devices that torch can compute on."""


def usable_devices() -> list[str]:
    """List the kinds of device that this machine has, the fastest first. Loads torch."""
    import torch

    accelerators = {"cuda": torch.cuda, "mps": torch.backends.mps}
    return [*(kind for kind, backend in accelerators.items() if backend.is_available()), "cpu"]
