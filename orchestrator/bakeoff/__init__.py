"""Find out which local LLM to run on your machine, for your prompts."""

__version__ = "0.1.0"
