"""`RUN FORMAT WEIGHTS` in; out come a line of JSON that names the file, and then the file."""

import asyncio
import json
import sys
from typing import cast

from bakeoff.app.exporting import Format, export_run
from bakeoff.app.opening import open_store
from bakeoff.records.errors import BakeoffError
from bakeoff.records.events import Event
from bakeoff.records.plan import Weights
from bakeoff.records.settings import read_settings


async def _events(run_id: str) -> list[Event]:
    async with open_store(read_settings().home) as store:
        return await store.events(run_id)


def main(run_id: str, format: str, weights: str) -> None:
    try:
        export = export_run(
            asyncio.run(_events(run_id)),
            cast(Format, format),
            Weights.model_validate_json(weights) if weights else None,
        )
    except BakeoffError as error:
        sys.exit(str(error))
    head = json.dumps({"media_type": export.media_type, "filename": export.filename})
    sys.stdout.buffer.writelines([head.encode(), b"\n", export.content])


if __name__ == "__main__":
    main(*sys.argv[1:])
