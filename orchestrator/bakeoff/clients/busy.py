"""Waiting for a server that turns requests away for now, by a rate limit or while it loads."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import monotonic, time

BUSY_STATUSES = (429, 503, 529)
# Rate limits are counted by the minute, so a refusal that outlasts one will not lift soon.
_UNEXPLAINED_S = 70
_LEAST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 8


class BusySpell:
    """One for all requests to a server, so that a spell that lasts is waited out only once."""

    def __init__(self, limit_s: float) -> None:
        self.pauses = 0
        self._limit_s = limit_s
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        return 0 if self._since is None else monotonic() - self._since

    def end(self) -> None:
        self._since = None

    async def pause(self, asked_s: float | None, loading: bool) -> bool:
        """False, at once, where the wait would pass the limit."""
        self._since = self._since or monotonic()
        explained = loading or asked_s is not None
        left = (self._limit_s if explained else min(self._limit_s, _UNEXPLAINED_S)) - self.seconds
        if left <= (asked_s or 0):
            return False
        backoff = min(max(self.seconds / 2, _LEAST_PAUSE_S), _LONGEST_PAUSE_S, left)
        self.pauses += 1
        await asyncio.sleep(max(asked_s or 0, backoff))
        return True


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The standard header holds seconds or a date; the other is OpenAI's."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) / per_second)
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time())
    return None
