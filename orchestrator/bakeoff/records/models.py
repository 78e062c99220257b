"""What is known of a model, on disk and in memory."""

from collections.abc import Callable
from typing import Literal

from pydantic import AwareDatetime, Field

from bakeoff_judge.record import Record


class ModelInfo(Record):
    name: str
    digest: str | None = None
    size_bytes: int | None = None
    family: str | None = None
    parameter_size: str | None = None
    quantization: str | None = None
    trained_context: int | None = None
    kv_bytes_per_token: int | None = Field(None, description="With an f16 cache.")
    capabilities: tuple[str, ...] | None = Field(None, description="Null: the server did not say.")
    parameters: str | None = Field(None, description="The Modelfile's own options.")
    remote: bool = False
    requires: str | None = Field(None, description="The least version of Ollama that it names.")
    bare_prompts: bool = Field(False, description="Ollama has no chat template to wrap them in.")


class Residency(Record):
    """The server's own account of a loaded model."""

    size_bytes: int
    gpu_bytes: int
    context: int | None = None


class Memory(Record):
    """What the operating system charges to a model server."""

    anonymous_bytes: int
    mapped_bytes: int | None = Field(None, description="Files mapped into it, such as weights.")


class Download(Record):
    name: str
    status: str
    completed_bytes: int | None = None
    total_bytes: int | None = None


OnProgress = Callable[[Download], None]


class PartialDownload(Record):
    name: str = Field(description="Of the file or folder; neither records its model.")
    kind: Literal["pull", "import"]
    size_bytes: int = Field(description="On disk.")
    written_at: AwareDatetime
    in_use: bool = Field(description="A download may still be writing it.")
