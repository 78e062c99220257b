"""What the environment decides. Secrets live here and never in a record."""

from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from bakeoff.records.errors import InputError

OLLAMA_VERSION = "0.24.0"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BAKEOFF_", env_ignore_empty=True, populate_by_name=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("bakeoff", appauthor=False))
    ollama_image: str | None = None
    ollama_models: Path | None = Field(None, validation_alias="OLLAMA_MODELS")
    host_models: str | None = None
    docker_network: str | None = None
    api_key: SecretStr | None = None
    judge_api_key: SecretStr | None = None
    api_keys: dict[str, SecretStr] = {}
    token: SecretStr | None = None
    share_token: SecretStr | None = None
    stall_seconds: float = Field(600, gt=0)
    request_seconds: float = Field(3600, gt=0)

    def key_for(self, url: str) -> str | None:
        """A key goes only to the server that it was given for, whatever a request names."""
        for known, key in self.api_keys.items():
            if urlsplit(known)[:2] == urlsplit(url)[:2]:
                return key.get_secret_value()
        return None


def read_settings() -> Settings:
    try:
        return Settings()
    except SettingsError:
        raise InputError('BAKEOFF_API_KEYS must be JSON, like {"https://host": "key"}.') from None
