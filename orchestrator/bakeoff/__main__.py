"""Where the `bakeoff` command starts."""

from bakeoff.cli.main import main

__all__ = ["main"]

if __name__ == "__main__":
    main()
