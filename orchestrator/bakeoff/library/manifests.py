"""Ollama's description of a model, on disk and in a registry."""

from pathlib import Path

from pydantic import BaseModel, Field


class Layer(BaseModel):
    media_type: str = Field(alias="mediaType")
    digest: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")
    size: int

    def path(self, store: Path) -> Path:
        return store / "blobs" / self.digest.replace(":", "-")


class Config(BaseModel):
    model_family: str | None = None
    model_type: str | None = None
    file_type: str | None = None
    renderer: str | None = None
    remote_host: str | None = None
    capabilities: tuple[str, ...] | None = None


class Manifest(BaseModel):
    config: Layer
    layers: list[Layer] | None = None

    @property
    def size(self) -> int:
        return self.config.size + sum(layer.size for layer in self.layers or ())

    def layer(self, kind: str) -> Layer | None:
        media_type = f"application/vnd.ollama.image.{kind}"
        return next((layer for layer in self.layers or () if layer.media_type == media_type), None)

    def read_config(self, store: Path) -> Config:
        return Config.model_validate_json(self.config.path(store).read_bytes())
