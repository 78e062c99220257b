"""A model registry that real `ollama pull` accepts, and a Hugging Face hub, both on loopback."""

import hashlib
import json
import re
import select
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from bakeoff.runtimes.ollama.versions import is_older

_BLOCK = 2**16
CHATML = (
    "{% for message in messages %}{{'<|im_start|>' + message['role'] + '\n' + message['content']"
    " + '<|im_end|>' + '\n'}}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


class Shelf(ThreadingHTTPServer):
    """Serves `files` by path. A body stops at the offset `hold_at` until `release` is set.

    `least_ollama` holds, by path, the oldest version that is not refused with 412.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.files = {}
        self.statuses = {}
        self.least_ollama = {}
        self.asked = []
        self.bytes_sent = 0
        self.hold_at = None
        self.release = threading.Event()

    def publish(self, name, store):
        """Offer the first model of a store as `name`, and return the name to pull."""
        model, tag = name.split(":")
        manifest = min(store.glob("manifests/*/*/*/*")).read_bytes()
        self.files[f"/v2/library/{model}/manifests/{tag}"] = manifest
        parsed = json.loads(manifest)
        for layer in (parsed["config"], *parsed["layers"]):
            blob = store / "blobs" / layer["digest"].replace(":", "-")
            self.files[f"/v2/library/{model}/blobs/{layer['digest']}"] = blob.read_bytes()
        return f"{self.host}/library/{name}"

    def upload(self, repository, files):
        """Offer files as a Hugging Face repository, and return the name to import."""
        listing = []
        for path, content in files.items():
            self.files[f"/{repository}/resolve/main/{path}"] = content
            entry = {"path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            if path.endswith(".safetensors"):
                entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest()}
            listing.append(entry)
        self.files[f"/api/models/{repository}/tree/main"] = json.dumps(listing).encode()
        return f"hf:{repository}"


@contextmanager
def open_shelf():
    with Shelf() as shelf:
        threading.Thread(target=shelf.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield shelf
        finally:
            shelf.release.set()
            shelf.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        shelf = self.server
        path, _, direct = self.path.partition("?")
        content = shelf.files.get(path)
        shelf.asked.append(path)
        agent = self.headers.get("User-Agent", "")
        if agent.startswith("ollama/") and is_older(agent, shelf.least_ollama.get(path, "0")):
            return self._head(412, 0)
        if content is None or path in shelf.statuses:
            return self._head(shelf.statuses.get(path, 404), 0)
        if self.command == "HEAD":
            return self._head(200, len(content))
        if "/blobs/" in path and not direct:  # Ollama insists on being told where a blob is.
            return self._head(200, 0, location=f"http://{shelf.host}{path}?direct")
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted else 0
        end = int(wanted[2]) + 1 if wanted and wanted[2] else len(content)
        self._head(206 if wanted else 200, end - start)
        with suppress(ConnectionError):
            for offset in range(start, end, _BLOCK):
                if shelf.hold_at is not None and offset >= shelf.hold_at:
                    shelf.release.wait(60)
                    if self._client_left():
                        break
                shelf.bytes_sent += self.wfile.write(content[offset : min(offset + _BLOCK, end)])
        return None

    do_HEAD = do_GET

    def _client_left(self):
        return bool(select.select([self.connection], [], [], 0)[0])

    def _head(self, status, length, location=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        if location:
            self.send_header("Location", location)
        self.end_headers()

    def log_message(self, *_):
        pass


def tiny_model(architecture="LlamaForCausalLM", chat_template=CHATML):
    """The files of a 5 MB model with random weights, which Ollama converts in a moment."""
    width, vocabulary = 256, 2048
    square = ("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o")
    square += ("mlp.gate", "mlp.up", "mlp.down")
    shapes = {"model.embed_tokens": (vocabulary, width), "model.norm": (width,)}
    for layer in range(4):
        prefix = f"model.layers.{layer}"
        shapes |= {f"{prefix}.{name}_proj": (width, width) for name in square}
        shapes |= {f"{prefix}.{name}_layernorm": (width,) for name in ("input", "post_attention")}
    random = np.random.default_rng(0)
    tensors = {name: random.normal(0, 0.02, shape) for name, shape in shapes.items()}
    documents = {
        "config.json": {
            "architectures": [architecture],
            "hidden_size": width,
            "intermediate_size": width,
            "num_hidden_layers": 4,
            "num_attention_heads": 4,
            "max_position_embeddings": 512,
            "rms_norm_eps": 1e-5,
            "vocab_size": vocabulary,
        },
        "tokenizer.json": {
            "model": {"type": "BPE", "vocab": {f"t{n}": n for n in range(vocabulary)}, "merges": []}
        },
        "tokenizer_config.json": {"chat_template": chat_template} if chat_template else {},
    }
    return model_files(documents, tensors)


def model_files(documents, tensors):
    """JSON documents by file name, and the weights in safetensors' format."""
    header, weights = {}, b""
    for name, values in tensors.items():
        start, weights = len(weights), weights + values.astype("<f2").tobytes()
        place = {"dtype": "F16", "shape": values.shape, "data_offsets": [start, len(weights)]}
        header[f"{name}.weight"] = place
    index = json.dumps(header).encode()
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {"model.safetensors": len(index).to_bytes(8, "little") + index + weights}
