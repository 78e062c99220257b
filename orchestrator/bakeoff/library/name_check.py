"""Refusing a model's name that could not be run, before anything is asked of a server."""

from bakeoff.clients.names import canonical_name, refuse_cloud
from bakeoff.library.names import stored_name
from bakeoff.records.plan import is_openai


def check_name(model: str, endpoint: str | None) -> None:
    if not endpoint:
        stored_name(model, None)
    elif is_openai(endpoint):
        refuse_cloud(model)
    else:
        canonical_name(model)
