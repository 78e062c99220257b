"""What the environment decides. Secrets live here and never in a record."""

import os
import posixpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

from platformdirs import user_data_path
from pydantic import Field, Json, SecretStr

from bakeoff_judge.record import Record


class Settings(Record):
    home: Path = Field(default_factory=lambda: user_data_path("bakeoff", appauthor=False))
    ollama_image: str | None = None
    ollama_models: Path | None = None
    host_models: str | None = None
    docker_network: str | None = None
    api_key: SecretStr | None = None
    judge_api_key: SecretStr | None = None
    api_keys: Json[dict[str, SecretStr]] = Field(default_factory=dict)
    token: SecretStr | None = None
    share_token: SecretStr | None = None
    stall_seconds: float = Field(600, gt=0)
    request_seconds: float = Field(3600, gt=0)

    def key_for(self, url: str) -> str | None:
        """A key goes to the address that it is listed under and to paths below; nearest wins."""
        keys = {_steps(known): key for known, key in self.api_keys.items()}
        steps = _steps(url)
        above = [known for known in keys if steps[: len(known)] == known]
        return keys[max(above, key=len)].get_secret_value() if above else None


def _steps(url: str) -> tuple[str, ...]:
    """As a server reads them, so that `/a/../b` is not below `/a`."""
    parts = urlsplit(url)
    path = posixpath.normpath(f"/{unquote(parts.path)}")
    return parts.scheme, parts.netloc.lower(), *filter(None, path.split("/"))


def read_settings() -> Settings:
    variables = {name: f"BAKEOFF_{name.upper()}" for name in Settings.model_fields}
    variables["ollama_models"] = "OLLAMA_MODELS"
    given = {name: os.environ.get(variable) for name, variable in variables.items()}
    return Settings.model_validate({name: value for name, value in given.items() if value})
