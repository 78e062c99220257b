"""The two errors that reach a user. Each message is one line and names the remedy."""

from bakeoff_judge.errors import InputError

__all__ = ["BakeoffError", "InputError", "NotFoundError"]


class BakeoffError(Exception):
    """Something outside the user's input failed: exit 1."""


class NotFoundError(InputError):
    """The input names a run, suite or model that is not there."""
