"""Models to start with, from small to large."""

from typing import NamedTuple


class Suggestion(NamedTuple):
    name: str
    size_bytes: int  # Roughly; a tag's size changes when it is published anew.
    note: str


SUGGESTIONS = tuple(
    Suggestion(name=name, size_bytes=round(gigabytes * 1e9), note=note)
    for name, gigabytes, note in (
        ("gemma3:1b", 0.8, "Small enough for any laptop."),
        ("qwen3:1.7b", 1.4, "A small model that thinks before it answers."),
        ("llama3.2:3b", 2.0, "A general model that is usable on a CPU."),
        ("phi4-mini:3.8b", 2.5, "Trained with an eye to math and reasoning."),
        ("gemma3:4b", 3.3, "A general model for many languages."),
        ("qwen2.5:7b", 4.7, "A general model, and the default judge."),
        ("qwen2.5-coder:7b", 4.7, "Trained for code."),
        ("qwen3:8b", 5.2, "A thinking model for a GPU with 8 GB."),
        ("gemma3:12b", 8.1, "A general model for a GPU with 12 GB."),
        ("gpt-oss:20b", 14, "A thinking model for a GPU with 16 GB."),
    )
)
