"""What an Ollama server says in its log and nowhere else."""

import re

from bakeoff.runtimes.protocol import ServerSpec

# Each setting in Ollama's load request, or from 0.30 in llama-server's command line, and as
# llama.cpp reports it afterwards.
_FLASH = (
    r"FlashAttention:(\w+)| --flash-attn (on|off)\b"
    r"|flash_attn += (?!auto)(\w+)|Flash Attention was auto, set to (\w+)"
)
_KV = r"KvCacheType:(\w*) | --cache-type-k (\w+)|llama_kv_cache\w*: .* K \((\w+)\)"
_SLOTS = r" Parallel:(\d+)| -np (\d+)|n_seq_max += (\d+)"
_START = r'msg="starting (?:runner|llama-server)"'
_KILLED = (
    r"(runner|llama-server) (process has terminated|terminated|process no longer running)"
    r".*(signal: killed|exit code -1)"
)
_TROUBLE = re.compile(r"^(Error:|panic:|fatal error:|SIG[A-Z]+:|exec ).*|level=ERROR .*", re.M)


def unapplied_settings(spec: ServerSpec, log: str) -> tuple[str, ...]:
    said = _last(_FLASH, log)
    flash = said and ("on" if said.lower() in ("enabled", "true", "1", "on") else "off")
    kv = _last(_KV, log)
    asked_and_seen = (
        ("Flash attention", {True: "on", False: "off", None: None}[spec.flash], flash),
        ("KV-cache type", spec.kv, "f16" if kv == "" else kv),
    )
    sentences = []
    for setting, asked, seen in asked_and_seen:
        if asked is None or asked == seen:
            continue
        if seen is None:
            outcome = "this Ollama's log does not confirm it"
        elif asked == spec.kv and flash == "off":
            outcome = f"Ollama used {seen}, since flash attention was off"
        else:
            outcome = f"Ollama ran this model with {seen}"
        sentences.append(f"{setting} was set to {asked}, but {outcome}.")
    return tuple(sentences)


def slots_given(log: str) -> int | None:
    said = _last(_SLOTS, log)
    return int(said) if said else None


def runner_was_killed(log: str) -> bool:
    """The runner holds the model, so it is the one that the kernel picks when memory runs out."""
    return bool(re.search(_KILLED, re.split(_START, log)[-1]))


def unknown_architecture(log: str) -> str | None:
    return _last(r"unknown model architecture: '([\w.-]+)'", log)


def rewrites_done(log: str) -> int:
    """From 0.40, the first load of an older model also writes it anew, in the background."""
    return log.count("completed local compat GGUF migration")


def is_rewriting(log: str) -> bool:
    ended = rewrites_done(log) + log.count("local compatibility migration failed")
    return log.count("starting local compat GGUF migration") > ended


def last_words(log: str) -> str:
    """The line that best explains why a server ended, ready to follow a sentence."""
    trouble = [match[0] for match in _TROUBLE.finditer(log)]
    return f" Its log says: {trouble[-1].strip()[:300]}" if trouble else ""


def _last(pattern: str, log: str) -> str | None:
    matches = list(re.finditer(pattern, log))
    return "".join(matches[-1].groups("")) if matches else None
