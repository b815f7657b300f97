"""Where this process computes, and in what precision."""

import os
from typing import Literal, NamedTuple

import torch

from phonosweep.errors import InputError
from phonosweep.learners.sip.settings import Precision

Device = Literal["auto", "cpu", "cuda"]


class Process(NamedTuple):
    index: int  # type: ignore[assignment]
    count: int  # type: ignore[assignment]
    device: torch.device


def this_process(device: Device = "auto") -> Process:
    """As `accelerate launch` numbered it. No process group is made, so no process can hang another."""
    index, count = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return Process(index, count, torch.device("cpu"))
    local, found = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if local >= found or not torch.cuda.is_available():
        raise InputError(
            f"this job needs GPU {local}, but torch {torch.__version__} can use "
            f"{found if torch.cuda.is_available() else 'none'}; "
            "check the job's resources and torch's build, or set device: cpu"
        )
    torch.cuda.set_device(local)
    return Process(index, count, torch.device("cuda", local))


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def precision_on(device: torch.device, precision: Precision, bf16_pays: bool) -> Precision:
    if precision != "auto":
        return precision
    return "bf16" if bf16_pays and has_bf16(device) else "fp32"


def autocast(precision: Precision, device: torch.device) -> torch.autocast:
    """Weights and moments are always fp32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16", cache_enabled=False)


def seed_dropout(device: torch.device, seed: int) -> None:
    """torch.manual_seed takes milliseconds, for the devices that are not there."""
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)
