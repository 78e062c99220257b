from bakeoff.runtimes.executables import is_outdated
from bakeoff.runtimes.ollama_log import slots_given, unapplied_settings
from bakeoff.runtimes.protocol import ServerSpec

SPEC = ServerSpec("run-1", "entrant", slots=4, kv="q8_0", flash=True)


def load(slots, flash, kv):
    return (
        f'msg=load request="{{Operation:commit Parallel:{slots} BatchSize:512 '
        f'FlashAttention:{flash} KvSize:4096 KvCacheType:{kv} NumThreads:1}}"\n'
    )


def test_the_last_load_counts():
    assert unapplied_settings(SPEC, load(1, "Disabled", "") + load(4, "Enabled", "q8_0")) == ()


def test_each_setting_that_ollama_changed_is_named():
    assert unapplied_settings(SPEC, load(1, "Disabled", "")) == (
        "Flash attention was set to on, but Ollama ran this model with off.",
        "KV-cache type was set to q8_0, but Ollama used f16, since flash attention was off.",
    )
    assert slots_given(load(1, "Disabled", "")) == 1


def test_the_runner_has_the_last_word_over_the_request():
    log = load(4, "Enabled", "q8_0") + "llama_context: flash_attn    = disabled\n"
    assert [sentence[:15] for sentence in unapplied_settings(SPEC, log)] == ["Flash attention"]


def test_a_silent_log_confirms_nothing():
    assert ["does not confirm" in line for line in unapplied_settings(SPEC, "")] == [True] * 2
    assert unapplied_settings(ServerSpec("run-1", "entrant"), "") == ()


def test_only_old_releases_are_outdated():
    versions = ("0.9.6", "0.12.10", "0.12.11", "0.30.0-rc1", "0.0.0")
    assert [version for version in versions if is_outdated(version)] == ["0.9.6", "0.12.10"]
