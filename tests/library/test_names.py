import pytest

from bakeoff.library.names import hub_repository, stored_name
from bakeoff.library.suggested import SUGGESTIONS
from bakeoff.records.errors import InputError


@pytest.mark.parametrize(
    ("model", "quant", "stored"),
    [
        ("llama3.2", None, "llama3.2:latest"),
        (" llama3.2:3b ", None, "llama3.2:3b"),
        ("registry.ollama.ai/library/gemma3:4b", None, "gemma3:4b"),
        ("someone/model", None, "someone/model:latest"),
        ("127.0.0.1:5000/library/model", None, "127.0.0.1:5000/library/model:latest"),
        ("llama3.2:3b-instruct-q4_K_M", "Q8_0", "llama3.2:3b-instruct-q8_0"),
        ("llama3.2:3b-instruct-q8_0", "q4_k_m", "llama3.2:3b-instruct-q4_K_M"),
        ("gemma3:4b-it-q8_0", "f16", "gemma3:4b-it-fp16"),
        ("gemma3:4b-it-fp16", "bf16", "gemma3:4b-it-bf16"),
        ("hf.co/org/Model-GGUF", "q4_k_m", "hf.co/org/Model-GGUF:Q4_K_M"),
        ("hf:Org/Model", None, "hf/Org/Model:q8_0"),
        ("HF:Org/Model", "FP16", "hf/Org/Model:f16"),
        ("hf:Org/Model:q4_k_m", None, "hf/Org/Model:q4_K_M"),
    ],
)
def test_an_entrant_resolves_to_one_stored_name(model, quant, stored):
    assert stored_name(model, quant) == stored
    assert stored_name(stored) == stored


@pytest.mark.parametrize(
    ("model", "quant", "remedy"),
    [
        ("llama3.2:3b", "q8_0", "ollama.com/library/llama3.2/tags"),
        ("hf:Model", None, "like hf:HuggingFaceTB/"),
        ("hf:Org/Model", "q2_K", "use one of q8_0"),
        ("hf:../..", None, "not a model name"),
        ("two words", None, "like llama3.2:3b"),
        ("gpt-oss:120b-cloud", None, "name a local model"),
    ],
)
def test_a_name_that_cannot_be_resolved_says_what_to_write(model, quant, remedy):
    with pytest.raises(InputError, match=remedy):
        stored_name(model, quant)


def test_only_imports_have_a_hub_repository():
    assert hub_repository(stored_name("hf:Org/Model")) == "Org/Model"
    assert hub_repository(stored_name("hf.co/Org/Model")) is None


def test_suggestions_are_names_as_they_are_stored():
    assert all(stored_name(suggestion.name) == suggestion.name for suggestion in SUGGESTIONS)
