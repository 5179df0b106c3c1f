"""The device that training runs on."""

import platform
import re
import time
from pathlib import Path

import torch

from opinex.errors import OpinexError


def device_named(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise OpinexError(
            f"The device {name!r} cannot be used: {str(error).splitlines()[0].rstrip('.')}. "
            "Use --device cpu, or install a torch build for that device."
        ) from None
    return device


def bf16_is_faster(device: torch.device) -> bool:
    """It doubles the speed of some processors and slows others, so it is timed."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return _product_seconds(torch.bfloat16) < 0.8 * _product_seconds(torch.float32)


def _product_seconds(dtype: torch.dtype) -> float:
    left, right = torch.ones(256, 384, dtype=dtype), torch.ones(768, 384, dtype=dtype)
    timings = []
    for _ in range(6):
        start = time.perf_counter()
        torch.nn.functional.linear(left, right)
        timings.append(time.perf_counter() - start)
    return min(timings)


def describe(device: torch.device, *, bf16: bool) -> str:
    precision = "bf16" if bf16 else "fp32"
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, {precision}"
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    threads = torch.get_num_threads()
    return f"{named[1] if named else platform.machine()}, {threads} thread{'s' * (threads > 1)}, {precision}"
