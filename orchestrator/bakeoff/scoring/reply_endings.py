"""What became of a reply. A shared run has no text, but still shows whether there was any."""

from bakeoff.records.sample import Sample


def said_nothing(sample: Sample) -> bool:
    return not (sample.text.strip() or sample.tool_calls)


def is_cut_off(sample: Sample) -> bool:
    return sample.finish in ("length", "repeat")


def ran_out_thinking(sample: Sample) -> bool:
    return bool(sample.thinking_tokens) and is_cut_off(sample) and said_nothing(sample)
