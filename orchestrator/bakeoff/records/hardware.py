"""The machine, and readings of it. Unknown is null."""

from typing import Literal

from pydantic import Field

from bakeoff_judge.record import Record


class Gpu(Record):
    vendor: Literal["nvidia", "amd", "apple", "intel"]
    name: str
    memory_bytes: int | None = None
    unified: bool = Field(False, description="It holds models in the machine's RAM.")
    driver: str | None = None


class Machine(Record):
    hostname: str | None = None
    os: str
    cpu: str
    cores: int = Field(description="Physical cores that this process may use, quota included.")
    ram_bytes: int = Field(gt=0)
    gpus: tuple[Gpu, ...] = ()
    nvidia_failed: bool = Field(False, description="nvidia-smi is installed, but listed no GPU.")


class GpuReading(Record):
    index: int
    name: str | None = None
    utilization: float | None = Field(None, description="Percent.")
    memory_used_bytes: int | None = None
    memory_total_bytes: int | None = None
    power_watts: float | None = None
    temperature_c: float | None = None
    throttled: bool | None = None


class Reading(Record):
    cpu: float | None = Field(None, description="Percent of all cores.")
    ram_used_bytes: int | None = None
    ram_total_bytes: int | None = None
    swap_used_bytes: int | None = None
    gpus: tuple[GpuReading, ...] = ()


class Energy(Record):
    joules: float = Field(ge=0)
    source: Literal["counter", "power"]


class Finding(Record):
    """One line of `bakeoff doctor`. A finding that is `ok` may still suggest a `fix`."""

    name: str
    ok: bool
    detail: str
    fix: str | None = None
