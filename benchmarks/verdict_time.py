"""The time to a verdict on the same prompts, token cap and real models, as a whole process.

python -m benchmarks.verdict_time --models A B [--gsm8k FILE] [FLAGS FOR bakeoff run]

The prompts are sums made from eight templates, or the first questions of GSM8K's JSONL file.
Nothing is cached and there is no judge. bakeoff starts its own Ollama, inside its time. Each peer
gets a fresh `ollama serve` at default settings, outside its time. The store is OLLAMA_MODELS.
Tokens are those of the answers; bakeoff and homebench also run their speed probes.
"""

import argparse
import json
import random
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peers
from benchmarks.peers import Shell

Answers = tuple[list[int], int]  # The tokens of each, and how many the tool marked right.
WORKING = "Show your working briefly, then give the number."


@dataclass(frozen=True)
class Work:
    models: list[str]
    cases: list[tuple[str, int]]
    max_tokens: int
    flags: list[str]
    jobs: int


def word_problems(count: int, request: str = WORKING) -> list[tuple[str, int]]:
    draw = random.Random(1)
    cases: dict[str, int] = {}
    while len(cases) < count:
        a, b, c = draw.randint(12, 60), draw.randint(2, 9), draw.randint(2, 11)
        question, answer = [
            (f"A shelf holds {a} books. {b} are lent and {c} are added. How many now?", a - b + c),
            (f"A baker fills {b} trays with {a} rolls each. How many rolls is that?", a * b),
            (f"{a * b} stamps are shared equally by {b} children. How many does each get?", a),
            (f"A train covers {a} km an hour. How many km does it cover in {b} hours?", a * b),
            (f"Pens cost ${b} each. What do {c} pens and a ${a} bag cost in all?", b * c + a),
            (f"A garden is {a} m long and {c} m wide. How long is its fence?", 2 * (a + c)),
            (f"Mira is {a}. Her brother is {c} years younger. How old is he?", a - c),
            (f"A tank holds {a * c} litres and loses {c} a day. In how many days is it dry?", a),
        ][len(cases) % 8]
        cases[f"{question} {request}"] = answer
    return list(cases.items())


def gsm8k_problems(path: Path, count: int) -> list[tuple[str, int]]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()[:count]]
    return [(row["question"], int(row["answer"].split()[-1].replace(",", ""))) for row in rows]


def bakeoff(sh: Shell, work: Work) -> Answers:
    cases = [
        {"id": f"q{n}", "prompt": prompt, "expected": answer, "max_tokens": work.max_tokens}
        for n, (prompt, answer) in enumerate(work.cases)
    ]
    (sh.home / "suite.jsonl").write_text("\n".join(map(json.dumps, cases)))
    report = sh.run(
        "bakeoff",
        *("run", *work.models, "--suite", "suite.jsonl", "--runtime", "process"),
        *("--no-cache", "--no-judge", "--json", *work.flags),
    )
    with closing(sqlite3.connect(sh.home / "bakeoff/history.db")) as database:
        rows = database.execute("SELECT body FROM events WHERE type = 'answered'").fetchall()
    tokens = [json.loads(body)["sample"]["tokens"] for (body,) in rows]
    right = sum(round(one["quality"] / 100 * len(cases)) for one in report["entrants"])
    return tokens, right


def homebench(sh: Shell, work: Work) -> Answers:
    tasks = [
        {"id": f"q{n}", "prompt": prompt, "max_tokens": work.max_tokens}
        | {"grader": {"type": "exact_number", "value": answer}}
        for n, (prompt, answer) in enumerate(work.cases)
    ]
    (sh.home / "pack.json").write_text(json.dumps({"tasks": tasks}))
    with peers.ollama(work.models) as url:
        reports = peers.run_homebench(sh, url, work.models, "--tasks", "pack.json", "--no-cache")
    results = [result for report in reports for result in report["task_results"]]
    return [one["output_tokens"] for one in results], sum(one["passed"] for one in results)


def promptfoo(sh: Shell, work: Work) -> Answers:
    settings = {"num_predict": work.max_tokens, "temperature": 0}
    config = {
        "prompts": ["{{question}}"],
        "providers": [{"id": f"ollama:chat:{model}", "config": settings} for model in work.models],
        "tests": [
            {"vars": {"question": prompt}, "assert": [{"type": "regex", "value": rf"\b{answer}\b"}]}
            for prompt, answer in work.cases
        ],
    }
    (sh.home / "config.json").write_text(json.dumps(config))
    with peers.ollama(work.models) as url:
        results = sh.run(
            "promptfoo",
            *("eval", "--config", "config.json", "--no-cache", "--no-share"),
            *("--max-concurrency", work.jobs, "--output", "promptfoo.json"),
            report="promptfoo.json",
            fine=100,  # Some answers were wrong.
            OLLAMA_BASE_URL=url,
            # It reports that telemetry is off. As a proxy, our own server turns that away.
            HTTPS_PROXY=url,
            NO_PROXY="127.0.0.1",
        )["results"]["results"]
    tokens = [one["response"]["tokenUsage"]["completion"] for one in results]
    return tokens, sum(one["success"] for one in results)


TOOLS = {"bakeoff": bakeoff, "homebench": homebench, "promptfoo": promptfoo}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--models", nargs="+", required=True, help="as `ollama list` shows them")
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--prompts", type=int, default=64)
    parser.add_argument("--gsm8k", type=Path, metavar="FILE")
    parser.add_argument("--cap", type=int, default=96, help="tokens an answer")
    parser.add_argument(
        "--promptfoo-jobs",
        type=int,
        default=1,
        help="its default of 4 runs both models at once, which a CPU with few cores cannot bear",
    )
    options, flags = parser.parse_known_args()
    count = options.prompts
    cases = gsm8k_problems(options.gsm8k, count) if options.gsm8k else word_problems(count)
    work = Work(options.models, cases, options.cap, flags, options.promptfoo_jobs)
    asked = len(cases) * len(work.models)
    results: dict[str, tuple[float, int, int]] = {}
    failures: list[str] = []
    with peers.ollama(work.models):
        pass  # The models exist, and bakeoff finds the disk as warm as the peers do.
    for name in options.only:
        with peers.reporting(name, failures), peers.shell() as sh:
            tokens, right = TOOLS[name](sh, work)
            if (answered := sum(map(bool, tokens))) != asked:
                raise peers.Failed(f"{answered} answers to {asked} questions")
            results[name] = sh.wall_s, sum(tokens), right
            print(f"{name} {sh.wall_s:.1f} s", file=sys.stderr)
    rows = [
        (
            name,
            f"{seconds:.1f}",
            str(tokens),
            f"{right}/{asked}",
            f"{results['bakeoff'][0] / seconds:.2f}" if "bakeoff" in results else "-",
        )
        for name, (seconds, tokens, right) in results.items()
    ]
    print(f"{len(cases)} prompts of up to {work.max_tokens} tokens; {', '.join(work.models)}")
    peers.finish(("Tool", "Seconds", "Tokens", "Marked right", "bakeoff / tool"), rows, failures)


if __name__ == "__main__":
    main()
