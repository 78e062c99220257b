"""Where the `bakeoff` command starts."""

import atexit
import os
import sys
from contextlib import suppress

from bakeoff.cli.main import run_command


def main() -> None:
    try:
        run_command()
    except SystemExit as ending:
        # The user's own grader may hold files that only Python's usual ending closes.
        if isinstance(ending.code, int) and not any(a.startswith("--grader") for a in sys.argv):
            _exit_at_once(ending.code)
        raise


def _exit_at_once(code: int) -> None:
    """Taking every module apart would add half as much again to a short command."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


if __name__ == "__main__":
    main()
