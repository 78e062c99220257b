"""The two secrets of a server, made at first start and readable only by its user."""

import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from bakeoff.records.errors import InputError, OutsideError
from bakeoff.records.settings import Settings

MIN_LENGTH = 16


@dataclass(frozen=True)
class Tokens:
    """`full` may do everything; `sharing` may only submit runs to the leaderboard."""

    full: str = field(repr=False)
    sharing: str = field(repr=False)


def load_tokens(settings: Settings) -> Tokens:
    if settings.token:
        full = _strong(settings.token.get_secret_value(), "BAKEOFF_TOKEN")
    else:
        full = _kept(settings.home / "token")
    return Tokens(full, _kept(settings.home / "sharing-token"))


def _kept(path: Path) -> str:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with (
            FileLock(path.parent / "tokens.lock"),
            open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            if not file.tell():
                file.write(secrets.token_urlsafe(32))
            file.seek(0)
            return _strong(file.read().strip(), str(path))
    except OSError as error:
        raise OutsideError(
            f"Cannot use {path}: {error.strerror}. Set BAKEOFF_HOME to a writable folder."
        ) from error


def _strong(token: str, source: str) -> str:
    if len(token) < MIN_LENGTH or not (token.isascii() and token.isprintable()):
        raise InputError(
            f"{source} must hold at least {MIN_LENGTH} ASCII characters; "
            "remove it and bakeoff makes a token for you."
        )
    return token
