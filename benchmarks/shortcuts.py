"""What each shortcut saves on real models, and whether it changes the result.

    python -m benchmarks.shortcuts until-sure MODEL... [--sums 160]
    python -m benchmarks.shortcuts batching MODEL... [--sums 48]
    python -m benchmarks.shortcuts short-answers|long-answers MODEL... --sums 48

The suite is `standard`, or with --sums that many arithmetic prompts, for a machine too slow for it.
There is no judge. The store is OLLAMA_MODELS.
"""

import argparse
import os
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.verdict_time import WORKING, word_problems
from tests.support.cli import Cli, write_suite

RULES = " ".join(f"Rule {n}: be exact, be polite, and never guess a figure." for n in range(1, 17))
# Each run's flags, the plain one last; and what --sums asks for, its token cap and system prompt.
TRIALS = {
    "until-sure": (
        {"until sure": ["--no-cache", "--until-sure"], "in full": ["--no-cache"]},
        ("Give only the number.", 16, None),
    ),
    "batching": (
        {"batched": [], "reused": [], "one at a time": ["--no-cache", "--slots", "1"]},
        (WORKING, 96, None),
    ),
    "short-answers": (
        {"as chosen": ["--no-cache"], "batched": ["--no-cache", "--slots", "16"]},
        ("Give only the number.", 4, RULES),
    ),
    "long-answers": (
        {"as chosen": ["--no-cache"], "one at a time": ["--no-cache", "--slots", "1"]},
        ("Explain each step in a long essay.", 128, RULES),
    ),
}


def _measure(cli: Cli, name: str, command: list[object]) -> tuple[float, dict[object, str]]:
    """The run's seconds, and the text of each answer."""
    earlier, loads = len(cli.events("answered")), len(cli.events("served"))
    start = perf_counter()
    report = cli.json(*command)
    seconds = perf_counter() - start
    print(f"{name}: {seconds:.0f} s\n  {report['recommendation']['sentence']}")
    for entrant in report["entrants"]:
        quality, interval = entrant["quality"], entrant["quality_interval"]
        print(
            f"  {entrant['name']}: Quality {quality:.1f} ({interval['low']:.1f} to "
            f"{interval['high']:.1f}) on {entrant['counts']['answered']} cases",
            flush=True,
        )
    print("  slots of each load:", *(each.serving.slots for each in cli.events("served")[loads:]))
    answers = cli.events("answered")[earlier:]
    return seconds, {(each.entrant, each.case_id): each.sample.text for each in answers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--sums", type=int, default=0, metavar="N")
    options = parser.parse_args()
    runs, (request, cap, system) = TRIALS[options.trial]
    cases = [
        {"prompt": prompt, "expected": answer, "max_tokens": cap, "system": system}
        for prompt, answer in word_problems(options.sums, request)
    ]
    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder, "home"), OLLAMA_MODELS=os.environ["OLLAMA_MODELS"])
        suite = write_suite(folder, cases) if cases else "standard"
        command = ["run", *options.models, "--suite", suite, "--no-judge", "--runtime", "process"]
        results = {name: _measure(cli, name, [*command, *flags]) for name, flags in runs.items()}
    *shortcuts, (plain, (plain_s, plain_texts)) = results.items()
    for name, (seconds, texts) in shortcuts:
        same = sum(text == plain_texts[key] for key, text in texts.items())
        print(f"{name} / {plain}: {seconds / plain_s:.2f}; {same} of {len(texts)} answers alike")


if __name__ == "__main__":
    main()
