"""Where BAKEOFF_API_KEY and BAKEOFF_JUDGE_API_KEY go: to addresses that their owner has typed.

A plan file, a stored run or a saved judge may name any address, so none of them earns a key.
"""

import hashlib

from pydantic import SecretStr

from bakeoff.records.plan import Judge
from bakeoff.records.settings import Settings
from bakeoff.store.database import Store
from bakeoff_judge.record import Record


class _Entrusted(Record):
    """Kept under the name of a key and an address, so that a resume needs no option."""


class _Keyed(Settings):
    typed: dict[str, SecretStr]

    def key_for(self, url: str) -> str | None:
        key = self.typed.get(url.rstrip("/"))
        return key.get_secret_value() if key else super().key_for(url)


async def entrust_keys(
    store: Store, settings: Settings, endpoint: str | None, judge_endpoint: str | None
) -> None:
    """For addresses from the command line, and no others."""
    for url, key in _candidates(settings, endpoint, judge_endpoint):
        await store.preferences.put(_name(url, key), _Entrusted())


async def with_keys(
    store: Store, settings: Settings, endpoint: str | None, judge: Judge | None
) -> Settings:
    typed = {
        url: key
        for url, key in _candidates(settings, endpoint, judge.endpoint if judge else None)
        if await store.preferences.get(_name(url, key), _Entrusted)
    }
    return _Keyed.model_construct(**dict(settings), typed=typed)


def _candidates(
    settings: Settings, endpoint: str | None, judge_endpoint: str | None
) -> list[tuple[str, SecretStr]]:
    pairs = (endpoint, settings.api_key), (judge_endpoint, settings.judge_api_key)
    return [(url.rstrip("/"), key) for url, key in pairs if url and key]


def _name(url: str, key: SecretStr) -> str:
    """Salted and slow, as for a password."""
    secret = key.get_secret_value().encode()
    return f"key {hashlib.scrypt(secret, salt=url.encode(), n=2**14, r=8, p=1).hex()}"
