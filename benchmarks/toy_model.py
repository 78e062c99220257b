"""A model that real Ollama loads at once, and that only recites its alphabet."""

import tempfile
from pathlib import Path

import numpy as np

from bakeoff.clients.ollama import OllamaClient
from bakeoff.records.settings import Settings
from bakeoff.runtimes.choice import choose_runtime
from bakeoff.runtimes.protocol import ServerSpec
from bakeoff.telemetry.machine import describe_machine
from tests.support.registry import CHATML, model_files

# Printable ASCII, the byte-level spellings of a space and a newline, and the one merge.
TOKENS = [*map(chr, range(33, 127)), "Ġ", "Ċ", "ab", "<end>"]
WIDTH = 128


def _tensors() -> dict[str, np.ndarray]:
    """Its one layer does nothing, and each token's output is the next one's embedding."""
    embedding = np.eye(len(TOKENS), WIDTH)
    following = np.zeros_like(embedding)
    following[:-1] = np.roll(embedding[:-1], 1, axis=0)
    square, ones = np.zeros((WIDTH, WIDTH)), np.ones(WIDTH)
    layer = {f"self_attn.{part}_proj": square for part in "qkvo"}
    layer |= {f"mlp.{part}_proj": square for part in ("gate", "up", "down")}
    layer |= {"input_layernorm": ones, "post_attention_layernorm": ones}
    tensors = {"model.embed_tokens": embedding, "model.norm": ones, "lm_head": following}
    return tensors | {f"model.layers.0.{name}": values for name, values in layer.items()}


def _files() -> dict[str, bytes]:
    config = {
        "architectures": ["LlamaForCausalLM"],
        "vocab_size": len(TOKENS),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "max_position_embeddings": 4096,
        "rms_norm_eps": 1e-5,
    }
    end = {"id": len(TOKENS) - 1, "content": TOKENS[-1], "special": True}
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    documents = {
        "config.json": config,
        "tokenizer.json": {
            "added_tokens": [end],
            "model": {"vocab": vocabulary, "merges": ["a b"]},
        },
        "tokenizer_config.json": {
            "bos_token": TOKENS[-1],
            "eos_token": TOKENS[-1],
            "chat_template": CHATML,
        },
    }
    return model_files(documents, _tensors())


async def install_toy_model(settings: Settings, name: str) -> None:
    runtime = await choose_runtime(settings, "process", await describe_machine())
    async with runtime.serve(ServerSpec("toy", "puller", writes_store=True)) as server:
        client = server.client
        assert isinstance(client, OllamaClient)
        digests = {}
        with tempfile.TemporaryDirectory() as folder:
            for file, content in _files().items():
                Path(folder, file).write_bytes(content)
                digests[file] = await client.upload_blob(Path(folder, file))
        await client.create(name, digests)
