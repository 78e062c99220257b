"""What each shortcut saves on real models, and whether it changes the result.

    python -m benchmarks.shortcuts until-sure MODEL... [--sums 160]
    python -m benchmarks.shortcuts batching MODEL... [--sums 48]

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

# Each run's flags, the plain one first; and what --sums asks for, with its token cap.
TRIALS = {
    "until-sure": (
        {"in full": ["--no-cache"], "until sure": ["--no-cache", "--until-sure"]},
        ("Give only the number.", 16),
    ),
    "batching": (
        {"one at a time": ["--no-cache", "--slots", "1"], "batched": [], "reused": []},
        (WORKING, 96),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--sums", type=int, default=0, metavar="N")
    options = parser.parse_args()
    runs, (request, cap) = TRIALS[options.trial]
    cases = [
        {"prompt": prompt, "expected": answer, "max_tokens": cap}
        for prompt, answer in word_problems(options.sums, request)
    ]
    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder, "home"), OLLAMA_MODELS=os.environ["OLLAMA_MODELS"])
        suite = write_suite(folder, cases) if cases else "standard"
        command = ["run", *options.models, "--suite", suite, "--no-judge", "--runtime", "process"]
        plain_s, plain_texts, seen = None, {}, 0
        for name, flags in runs.items():
            start = perf_counter()
            report = cli.json(*command, *flags)
            seconds = perf_counter() - start
            answers = cli.events("answered")[seen:]
            texts = {(each.entrant, each.case_id): each.sample.text for each in answers}
            seen += len(answers)
            if plain_s is None:
                plain_s, plain_texts = seconds, texts
            same = sum(text == plain_texts[key] for key, text in texts.items())
            print(
                f"{name}: {seconds:.0f} s ({seconds / plain_s:.2f}); {same} of {len(texts)} alike"
            )
            print(f"  {report['recommendation']['sentence']}")
            for entrant in report["entrants"]:
                quality, interval = entrant["quality"], entrant["quality_interval"]
                print(
                    f"  {entrant['name']}: Quality {quality:.1f} ({interval['low']:.1f} to "
                    f"{interval['high']:.1f}) on {entrant['counts']['answered']} cases",
                    flush=True,
                )


if __name__ == "__main__":
    main()
