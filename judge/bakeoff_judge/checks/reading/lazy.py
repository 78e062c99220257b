"""Regular expressions that cost a command nothing until it grades."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but compiled when first used."""
    return cast(re.Pattern[str], _Uncompiled(source, flags))
