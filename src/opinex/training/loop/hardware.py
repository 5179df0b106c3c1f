"""The device that training runs on."""

import platform
import re
import shutil
import sys
import time
from pathlib import Path

import torch

from opinex.errors import OpinexError

# What converting a product's factors adds to its time.
_BF16_OVERHEAD, _INT8_OVERHEAD = 1.25, 1.8


def device_named(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise OpinexError(
            f"The device {name!r} cannot be used: {str(error).splitlines()[0].rstrip('.')}. "
            "Use `device='cpu'`, or install a torch build for that device."
        ) from None
    return device


def precision_for(setting: str, device: torch.device) -> str:
    """bf16 and int8 speed some processors up and slow others, so they are timed."""
    if setting == "int8" and not (device.type == "cpu" and has_compiler()):
        raise OpinexError("precision=int8 needs `device='cpu'` and the C++ compiler g++. Try precision=fastest.")
    if setting not in ("auto", "fastest"):
        return setting
    if device.type != "cpu":
        return "bf16" if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    seconds = {"fp32": _product_seconds(torch.float32), "bf16": _BF16_OVERHEAD * _product_seconds(torch.bfloat16)}
    # Where bf16 pays, int8 has the faster products and yet the slower steps.
    if setting == "fastest" and seconds["fp32"] < seconds["bf16"] and has_compiler():
        seconds["int8"] = _INT8_OVERHEAD * _product_seconds(torch.int8)
    return min(seconds, key=seconds.__getitem__)


def has_compiler() -> bool:
    return sys.platform == "linux" and shutil.which("g++") is not None


def _product_seconds(dtype: torch.dtype) -> float:
    left, right = torch.ones(256, 384, dtype=dtype), torch.ones(768, 384, dtype=dtype).T
    product = torch._int_mm if dtype == torch.int8 else torch.mm
    timings = []
    for _ in range(6):
        start = time.perf_counter()
        product(left, right)
        timings.append(time.perf_counter() - start)
    return min(timings)


def processor_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type != "cpu":
        return "Apple GPU (mps)" if device.type == "mps" else f"{device.type} device"
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    return named[1] if named else platform.machine()


def describe(device: torch.device, precision: str) -> str:
    if device.type != "cpu":
        return f"{processor_name(device)}, {precision}"
    threads = torch.get_num_threads()
    return f"{processor_name(device)}, {threads} thread{'s' * (threads > 1)}, {precision}"
