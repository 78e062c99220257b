"""The base of every stored or exchanged type, and the one way to hash them."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict

# The validation context of a record that is read back, so has nothing left to work out.
STORED = object()


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


def digest(value: object) -> str:
    """SHA-256 of plain JSON data in canonical form: sorted keys, no spaces, ASCII."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
