"""Where the `bakeoff` command starts."""

import gc


def main() -> None:
    # Imports and long runs make many objects and few cycles, so frequent collections only cost.
    gc.set_threshold(100_000, 10, 10)
    from bakeoff.cli.main import run_command

    try:
        run_command()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
