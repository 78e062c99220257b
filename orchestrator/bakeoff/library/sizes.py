"""How large a download would be, and whether there is such a model at all."""

import httpx
from pydantic import ValidationError

from bakeoff.clients.wire import is_loopback
from bakeoff.library.hub import open_repository
from bakeoff.library.manifests import Manifest
from bakeoff.library.names import hub_repository, name_parts, stored_name
from bakeoff.records.errors import BakeoffError, NotFoundError

_ACCEPT = {"Accept": "application/vnd.docker.distribution.manifest.v2+json"}


async def download_size(model: str, quant: str | None = None) -> int | None:
    """Bytes. None if the registry answers but will not say."""
    name = stored_name(model, quant)
    if repository_name := hub_repository(name):
        async with open_repository(repository_name) as repository:
            return sum(file.size for file in await repository.files())
    host, namespace, model, tag = name_parts(name)
    local = is_loopback(f"http://{host}")
    url = f"{'http' if local else 'https'}://{host}/v2/{namespace}/{model}/manifests/{tag}"
    try:
        async with httpx.AsyncClient(
            timeout=httpx.Timeout(10, connect=5), follow_redirects=True, trust_env=not local
        ) as http:
            response = await http.get(url, headers=_ACCEPT)
    except (httpx.HTTPError, httpx.InvalidURL):
        raise BakeoffError(
            f"{name} is not installed, and {host} cannot be reached; check the connection."
        ) from None
    if response.status_code == 404:
        raise NotFoundError(f"There is no model {name}, here or at {host}; check its name and tag.")
    try:
        return Manifest.model_validate_json(response.content).size
    except ValidationError:
        return None
