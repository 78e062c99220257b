"""Where the `bakeoff` command starts."""

import gc
import os

from bakeoff.cli.main import run_command


def main() -> None:
    # Imports and long runs make many objects and few cycles, so frequent collections only cost.
    gc.set_threshold(100_000, 10, 10)
    # A plugin would see every prompt that is validated, and looking for any slows the start.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    try:
        run_command()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
