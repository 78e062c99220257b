"""The errors that reach a user. All descend from `BakeoffError`."""

from bakeoff_judge.errors import BakeoffError, InputError

__all__ = [
    "BakeoffError",
    "BusyError",
    "ConflictError",
    "InputError",
    "NotFoundError",
    "OutsideError",
    "StorageError",
]


class NotFoundError(InputError):
    """The input names a run, suite or model that is not there."""


class ConflictError(InputError):
    """What was asked does not go with what is stored or under way."""


class OutsideError(BakeoffError):
    """Something other than the user's input failed: exit 1."""


class StorageError(OutsideError):
    """History cannot be read or written."""


class BusyError(OutsideError):
    """Too much is waiting already."""
