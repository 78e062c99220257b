"""A folder for each server that may be running, made before it starts and removed after it ends.

So a start that finds no lease of a dead owner knows at once that nothing was left behind.
"""

import secrets
from pathlib import Path

from bakeoff.records.errors import OutsideError
from bakeoff.records.plan import RuntimeKind
from bakeoff.store.owners import current_owner, is_alive


def new_lease(home: Path, kind: RuntimeKind) -> Path:
    try:
        lease = home / "servers" / f"{kind}-{current_owner(home)}-{secrets.token_hex(4)}"
        lease.mkdir(parents=True)
    except OSError as error:
        raise OutsideError(
            f"{home} cannot be written ({error.strerror}); mend that or set BAKEOFF_HOME."
        ) from None
    return lease.resolve()


def abandoned_leases(home: Path, kind: RuntimeKind) -> list[Path]:
    return [
        lease.resolve()
        for lease in home.glob(f"servers/{kind}-*-*")
        if not is_alive(home, lease.name.split("-")[1])
    ]
