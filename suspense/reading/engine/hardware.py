"""Which device and which arithmetic this machine is fastest at."""

from __future__ import annotations

from dataclasses import dataclass

import torch

from suspense.errors import InputError

PRECISIONS = ("int8", "bfloat16", "float32")


@dataclass(frozen=True)
class Hardware:
    """`precision` is that of the weights' multiplications; `dtype` that of all other products.

    `int8_limit` is the largest size of a rounded weight.
    """

    device: torch.device
    precision: str
    dtype: torch.dtype
    int8_limit: int


def choose_hardware(device: str | None = None, precision: str | None = None) -> Hardware:
    """The fastest choice for whatever is not named."""
    chosen = _device(device)
    cpu = torch.cpu.get_capabilities() if chosen.type == "cpu" else {}
    has_int8 = bool(cpu.get("avx2")) and torch.backends.mkldnn.is_available()
    # Without VNNI, pairs of products are summed in 16 bits, which full-size weights would overflow.
    limit = 127 if cpu.get("avx512_vnni") or cpu.get("avx_vnni") else 63
    # Without these flags, bfloat16 is emulated and slow.
    has_bfloat16 = bool(cpu.get("avx512_bf16") or cpu.get("amx_bf16")) or (
        chosen.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    )
    precision = precision or ("int8" if has_int8 else "bfloat16" if has_bfloat16 else "float32")
    if precision not in PRECISIONS:
        raise InputError(f"There is no precision {precision!r}. Use {', '.join(PRECISIONS)}.")
    if precision == "int8" and not has_int8:
        raise InputError("int8 needs an x86 processor with AVX2. Leave the precision out.")
    half = precision == "bfloat16" or (precision == "int8" and has_bfloat16)
    return Hardware(chosen, precision, torch.bfloat16 if half else torch.float32, limit)


def _device(name: str | None) -> torch.device:
    if name is None:
        gpu = "cuda" if torch.cuda.is_available() else torch.backends.mps.is_available() and "mps"
        return torch.device(gpu or "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"This machine has no device {name!r}. Try cpu, cuda or mps.") from error
