"""Where networks run, and their random numbers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError

_OF_CUDA = re.compile(r"CUDA|cuDNN|CUDNN|CUBLAS|cusolver|cuFFT|NVIDIA|NVML")


def chosen(name: str | None) -> torch.device:
    """Without a name, a CUDA GPU if there is one."""
    if name not in (None, "cpu", "cuda"):
        raise UnseeError(f"the device must be cpu or cuda, not {name!r}")
    if name == "cuda" and not torch.cuda.is_available():
        raise UnseeError("PyTorch finds no CUDA device here; leave the device out to use the CPU")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


@contextmanager
def explained() -> Iterator[None]:
    """Turns CUDA's failures into errors for the user. Most are a plain RuntimeError."""
    try:
        yield
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        cause = str(error).strip().partition("\n")[0]
        if not _OF_CUDA.search(cause):
            raise
        if "out of memory" in cause or "ALLOC_FAILED" in cause:
            raise UnseeError(
                "the GPU is out of memory; end other programs on it, use smaller pictures,"
                " or give --device cpu"
            ) from error
        raise UnseeError(
            f"CUDA failed ({cause}). Check that the driver suits this PyTorch, or give --device cpu"
        ) from error


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For making networks. The calling program's own random numbers go on as they were."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def quickly(device: torch.device) -> torch.autocast:
    """Computes in 16 bits where the hardware does that natively, which is far faster."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # Older PyTorch lacks this function.
        features: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
        is_native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)


def tensor(pictures: Array, device: torch.device) -> Tensor:
    """N×H×W×C uint8 as N×C×H×W, from -1 to 1. In memory the channels stay last, which is faster."""
    return torch.from_numpy(pictures).to(device).permute(0, 3, 1, 2) / 127.5 - 1
