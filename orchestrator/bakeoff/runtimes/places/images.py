"""Looking for a container image, and pulling it."""

import asyncio
from typing import Any

from bakeoff.records.errors import OutsideError
from bakeoff.records.models import Download, OnProgress
from bakeoff.runtimes.places.docker_engine import Engine, asking_docker
from bakeoff.telemetry.sensor import in_thread


def has_image(engine: Engine, image: str) -> bool:
    from docker.errors import NotFound

    with asking_docker(f"look for {image}"):
        try:
            engine.api.inspect_image(image)  # type: ignore[no-untyped-call]
        except NotFound:
            return False
    return True


async def pull_image(engine: Engine, image: str, deadline: float, on_progress: OnProgress) -> None:
    from urllib3.exceptions import HTTPError

    try:
        await _pull(engine, image, deadline, on_progress)
    except (TimeoutError, HTTPError):
        raise OutsideError(f"The pull of {image} broke off; try again.") from None


async def _pull(engine: Engine, image: str, deadline: float, on_progress: OnProgress) -> None:
    def begin() -> Any:
        with asking_docker(f"pull {image}"):
            return engine.api.pull(image, stream=True, decode=True)

    on_progress(Download(name=image, status="downloading"))
    lines = await asyncio.wait_for(in_thread(begin), deadline)
    layers: dict[str, tuple[int, int]] = {}
    while line := await asyncio.wait_for(in_thread(lambda: next(lines, None)), deadline):
        if "error" in line:
            raise OutsideError(f"Docker could not pull {image} ({line['error']}); try again.")
        status, counts = line.get("status"), line.get("progressDetail") or {}
        if status == "Downloading" and counts.get("total"):
            layers[line["id"]] = (counts.get("current", 0), counts["total"])
        elif status == "Download complete" and line["id"] in layers:
            layers[line["id"]] = (layers[line["id"]][1],) * 2
        if layers:
            done, total = map(sum, zip(*layers.values(), strict=True))
            status = "downloading" if done < total else "unpacking"
            on_progress(
                Download(name=image, status=status, completed_bytes=done, total_bytes=total)
            )
