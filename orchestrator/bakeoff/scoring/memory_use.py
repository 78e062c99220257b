"""How much memory a model takes, and where."""

from dataclasses import dataclass

from bakeoff.records.events import Serving
from bakeoff.records.hardware import Machine
from bakeoff.records.models import Memory, Residency


@dataclass(frozen=True)
class Shares:
    """From 0 to 1: of the memory that the model lives in, and of the machine's RAM."""

    home: float | None = None
    ram: float | None = None


def memory_bytes(residency: Residency | None, memory: Memory | None) -> int | None:
    """Either account can miss a part: the system sees no GPU memory, the server no overhead."""
    accounts = [
        residency.size_bytes if residency else 0,
        memory.anonymous_bytes + (memory.mapped_bytes or 0) if memory else 0,
    ]
    # What the system charges for a model on a GPU is mostly a spare mapping of its weights.
    return (accounts[0] if residency and residency.gpu_bytes else max(accounts)) or None


def gpu_share(residency: Residency | None) -> float | None:
    if not residency or residency.size_bytes <= 0:
        return None
    return min(residency.gpu_bytes / residency.size_bytes, 1)


def is_on_gpu(residency: Residency | None) -> bool:
    """Wholly, but for rounding."""
    return (gpu_share(residency) or 0) >= 0.99


def memory_shares(serving: Serving | None, machine: Machine | None) -> Shares:
    """Unknown for a server on another machine, whose memory we cannot see."""
    size = serving and memory_bytes(serving.residency, serving.memory)
    if not serving or not serving.local or not machine or not size:
        return Shares()
    on_gpu = serving.residency.gpu_bytes if serving.residency else 0
    cards = [gpu.memory_bytes for gpu in machine.gpus if not gpu.unified]
    if not serving.residency and cards:
        return Shares()
    if not on_gpu or (machine.gpus and not cards):
        return Shares(home=size / machine.ram_bytes, ram=size / machine.ram_bytes)
    ram = max(size - on_gpu, 0) / machine.ram_bytes
    gpu_bytes = sum(card or 0 for card in cards)
    return Shares(home=max(on_gpu / gpu_bytes, ram) if gpu_bytes else None, ram=ram)
