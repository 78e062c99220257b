"""Find out which local LLM to run on your machine, for your prompts."""

__version__ = "0.2.0"
