from bakeoff.runtimes.ollama.log import runner_was_killed, slots_given, unapplied_settings
from bakeoff.runtimes.ollama.versions import OLDEST, is_older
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


def llama_server(flags):
    return (
        'level=INFO source=llama_server.go:431 msg="starting llama-server" '
        f'cmd="/usr/lib/ollama/llama-server --model m --no-webui --offline -c 4096 {flags}"\n'
    )


def test_from_0_30_the_settings_are_read_from_llama_servers_start():
    log = llama_server("-np 4 --cache-type-k q8_0 --cache-type-v q8_0 --flash-attn on")
    assert (unapplied_settings(SPEC, log), slots_given(log)) == ((), 4)
    log += llama_server("-np 1 --flash-attn off")
    log += "llama_kv_cache: size = 90.00 MiB (4096 cells), K (f16): 45.00 MiB, V (f16): 45.00 MiB\n"
    assert (len(unapplied_settings(SPEC, log)), slots_given(log)) == (2, 1)


def test_a_killed_llama_server_is_noticed_until_the_next_starts():
    for line in (
        'msg="Load failed" error="llama-server process has terminated: signal: killed"',
        'msg="llama-server terminated" error="signal: killed"',
        'msg="llama-server process no longer running" sys=9 string="signal: killed"',
    ):
        log = f"{llama_server('-np 1')}{line}\n"
        assert runner_was_killed(log)
        assert not runner_was_killed(log + llama_server("-np 1"))
    assert not runner_was_killed('msg="llama-server terminated" error="signal: aborted"')


def test_a_silent_log_confirms_nothing():
    assert ["does not confirm" in line for line in unapplied_settings(SPEC, "")] == [True] * 2
    assert unapplied_settings(ServerSpec("run-1", "entrant"), "") == ()


def test_only_old_releases_are_outdated():
    versions = ("0.9.6", "0.12.10", "0.12.11", "0.30.0-rc1", "0.0.0")
    assert [version for version in versions if is_older(version, OLDEST)] == ["0.9.6", "0.12.10"]
