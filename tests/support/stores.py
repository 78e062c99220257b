"""Model stores written by hand, with no weights worth running."""

import hashlib
import json

from bakeoff.library.rehearsal import gguf_of

WEIGHTLESS = gguf_of({"general.architecture": "llama"})
WITH_JINJA = gguf_of({"general.architecture": "llama", "tokenizer.chat_template": "{{ messages }}"})


def add_blob(store, content):
    path = store / "blobs" / f"sha256-{hashlib.sha256(content).hexdigest()}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def add_model(store, place, config, weights=None, template=b"User: {{ .Prompt }}"):
    """`place` is NAMESPACE/MODEL/TAG. Returns its manifest."""

    def layer(kind, content):
        return {
            "mediaType": f"application/vnd.ollama.image.{kind}",
            "digest": add_blob(store, content).name.replace("-", ":"),
            "size": len(content),
        }

    manifest = store / "manifests" / "registry.ollama.ai" / place
    manifest.parent.mkdir(parents=True, exist_ok=True)
    layers = weights and [
        layer("model", weights),
        *([layer("template", template)] if template else []),
    ]
    content = {"config": layer("config", json.dumps(config).encode()), "layers": layers}
    manifest.write_text(json.dumps(content))
    return manifest
