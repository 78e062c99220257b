"""Runs that may download nothing."""

from collections.abc import Sequence

from bakeoff.records.errors import InputError
from bakeoff.records.figures import size
from bakeoff.records.models import Download

NO_DOWNLOADS = "--no-downloads"


def refuse_downloads(downloads: Sequence[Download]) -> None:
    listed = ", ".join(f"{each.name} ({size(each.total_bytes)})" for each in downloads)
    raise InputError(f"{listed} must be downloaded first; allow that with `downloads`, or pull it.")
