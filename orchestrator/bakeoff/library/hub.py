"""Downloading a safetensors model from Hugging Face, in a way that can stop and resume."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bakeoff.clients.downloads import download_file
from bakeoff.records.errors import InputError, NotFoundError, OutsideError

# What Ollama's converter reads.
_NEEDED = re.compile(
    r"model[\w.-]*\.safetensors|tokenizer\.model|chat_template\.jinja"
    r"|(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens)\.json"
)


class _Large(BaseModel):
    sha256: str = Field(alias="oid")


class HubFile(BaseModel):
    path: str
    size: int = 0
    oid: str = Field(pattern=r"^[0-9a-f]+$")
    lfs: _Large | None = None


class Repository:
    def __init__(self, http: httpx.AsyncClient, name: str) -> None:
        self._http = http
        self._name = name

    async def files(self) -> list[HubFile]:
        response = await self._http.get(f"api/models/{self._name}/tree/main", timeout=10)
        # To a stranger, the hub answers 401 both for a private model and for none.
        if response.status_code in (401, 404):
            raise NotFoundError(
                f"Hugging Face has no model {self._name}; check the name or, if it is private, "
                "set HF_TOKEN."
            )
        listed = TypeAdapter(list[HubFile]).validate_json(response.raise_for_status().content)
        needed = [file for file in listed if _NEEDED.fullmatch(file.path)]
        if not any(file.path.endswith(".safetensors") for file in needed):
            raise InputError(
                f"{self._name} has no safetensors weights; if it has GGUF files, "
                f"name it hf.co/{self._name}."
            )
        return needed

    async def read(self, file: HubFile) -> bytes:
        return (await self._http.get(self._url(file))).raise_for_status().content

    async def download(self, file: HubFile, path: Path, on_bytes: Callable[[int], None]) -> str:
        """Goes on from what `path` already holds, and returns the whole file's SHA-256."""
        sha256 = await download_file(self._http, self._url(file), path, file.size, on_bytes)
        if path.stat().st_size != file.size or (file.lfs and file.lfs.sha256 != sha256):
            path.unlink()
            raise OutsideError(f"{file.path} of {self._name} arrived damaged; try again.")
        return sha256

    def _url(self, file: HubFile) -> str:
        return f"{self._name}/resolve/main/{file.path}"


@asynccontextmanager
async def open_repository(name: str) -> AsyncIterator[Repository]:
    """HF_ENDPOINT, HF_TOKEN and a stored login mean what they do to the hub's own client."""
    from huggingface_hub import constants, get_token

    token = get_token()
    try:
        async with httpx.AsyncClient(
            base_url=constants.ENDPOINT,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(max(60, constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=5),
            follow_redirects=True,
        ) as http:
            yield Repository(http, name)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        remedy = f"accept its terms at https://huggingface.co/{name} and set HF_TOKEN"
        raise OutsideError(
            f"Hugging Face refuses {name} (HTTP {status}); "
            f"{remedy if status in (401, 403) else 'try again later'}."
        ) from None
    except (httpx.HTTPError, ValidationError):
        raise OutsideError(
            f"Hugging Face cannot be reached for {name}; check the connection and try again."
        ) from None
