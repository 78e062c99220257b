"""Find out which local LLM to run on your machine, for your prompts."""

from bakeoff.records.version import __version__

__all__ = ["__version__"]
