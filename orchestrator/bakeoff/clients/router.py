"""llama-server in router mode, which keeps several models and fits each in the memory left."""

import asyncio
from time import perf_counter
from typing import Any

from bakeoff.clients.names import name_key
from bakeoff.clients.pauses import PauseWatch
from bakeoff.clients.wire import Wire, WireError
from bakeoff.records.errors import OutsideError

_POLL_S = 0.02


def is_routed(entry: dict[str, Any]) -> bool:
    """Of an entry of `/v1/models`."""
    return entry.get("owned_by") == "llamacpp" and isinstance(entry.get("status"), dict)


class Router:
    """It answers an order at once, and tells in its list of models when it is done."""

    def __init__(self, wire: Wire, orders_url: str) -> None:
        self._wire = wire
        self._orders_url = orders_url

    async def load(self, model: str) -> float | None:
        start, pauses = perf_counter(), self._wire.busy.pauses
        with PauseWatch() as watch:
            if not await self._order("load", model):
                return None
            while (state := await self._state(model)) not in ("loaded", "unloaded"):
                if perf_counter() - start > (limit := self._wire.stall_seconds):
                    raise OutsideError(
                        f"llama-server had not loaded {model} after {limit:g} s; raise "
                        "BAKEOFF_STALL_SECONDS if it is only slow."
                    )
                await asyncio.sleep(_POLL_S)
        if state == "unloaded":
            raise OutsideError(f"llama-server could not load {model}; see its log.")
        return None if watch.paused or self._wire.busy.pauses > pauses else perf_counter() - start

    async def unload(self, model: str) -> None:
        if await self._state(model) != "unloaded" and await self._order("unload", model):
            while await self._state(model) != "unloaded":
                await asyncio.sleep(_POLL_S)

    async def _order(self, action: str, model: str) -> bool:
        """False where it is so already, or a proxy passes on nothing but `/v1`."""
        try:
            await self._wire.json("POST", f"{self._orders_url}/{action}", {"model": model})
        except WireError as error:
            if error.kind != "refused":
                raise
            return False
        return True

    async def _state(self, model: str) -> str:
        reply = await self._wire.json("GET", "models")
        with self._wire.parsing():
            states = {name_key(entry["id"]): entry["status"]["value"] for entry in reply["data"]}
            return str(states.get(name_key(model), "unloaded"))
