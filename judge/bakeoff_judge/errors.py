class BakeoffError(Exception):
    """Any error that is meant for the user. The message is one line and names the remedy."""


class InputError(BakeoffError):
    """What the user gave cannot be used: exit 2."""
