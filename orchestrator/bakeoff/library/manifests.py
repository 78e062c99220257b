"""Ollama's description of a model, on disk and in a registry."""

from pathlib import Path

from pydantic import BaseModel, Field


class _Blob(BaseModel):
    digest: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")

    def path(self, store: Path) -> Path:
        return store / "blobs" / self.digest.replace(":", "-")


class Layer(_Blob):
    media_type: str = Field(alias="mediaType")
    size: int


class Config(BaseModel):
    model_family: str | None = None
    model_type: str | None = None
    file_type: str | None = None
    renderer: str | None = None
    requires: str | None = None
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


class _Builds(BaseModel):
    """From Ollama 0.40, a name may stand for a build for each runner. Not all are downloaded."""

    manifests: list[_Blob] | None = None


def read_manifest(store: Path, path: Path) -> Manifest:
    builds = [
        build.path(store)
        for build in _Builds.model_validate_json(path.read_bytes()).manifests or ()
    ]
    return Manifest.model_validate_json(next(filter(Path.exists, builds), path).read_bytes())
