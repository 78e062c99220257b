"""llama.cpp's server for the tests. conda-forge's build is slow, but the model is tiny."""

import os
import sys

from lab_images import LAB

from bakeoff.records.errors import BakeoffError

_BUILD = 9222
_PREFIX = LAB / f"llama-{_BUILD}"


async def fetch_llama_server() -> None:
    if sys.platform != "linux":
        return
    if not (_PREFIX / "complete").exists():
        print("lab: fetching llama.cpp", file=sys.stderr)
        await _install()
        (_PREFIX / "complete").touch()
    os.environ["BAKEOFF_LAB_LLAMA"] = str(_PREFIX / "bin" / "llama-server")


async def _install() -> None:
    import rattler
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    gateway = rattler.Gateway(cache_dir=LAB / "home" / "ollama" / "index")
    system, wanted = rattler.VirtualPackage.detect(), [f"llama.cpp =={_BUILD} cpu*"]
    try:
        found = await rattler.solve(["conda-forge"], wanted, gateway, virtual_packages=system)
        await rattler.install(found, _PREFIX, cache_dir=LAB / "packages", show_progress=False)
    except (GatewayError, InstallerError, SolverError) as error:
        raise BakeoffError(str(error)) from None
