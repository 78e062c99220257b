"""How much a file may hold. Each is far above real use and is checked before the work it bounds."""

from bakeoff_judge.errors import InputError

MAX_SUITE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_XML_TAGS = 2_000_000
MAX_VALUES = 1_000_000
MAX_COLUMNS = 200
MAX_NESTING = 50


class Budget:
    """Counts what a file expands to: aliases, shared strings and templates multiply its text."""

    def __init__(self) -> None:
        self.values = 0
        self.characters = 0

    def spend(self, values: int = 0, characters: int = 0) -> None:
        self.values += values
        self.characters += characters
        if self.values > MAX_VALUES:
            raise InputError(f"it expands to more than {MAX_VALUES:,} values or cells; split it")
        if self.characters > MAX_SUITE_BYTES:
            raise InputError(f"it expands to more than {MAX_SUITE_BYTES:,} characters; split it")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"it nests more than {MAX_NESTING} levels deep; flatten it")
