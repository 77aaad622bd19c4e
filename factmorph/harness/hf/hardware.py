"""Where a local model runs, and in what precision."""

import gc
from dataclasses import dataclass

import torch

from factmorph.errors import InvalidInput
from factmorph.harness.checkpoints import cause


@dataclass(frozen=True)
class Hardware:
    device: str
    dtype: str

    @property
    def kind(self) -> str:
        return self.device.partition(":")[0]

    @property
    def device_map(self) -> str:
        """Plain "cuda" spreads the layers evenly over the GPUs, leaving each room for a batch."""
        return "auto" if self.device == "cuda" else self.device

    @property
    def multiplies_with_mkl(self) -> bool:
        """Torch's x86 builds use MKL for float32, and oneDNN only for 16 bits."""
        has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
        return (self.kind, self.dtype) == ("cpu", "float32") and has_both

    def release_memory(self) -> None:
        gc.collect()
        if self.kind == "cuda":
            torch.cuda.empty_cache()


def choose_hardware(device: str | None, dtype: str | None) -> Hardware:
    device = device or _best_device()
    try:
        torch.ones(1, device=device).item()
    except Exception as error:  # Each missing back end raises its own kind.
        raise InvalidInput(
            f"--device {device} cannot be used ({cause(error)}). Leave it out, or give cpu."
        ) from None
    return Hardware(device, dtype or ("bfloat16" if _has_bfloat16(device) else "float32"))


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _has_bfloat16(device: str) -> bool:
    """In hardware: where it is only emulated, it is several times slower than float32."""
    if device.startswith("cuda"):
        return bool(torch.cuda.get_device_capability(device)[0] >= 8)
    if device.startswith("mps"):
        return bool(torch.backends.mps.is_macos_or_newer(14, 0))
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
