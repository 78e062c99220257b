"""How a thinking model is sampled. Its makers warn that greedy decoding makes it loop."""

import re

from bakeoff.records.events import Serving, Thought
from bakeoff.records.run import EntrantState
from bakeoff.records.sample import Options

# As Qwen, DeepSeek and Hugging Face advise, and as OpenAI does for gpt-oss.
_USUAL = {"temperature": 0.6, "top_p": 0.95, "top_k": 20}
_GPT_OSS = {"temperature": 1, "top_p": 1}
_STATED = re.compile(
    r"^(temperature|top_[kp]|min_p|(?:repeat|presence|frequency)_penalty) +(\d+(?:\.\d+)?)$", re.M
)


def as_thinker(state: EntrantState) -> Thought:
    assert state.serving
    fields = state.serving.options.model_dump() | _makers(state.serving)
    if state.entrant.temp is not None:
        fields["temperature"] = state.entrant.temp
    return Thought(entrant=state.label, options=Options.model_validate(fields))


def _makers(serving: Serving) -> dict[str, float]:
    """A Modelfile holds the maker's own values."""
    model = serving.model
    is_gpt_oss = re.search(r"gpt-?oss", f"{model.family} {model.name}", re.I)
    stated = {name: float(value) for name, value in _STATED.findall(model.parameters or "")}
    return {**(_GPT_OSS if is_gpt_oss else _USUAL), **stated}
