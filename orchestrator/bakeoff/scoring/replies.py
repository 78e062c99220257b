"""What became of a reply, told from its counts alone, since a shared run has no text."""

from bakeoff.records.sample import Sample


def said_nothing(sample: Sample) -> bool:
    """The count includes the token that ends a reply."""
    return (sample.tokens or 0) - (sample.thinking_tokens or 0) <= 1


def is_cut_off(sample: Sample) -> bool:
    return sample.finish in ("length", "repeat")


def ran_out_thinking(sample: Sample) -> bool:
    return bool(sample.thinking_tokens) and is_cut_off(sample) and said_nothing(sample)
