"""Fetching a large file, in a way that can stop and resume."""

import asyncio
import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx


async def download_file(
    http: httpx.AsyncClient, url: str, path: Path, size: int, on_bytes: Callable[[int], None]
) -> str:
    """Goes on from what `path` already holds, and returns the whole file's SHA-256."""
    with path.open("ab+") as target:
        target.seek(0)
        hashed = await asyncio.to_thread(hashlib.file_digest, target, "sha256")
        if target.tell() < size:
            rest = {"Range": f"bytes={target.tell()}-"} if target.tell() else {}
            async with http.stream("GET", url, headers=rest) as response:
                if response.raise_for_status().status_code != 206:
                    target.truncate(target.seek(0))
                    hashed = hashlib.sha256()
                async for block in response.aiter_bytes(2**20):
                    target.write(block)
                    hashed.update(block)
                    on_bytes(target.tell())
    return hashed.hexdigest()
