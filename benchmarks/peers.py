"""Other benchmarks, pinned, and how to run each beside bakeoff. Linux only.

python -m benchmarks.peers [NAME...]      installs them into .lab/peers

guidellm needs PyTorch; UV_TORCH_BACKEND=cpu or UV_FIND_LINKS avoids the CUDA build.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
from rich.console import Console
from rich.table import Table

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".lab" / "peers"
TOKENIZER_NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENIZER, HUB_CACHE = FOLDER / "tokenizer", FOLDER / "hub"
PYPI = {
    "homebench": ["homebench==0.11.0"],
    "llama-benchy": ["llama-benchy==0.4.0"],
    "guidellm": ["guidellm==0.8.1", "torch==2.13.0"],
    "aiperf": ["aiperf==0.13.0"],
}
NPM = {
    "metrillm": ["metrillm@0.2.6"],
    # Later lines need Node 22. Of its optional packages it needs only the database driver.
    "promptfoo": ["promptfoo@0.121.19", "@libsql/linux-x64-gnu@0.5.29", "--omit=optional"],
}
METRILLM_PORT = 11434  # It sends inference here whatever OLLAMA_HOST says.
# For the load generators, which have no size of their own for one user: bakeoff's probe.
PROMPT_TOKENS, OUTPUT_TOKENS, REQUESTS = 64, 128, 5
TIMEOUT_S = 1200
_OFFLINE = (
    "DO_NOT_TRACK",
    "HF_HUB_OFFLINE",
    "HF_HUB_DISABLE_TELEMETRY",
    "OLLAMA_NO_CLOUD",
    "OLLAMA_NOPRUNE",
    "PROMPTFOO_DISABLE_TELEMETRY",
    "PROMPTFOO_DISABLE_UPDATE",
    "PROMPTFOO_DISABLE_SHARING",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION",
)


class Failed(Exception):
    """A tool gave no result."""


def program(name: str) -> Path:
    if name == "bakeoff":
        return Path(sys.executable).with_name(name)
    return FOLDER / name / ("bin" if name in PYPI else "node_modules/.bin") / name


def install(name: str) -> None:
    folder = str(FOLDER / name)
    if name in NPM:
        steps = [["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", *NPM[name]]]
    elif shutil.which("uv"):
        steps = [
            ["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, folder],
            ["uv", "pip", "install", "-q", "--python", folder, *PYPI[name]],
        ]
    else:
        steps = [
            [sys.executable, "-m", "venv", folder],
            [f"{folder}/bin/pip", "install", "-q", *PYPI[name]],
        ]
    for step in steps:
        subprocess.run(["nice", *step], check=True)


@dataclass
class Shell:
    """Runs tools in a temporary HOME, with none of the caller's keys, proxies or settings."""

    home: Path
    wall_s: float = 0
    watch: Callable[[int], None] | None = None  # Called with the process id, 20 times a second.
    terminal: int | None = None  # Takes stderr.

    def environment(self) -> dict[str, str]:
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "BAKEOFF_HOME": str(self.home / "bakeoff"),
            "OLLAMA_MODELS": str(
                Path(os.environ.get("OLLAMA_MODELS", "~/.ollama/models")).expanduser().absolute()
            ),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            **dict.fromkeys(_OFFLINE, "1"),
        }

    def run(
        self, name: str, *arguments: object, report: str = "stdout", fine: int = 0, **env: str
    ) -> Any:
        """The JSON that the tool wrote to `report`. `fine` is an exit code that is no failure."""
        if not program(name).exists():
            raise Failed(f"not installed; run `python -m benchmarks.peers {name}`")
        (self.home / report).unlink(missing_ok=True)
        outputs = self.home / "stdout", self.home / "stderr"
        with outputs[0].open("w") as stdout, outputs[1].open("w") as stderr:
            started = time.perf_counter()
            with _started(
                [program(name), *map(str, arguments)],
                env=self.environment() | env,
                cwd=self.home,
                stdout=stdout,
                stderr=self.terminal or stderr,
            ) as process:
                # `wait(timeout)` polls, which would add up to 50 ms to the time.
                limit = threading.Timer(TIMEOUT_S, process.terminate)
                limit.daemon = True
                limit.start()
                while self.watch and process.poll() is None:
                    self.watch(process.pid)
                    time.sleep(0.05)
                code = process.wait()
                self.wall_s = time.perf_counter() - started
                limit.cancel()
        if code not in (0, fine) or not (self.home / report).exists():
            said = "\n".join(output.read_text(errors="replace")[-1000:] for output in outputs)
            raise Failed(f"exit code {code}\n{said}")
        # MetriLLM prints its progress above the JSON.
        return json.loads(
            re.split(r"(?m)^(?=[\[{])", (self.home / report).read_text(), maxsplit=1)[-1]
        )


@contextmanager
def shell() -> Iterator[Shell]:
    with tempfile.TemporaryDirectory() as folder:
        yield Shell(Path(folder))


@contextmanager
def _started(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0, **options)
    try:
        yield process
    finally:
        # Asked first, so that bakeoff can stop the Ollama that it started.
        for how in (signal.SIGINT, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, how)
                process.wait(10)


def free_port(wanted: int = 0) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as listener:
            return int(listener.getsockname()[1])
    except OSError:
        sys.exit(f"Port {wanted} is taken, and MetriLLM can use no other; stop what listens there.")


@contextmanager
def serving(command: Sequence[str], port: int, **options: Any) -> Iterator[str]:
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.TemporaryFile() as log,
        _started(command, stdout=log, stderr=log, **options) as up,
    ):
        while True:
            with suppress(httpx.TransportError):
                httpx.get(f"{url}/api/version", trust_env=False)
                break
            if up.poll() is not None:
                log.seek(0)
                sys.exit(f"The model server stopped:\n{log.read().decode()}")
            time.sleep(0.1)
        yield url


@contextmanager
def ollama(models: Sequence[str], port: int = 0) -> Iterator[str]:
    """A real server at its default settings, with nothing loaded."""
    if not shutil.which("ollama"):
        sys.exit("There is no `ollama` on PATH.")
    port = free_port(port)
    with shell() as own:
        env = own.environment() | {"OLLAMA_HOST": f"127.0.0.1:{port}"}
        with serving(["ollama", "serve"], port, env=env) as url:
            # Read once, so that no tool pays for a cold disk.
            for model in models:
                for keep_alive in ("1m", 0):
                    body = {"model": model, "keep_alive": keep_alive}
                    reply = httpx.post(
                        f"{url}/api/generate", json=body, timeout=300, trust_env=False
                    )
                    if reply.is_error:
                        sys.exit(f"{reply.text}; is OLLAMA_MODELS right?")
            yield url


@dataclass(frozen=True)
class Speed:
    ttft_ms: float
    tps: float


def bakeoff(sh: Shell, url: str | None, model: str) -> Speed:
    where = ("--endpoint", url) if url else ("--runtime", "process")
    (entrant,) = sh.run("bakeoff", "run", model, *where, "--speed-only", "--json")["entrants"]
    return Speed(entrant["ttft_ms"], entrant["tps"])


def run_homebench(sh: Shell, url: str, models: Sequence[str], *arguments: object) -> Any:
    reports = sh.run(
        "homebench",
        *("run", "--provider", "ollama", "--host", url, "--models", ",".join(models)),
        *("--json", "homebench.json", *arguments),
        report="homebench.json",
    )["reports"]
    if len(reports) != len(models) or any(report["error"] for report in reports):
        raise Failed(str([report["error"] for report in reports]))
    return reports


def homebench(sh: Shell, url: str, model: str) -> Speed:
    speed = run_homebench(sh, url, [model], "--no-quality")[0]["speed"]
    return Speed(speed["ttft_s"] * 1000, speed["tokens_per_sec"])


def metrillm(sh: Shell, url: str, model: str) -> Speed:
    assert url.endswith(f":{METRILLM_PORT}")
    (result,) = sh.run(
        "metrillm",
        *("bench", "--backend", "ollama", "--model", model, "--perf-only"),
        *("--json", "--no-share", "--no-telemetry"),
        OLLAMA_HOST=url,
    )
    return Speed(result["performance"]["ttft"], result["performance"]["tokensPerSecond"])


def llama_benchy(sh: Shell, url: str, model: str) -> Speed:
    # It cuts prompts from a book, which it downloads unless its cache has one for that URL.
    book = sh.home / ".cache/llama-benchy" / f"{hashlib.md5(url.encode()).hexdigest()}.txt"
    book.parent.mkdir(parents=True, exist_ok=True)
    book.write_text(" ".join(f"On day {day} the boats came home late." for day in range(500)))
    (result,) = sh.run(
        "llama-benchy",
        *("--base-url", f"{url}/v1", "--model", model, "--tokenizer", TOKENIZER),
        *("--book-url", url, "--pp", PROMPT_TOKENS, "--tg", OUTPUT_TOKENS),
        *("--format", "json", "--save-result", "benchy.json"),
        report="benchy.json",
    )["benchmarks"]
    return Speed(result["e2e_ttft"]["mean"], result["tg_throughput"]["mean"])


def guidellm(sh: Shell, url: str, model: str) -> Speed:
    (result,) = sh.run(
        "guidellm",
        "run",
        # Its check asks for /health, which Ollama does not have.
        *("--backend", f"kind=openai_http,target={url},model={model},validate_backend=false"),
        *("--profile", "kind=synchronous", "--constraint", f"kind=max_requests,count={REQUESTS}"),
        "--data",
        f"kind=synthetic_text,prompt_tokens={PROMPT_TOKENS},output_tokens={OUTPUT_TOKENS}",
        *("--tokenizer", f"kind=huggingface_auto,model={TOKENIZER}"),
        *("--output", "kind=json,path=guidellm.json"),
        report="guidellm.json",
    )["benchmarks"]
    if errored := result["requests"]["errored"]:
        raise Failed(errored[0]["info"]["error"])
    ttft_ms, gap_ms = (
        result["metrics"][name]["successful"]["median"]
        for name in ("time_to_first_token_ms", "inter_token_latency_ms")
    )
    return Speed(ttft_ms, 1000 / gap_ms)


def aiperf(sh: Shell, url: str, model: str) -> Speed:
    result = sh.run(
        "aiperf",
        *("profile", "--model", model, "--url", url, "--endpoint-type", "chat", "--streaming"),
        *("--tokenizer", TOKENIZER_NAME, "--isl", PROMPT_TOKENS, "--osl", OUTPUT_TOKENS),
        # A scripted token is not one of the tokenizer's, so the server's count must hold.
        *("--request-count", REQUESTS, "--use-server-token-count"),
        *("--no-gpu-telemetry", "--no-server-metrics", "--artifact-dir", "aiperf"),
        report="aiperf/profile_export_aiperf.json",
        HF_HUB_CACHE=str(HUB_CACHE),  # Offline, it takes no tokenizer from a folder.
    )
    return Speed(
        result["time_to_first_token"]["p50"], result["output_token_throughput_per_user"]["p50"]
    )


@contextmanager
def reporting(name: str, failures: list[str]) -> Iterator[None]:
    """One tool's failure costs only its own row."""
    try:
        yield
    except (Failed, LookupError, ValueError, TypeError, ZeroDivisionError) as error:
        failures.append(name)
        print(f"{name} failed: {type(error).__name__}: {error}", file=sys.stderr)


def finish(header: Sequence[str], rows: Sequence[Sequence[str]], failures: Sequence[str]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    Console(width=120).print(table)
    if failures:
        sys.exit(f"Failed: {', '.join(dict.fromkeys(failures))}.")


def main() -> None:
    from huggingface_hub import hf_hub_download

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PYPI | NPM))
    pins, rows, failures = PYPI | NPM, [], []
    for name in parser.parse_args().names or pins:
        try:
            install(name)
            rows.append((name, pins[name][0]))
        except subprocess.CalledProcessError:
            failures.append(name)
    TOKENIZER.mkdir(parents=True, exist_ok=True)
    for file in ("config", "tokenizer", "tokenizer_config", "special_tokens_map"):
        shutil.copy(hf_hub_download(TOKENIZER_NAME, f"{file}.json", cache_dir=HUB_CACHE), TOKENIZER)
    finish(("Peer", "Installed"), rows, failures)


if __name__ == "__main__":
    main()
