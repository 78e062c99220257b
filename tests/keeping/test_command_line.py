"""What is typed is done or refused, never quietly something else."""

import json
import os
import subprocess

import pytest

from tests.support.cli import sums, write_suite

LATIN_1 = os.fsdecode("prüfung".encode("latin-1"))


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_run_goes_on_when_its_reader_has_gone(cli, run, options):
    with cli.start(*run, *options, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert cli.json("show", "last")["status"] == "done"


def test_a_result_that_cannot_be_written_is_an_error(cli, run):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        with cli.start(*run, stderr=full) as process:
            assert process.communicate()[0] and process.returncode == 0
        with cli.start("export", "last", "--format", "csv", "-o", "-", stdout=full) as process:
            said = process.communicate()[1]
    assert process.returncode == 1
    assert said.count("No space left") == 1 and "Traceback" not in said


def test_files_may_have_latin_1_names(cli, run, tmp_path):
    suite = write_suite(tmp_path, sums(2)).rename(tmp_path / f"{LATIN_1}.jsonl")
    assert cli.json(*run[:5], "--suite", suite)["suite"]["name"] == "prüfung"
    cli("export", "last", "-o", tmp_path / f"{LATIN_1}.json")
    cli("verify", tmp_path / f"{LATIN_1}.json")
    pair = {"input": "Hi", "output_1": "Hello.", "output_2": "No.", "label": 1}
    (pairs := tmp_path / f"{LATIN_1}.json").write_text(json.dumps([pair]))
    audit = cli.json("judge-check", "judge", *run[3:5], "--pairs", pairs, exit_code=1)
    assert audit["source"] == "prüfung.json"


def test_other_latin_1_arguments_are_refused(cli, run):
    for arguments in (
        ["history", LATIN_1],
        ["show", LATIN_1],
        [*run[:5], "--prompt", LATIN_1],
        [*run[:5], "--suite", LATIN_1],
        [*run[:5], "--vary", f"system={LATIN_1},b"],
    ):
        assert cli(*arguments, exit_code=2).stderr.startswith("Error: ")
    assert cli.json("history") == []


def test_a_second_suite_does_not_replace_the_first(cli, run):
    assert len(cli.json(*run, "--suite", "quick:math")["suites"]) == 2


def test_an_unknown_ending_is_refused_unless_the_format_is_named(cli, run, tmp_path):
    cli(*run)
    assert "--format" in cli("export", "last", "-o", tmp_path / "r.docx", exit_code=2).stderr
    assert not (tmp_path / "r.docx").exists()
    cli("export", "last", "-o", tmp_path / "r.txt", "--format", "md")
    assert (tmp_path / "r.txt").read_text().startswith("# Which model")


def test_system_prompts_are_read_from_files(cli, scripted, tmp_path):
    prompts = {"a.txt": "Be brief,\nand kind.", "b.txt": "Sei ausführlich."}
    for name, text in prompts.items():
        (tmp_path / name).write_text(f"{text}\n")
    run = ["run", "good", "--endpoint", scripted.url, "--prompt", "Hi", "--no-judge", "--vary"]
    assert "c.txt" in cli(*run, "system=@a.txt,@c.txt", cwd=tmp_path, exit_code=2).stderr
    cli(*run, "system=@a.txt,@b.txt", cwd=tmp_path)
    sent = [chat.body["messages"][0]["content"] for chat in scripted.chats if chat.prompt == "Hi"]
    assert sorted(sent) == sorted(prompts.values())
