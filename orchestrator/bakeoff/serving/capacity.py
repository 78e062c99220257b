"""What fits in memory: how long a context, how many models, how many answers at once."""

import math
import re
from collections.abc import Iterable, Sequence

from bakeoff.records.events import Serving
from bakeoff.records.hardware import Machine, Reading
from bakeoff.records.models import Residency

MAX_SLOTS = 16
# Of the free memory, what extra slots or extra models may take.
SLOT_SHARE = 0.5
MODEL_SHARE = 0.9
# Each of a judge's slots reads the rubric afresh, so it must have a few answers to mark.
QUESTIONS_PER_SLOT = 8
# On a CPU, a handful of slots gain little or even lose.
LEAST_CPU_SLOTS = 8
_CONTEXT_STEP = 512
_FIGURES = re.compile(r"[0-9]+[^\w]?")
# A loaded model needs its weights, and about this much more for buffers and context.
_OVERHEAD_SHARE, _OVERHEAD_BYTES = 0.2, 2**30


def tokens_at_most(texts: Iterable[str | None]) -> int:
    """Errs high for prose in any script and for figures, with room for the chat template."""
    return sum(_tokens_at_most(text) + 16 for text in texts if text) + 64


def _tokens_at_most(text: str) -> int:
    """Many models take a token for each digit, and one for what stands between two numbers."""
    prose = _FIGURES.sub("", text)
    return len(prose.encode()) * 2 // 5 + len(text) - len(prose)


def context_for(tokens: int, least: int) -> int:
    return max(least, math.ceil(tokens / _CONTEXT_STEP) * _CONTEXT_STEP)


def all_fit_on_gpu(sizes: Sequence[int | None], machine: Machine, now: Reading) -> bool:
    if not machine.gpus or None in sizes:
        return False
    return sum(map(loaded_size, sizes)) <= _free_bytes(machine, now, on_gpu=True) * MODEL_SHARE


def slots_that_fit(
    serving: Serving, machine: Machine, now: Reading, sharers: int = 1, *, loaded: bool
) -> int:
    """`serving` is on one slot. A model that is not `loaded` now has yet to fit too."""
    residency, model = serving.residency, serving.model
    per_slot = (model.kv_bytes_per_token or 0) * (serving.options.num_ctx or 0)
    if not per_slot or (residency and 0 < residency.gpu_bytes < residency.size_bytes):
        return 1
    on_gpu = residency.gpu_bytes > 0 if residency else bool(machine.gpus)
    size = residency.size_bytes if residency else loaded_size(model.size_bytes)
    free = _free_bytes(machine, now, on_gpu) - (0 if loaded else size)
    return max(1, min(MAX_SLOTS, 1 + int(free * SLOT_SHARE / sharers / per_slot)))


def slots_that_pay(most: int, on_gpu: bool) -> int:
    return most if on_gpu or most >= LEAST_CPU_SLOTS else 1


def judge_slots(questions: int, fit: int, machine: Machine) -> int:
    return slots_that_pay(min(fit, math.ceil(questions / QUESTIONS_PER_SLOT)), bool(machine.gpus))


def lost_ground(alone: Residency | None, batched: Residency | None) -> bool:
    """Whether more slots pushed the model off the GPU or shrank its context."""
    if batched is None:
        return False
    if 0 < batched.gpu_bytes < batched.size_bytes:
        return True
    return alone is not None and (
        (alone.gpu_bytes > 0 and batched.gpu_bytes == 0)
        or (batched.context or 0) < (alone.context or 0)
    )


def loaded_size(size_bytes: int | None) -> int:
    return int((size_bytes or 0) * (1 + _OVERHEAD_SHARE)) + _OVERHEAD_BYTES


def _free_bytes(machine: Machine, now: Reading, on_gpu: bool) -> int:
    """What cannot be read counts as full."""
    if on_gpu and not all(gpu.unified for gpu in machine.gpus):
        if len(now.gpus) != len(machine.gpus):
            return 0
        own_memory = [g for g, card in zip(now.gpus, machine.gpus, strict=True) if not card.unified]
        rooms = [(gpu.memory_total_bytes, gpu.memory_used_bytes) for gpu in own_memory]
    elif on_gpu and not machine.gpus:
        rooms = []
    else:
        rooms = [(now.ram_total_bytes, now.ram_used_bytes)]
    return sum(total - used for total, used in rooms if total and used is not None)
