"""What a registry says of a model before its download, and whether it has one at all."""

from contextlib import suppress
from typing import NamedTuple

import httpx
from pydantic import ValidationError

from bakeoff.clients.wire import is_loopback
from bakeoff.library.manifests import Config, Manifest
from bakeoff.library.names import name_parts
from bakeoff.library.needs import Need, stated_needs
from bakeoff.records.errors import InputError, NotFoundError, OutsideError
from bakeoff.runtimes.ollama.versions import CURRENT, GET_NEWER, is_older

_ACCEPT = {"Accept": "application/vnd.docker.distribution.manifest.v2+json"}


class Listing(NamedTuple):
    """Empty if the registry answers but will not say."""

    size: int | None = None
    needs: tuple[Need, ...] = ()
    lacks_template: bool = False  # Its file may still hold one.


async def look_up(name: str, puller: str | None) -> Listing:
    """`puller` is the version of Ollama that would pull it: the answer depends on that."""
    host, namespace, model, tag = name_parts(name)
    local = is_loopback(f"http://{host}")
    try:
        async with httpx.AsyncClient(
            base_url=f"{'http' if local else 'https'}://{host}/v2/{namespace}/{model}",
            headers={"User-Agent": f"ollama/{puller} (bakeoff)"} if puller else {},
            timeout=httpx.Timeout(10, connect=5),
            follow_redirects=True,
            trust_env=not local,
        ) as http:
            response = await http.get(f"manifests/{tag}", headers=_ACCEPT)
            with suppress(ValidationError):
                return await _listing(http, Manifest.model_validate_json(response.content))
    except (httpx.HTTPError, httpx.InvalidURL):
        raise OutsideError(
            f"{name} is not installed, and {host} cannot be reached; check the connection."
        ) from None
    if response.status_code == 404:
        raise NotFoundError(f"There is no model {name}, here or at {host}; check its name and tag.")
    if response.status_code != 412 or not puller:
        return Listing()
    if not is_older(puller, CURRENT):
        raise too_new(name, puller)
    listing = await look_up(name, CURRENT)
    return listing._replace(needs=(*listing.needs, Need(CURRENT, "for the registry to give it")))


def too_new(name: str, puller: str | None) -> InputError:
    return InputError(f"{name} is too new for Ollama {puller}; {GET_NEWER}.")


async def _listing(http: httpx.AsyncClient, manifest: Manifest) -> Listing:
    with suppress(httpx.HTTPError, ValidationError):
        response = await http.get(f"blobs/{manifest.config.digest}")
        # A registry may point to a blob with status 200.
        if place := response.headers.get("Location"):
            response = await http.get(place)
        config = Config.model_validate_json(response.raise_for_status().content)
        lacks_template = not (config.renderer or manifest.layer("template"))
        return Listing(manifest.size, tuple(stated_needs(config)), lacks_template)
    return Listing(manifest.size)
