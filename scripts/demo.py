"""Install bakeoff into .venv and run `bakeoff demo`."""

import sys

from environment import run, set_up

set_up()
run("bakeoff", "demo", *sys.argv[1:])
