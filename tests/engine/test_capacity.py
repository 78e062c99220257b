import pytest

from bakeoff.records.events import Serving
from bakeoff.records.hardware import GpuReading, Reading
from bakeoff.records.models import ModelInfo, Residency
from bakeoff.records.sample import Options
from bakeoff.serving.capacity import (
    all_fit_on_gpu,
    context_for,
    judge_slots,
    lost_ground,
    slots_that_fit,
    slots_that_pay,
)
from tests.support.runs import GIB, LAPTOP, WORKSTATION


def reading(free_ram=8, free_gpu=None):
    used = None if free_gpu is None else int((24 - free_gpu) * GIB)
    gpu = GpuReading(index=0, memory_total_bytes=24 * GIB, memory_used_bytes=used)
    return Reading(ram_total_bytes=64 * GIB, ram_used_bytes=(64 - free_ram) * GIB, gpus=(gpu,))


def held(on_gpu, context=4096):
    return Residency(size_bytes=4 * GIB, gpu_bytes=on_gpu * GIB, context=context)


def serving(residency, kv_bytes=GIB // 4096):
    """Each slot takes 1 GiB."""
    model = ModelInfo(name="m", size_bytes=5 * GIB, kv_bytes_per_token=kv_bytes)
    options = Options(num_ctx=4096)
    return Serving(
        runtime="docker", api="ollama", model=model, options=options, residency=residency
    )


@pytest.mark.parametrize(
    ("model", "machine", "now", "slots"),
    [
        (serving(held(0)), LAPTOP, reading(free_ram=8), 5),
        (serving(held(4)), WORKSTATION, reading(free_ram=60, free_gpu=4), 3),
        (serving(held(4)), WORKSTATION, reading(free_ram=60, free_gpu=None), 1),
        (serving(held(3)), WORKSTATION, reading(free_gpu=20), 1),
        (serving(None), WORKSTATION, reading(free_gpu=11), 3),
        (serving(None), WORKSTATION, reading(free_gpu=2), 1),
        (serving(held(0), kv_bytes=None), LAPTOP, reading(), 1),
    ],
)
def test_extra_slots_take_at_most_half_of_the_memory_that_is_known_to_be_free(
    model, machine, now, slots
):
    assert slots_that_fit(model, machine, now, loaded=bool(model.residency)) == slots


def test_a_model_that_was_released_needs_its_room_again_where_it_lived():
    now = reading(free_ram=8, free_gpu=20)
    assert slots_that_fit(serving(held(0)), WORKSTATION, now, loaded=False) == 3
    assert slots_that_fit(serving(held(4)), WORKSTATION, now, loaded=False) == 9


@pytest.mark.parametrize(
    ("questions", "fit", "on_gpu", "on_cpu"),
    [(8, 16, 1, 1), (40, 16, 5, 1), (200, 4, 4, 1), (64, 16, 8, 8)],
)
def test_a_judge_on_a_cpu_gets_many_slots_or_one(questions, fit, on_gpu, on_cpu):
    assert judge_slots(questions, fit, WORKSTATION) == on_gpu
    assert judge_slots(questions, fit, LAPTOP) == on_cpu


@pytest.mark.parametrize(("most", "on_cpu"), [(1, 1), (7, 1), (8, 8), (11, 11), (16, 16)])
def test_a_cpu_gets_at_least_eight_slots_or_one(most, on_cpu):
    assert slots_that_pay(most, on_gpu=False) == on_cpu
    assert slots_that_pay(most, on_gpu=True) == most


@pytest.mark.parametrize(("tokens", "context"), [(900, 4096), (4097, 4608), (9216, 9216)])
def test_a_context_is_little_longer_than_it_must_be(tokens, context):
    assert context_for(tokens, least=4096) == context


def test_batching_may_cost_neither_the_gpu_nor_the_context():
    assert not lost_ground(held(4), held(4))
    assert not lost_ground(held(0), held(0))
    assert lost_ground(held(4), held(3))
    assert lost_ground(held(4), held(0))
    assert lost_ground(held(0), held(0, context=2048))


def test_parallel_is_chosen_only_when_everything_is_known_to_fit_on_the_gpu():
    assert all_fit_on_gpu([5 * GIB, 5 * GIB], WORKSTATION, reading(free_gpu=23))
    assert not all_fit_on_gpu([5 * GIB, 5 * GIB], WORKSTATION, reading(free_gpu=12))
    assert not all_fit_on_gpu([5 * GIB, None], WORKSTATION, reading(free_gpu=23))
    assert not all_fit_on_gpu([GIB, GIB], LAPTOP, reading(free_ram=60))
