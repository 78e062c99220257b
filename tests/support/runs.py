"""Seeded, realistic event lists, as the engine would write them.

make_run()                                   two entrants, 14 checked and 6 open cases, a judge
make_run(12, 500, gpu=False, judge=None)
make_run([Model("big", skill=0.9, tps=20), Model("think", thinking=300), Model("x", fails_at=0)])
make_run(texts=["<script>", "日本語"])       answers cycle through the texts
make_run(cases=0)                            speed only
make_run(1, sweep=True)
make_run(machine=LAPTOP, run_id="other-run", at=datetime(...), private=True)
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from bakeoff import __version__
from bakeoff.records import events as ev
from bakeoff.records.hardware import Energy, Gpu, GpuReading, Machine, Reading
from bakeoff.records.models import Memory, ModelInfo, Residency
from bakeoff.records.plan import Entrant, Judge, Plan, Sweep
from bakeoff.records.repeats import with_repeats
from bakeoff.records.sample import Failure, Options, Sample
from bakeoff.scoring.formulas import CATEGORY_WEIGHTS
from bakeoff_judge.checks.grading import GRADERS_VERSION
from bakeoff_judge.checks.spec import NumberCheck
from bakeoff_judge.grades import CRITERIA, CheckResult, JudgeAudit, Judgement, Marks
from bakeoff_judge.record import digest
from bakeoff_judge.suite import Case, Suite

GIB = 2**30
WORKSTATION = Machine(
    hostname="workbench",
    os="Linux 6.8",
    cpu="AMD Ryzen 9 7950X",
    cores=16,
    ram_bytes=64 * GIB,
    gpus=(Gpu(vendor="nvidia", name="GeForce RTX 4090", memory_bytes=24 * GIB, driver="570.86"),),
)
LAPTOP = Machine(
    hostname="lap", os="Linux 6.8", cpu="Intel Core i5-1240P", cores=4, ram_bytes=16 * GIB
)
NAMES = (
    *("llama3.2:3b", "gemma3:4b", "mistral:7b", "phi4-mini:3.8b", "granite3.3:8b", "smollm2:1.7b"),
    *("olmo2:7b", "falcon3:3b", "llama3.1:8b", "gemma3:12b", "aya-expanse:8b", "exaone3.5:2.4b"),
)


@dataclass(frozen=True)
class Model:
    name: str
    skill: float = 0.7  # The share of checked cases that it passes, on average.
    passes: Callable[[int], bool | None] | None = None  # By case number, in place of `skill`.
    mark: float | Callable[[int], float | None] | None = None  # The judge's, 1 to 5, likewise.
    tps: float = 60
    ttft_ms: float = 200
    jitter: float = 0.01  # Of probes. With 0, `tps` and `ttft_ms` come out exactly.
    tokens: int | None = None  # Of every answer.
    thinking: int = 0  # Tokens before each answer.
    size_bytes: int = 3 * GIB
    gpu_share: float = 1
    fails_at: int | None = None  # The case at which its server dies; 0 means that it never loads.
    reused: bool = False
    settings: dict = field(default_factory=dict)  # Fields of Entrant.
    serving: dict = field(default_factory=dict)  # Fields of Serving.
    timed: dict = field(default_factory=dict)  # Fields of Timed.

    @property
    def entrant(self):
        return Entrant(model=self.name, **self.settings)


def make_suite(cases=20, open_cases=None, categories=tuple(CATEGORY_WEIGHTS), private=False):
    """The checked cases come first and take turns through the categories."""
    checked = cases - (min(cases * 3 // 10, 20) if open_cases is None else open_cases)
    return Suite(
        name="help-desk" if private else "quick",
        built_in=not private,
        cases=tuple(
            Case(
                id=f"case-{n + 1}",
                prompt=f"A crate holds {n + 2} boxes of 12 eggs. How many eggs are in it?",
                category=categories[n % len(categories)],
                checks=(NumberCheck(value=(n + 2) * 12),),
            )
            if n < checked
            else Case(
                id=f"case-{n + 1}",
                prompt=f"Explain to a child of {n % 9 + 5} why the sky is blue.",
                category="explaining",
                reference="Air scatters blue light more than red, so blue comes from all sides.",
            )
            for n in range(cases)
        ),
    )


def probe(tps=60.0, ttft_ms=200.0, thinking=False):
    window_ms = 127 / tps * 1000
    return Sample(
        finish="length",
        ttft_ms=ttft_ms,
        first_answer_ms=None if thinking else ttft_ms,
        total_ms=ttft_ms + window_ms,
        window_ms=window_ms,
        window_tokens=127,
        tokens=128,
        thinking="Let me plan this essay." if thinking else "",
        thinking_tokens=128 if thinking else None,
        prompt_tokens=64,
        server_tps=tps * 1.04,
    )


def marks(mark):
    return Marks(**dict.fromkeys(CRITERIA, mark))


def make_run(
    entrants: int | Sequence[str | Model] = 2,
    cases: int | Suite = 20,
    *,
    open_cases: int | None = None,
    texts: Sequence[str] = (),
    judge: str | Judge | None = "qwen2.5:7b",
    judge_trusted: bool = True,
    judge_fails: str | None = None,
    gpu: bool = True,
    machine: Machine | None = None,
    sweep: bool = False,
    private: bool = False,
    seed: int = 1,
    run_id: str | None = None,
    at: datetime = datetime(2026, 11, 5, 9, 30, tzinfo=UTC),
    **plan_fields,
) -> list[ev.Event]:
    rng = random.Random(seed)
    if isinstance(entrants, int):
        entrants = [NAMES[n] if n < len(NAMES) else f"model{n}:1b" for n in range(entrants)]
    models = [each if isinstance(each, Model) else _any_model(each, rng) for each in entrants]
    suite = cases if isinstance(cases, Suite) else None
    if cases and not suite and not sweep:
        suite = make_suite(cases, open_cases, private=private)
    plan = Plan(
        entrants=tuple(model.entrant for model in models),
        suite=suite.name if suite else "quick",
        speed_only=not suite and not sweep,
        sweep=Sweep() if sweep else None,
        judge=Judge(model=judge) if isinstance(judge, str) else judge,
        **plan_fields,
    )
    log = _Log(rng, at, machine or (WORKSTATION if gpu else LAPTOP), suite, texts, plan.repeat)
    log.add(
        ev.Planned,
        run_id=run_id or f"run-{seed:04}",
        version=__version__,
        plan=plan,
        suite=suite,
        suite_hash=suite and suite.hash,
    )
    log.add(ev.Started, machine=log.machine, mode="sequential")
    for model in models:
        log.compete(model, sweep)
    to_judge = [
        case for case in log.cases if plan.judge and (plan.judge.all_cases or not case.checks)
    ]
    if to_judge and judge_fails:
        log.add(ev.JudgeFailed, reason=judge_fails)
    elif to_judge:
        log.judge(plan.judge, judge_trusted, models, {case.id for case in to_judge})
    whole = not judge_fails and all(model.fails_at is None for model in models)
    log.add(ev.Ended, status="done" if whole else "incomplete")
    return log.events


def _any_model(name, rng):
    size = rng.uniform(1, 9)
    return Model(
        name,
        skill=min(0.45 + size / 22 + rng.uniform(-0.1, 0.1), 0.97),
        tps=260 / size**0.8 * rng.uniform(0.85, 1.15),
        ttft_ms=60 + size * 25,
        size_bytes=int(size * GIB),
    )


class _Log:
    def __init__(self, rng, at, machine, suite, texts, repeat):
        self.rng, self.at, self.machine, self.texts = rng, at, machine, texts
        self.cases = [
            case for case, _ in with_repeats(suite.cases if suite else (), repeat).values()
        ]
        self.difficulty = [rng.random() for _ in self.cases]
        self.events = []
        self.answered = set()

    def add(self, kind, seconds=0.01, **fields):
        self.at += timedelta(seconds=seconds)
        self.events.append(kind(at=self.at, **fields))

    def serving(self, model):
        on_gpu = int(model.size_bytes * model.gpu_share) if self.machine.gpus else 0
        fields = {
            "runtime": "docker",
            "api": "ollama",
            "instance": digest(["container", model.entrant.label])[:12],
            "server_version": "0.24.0",
            "model": ModelInfo(
                name=model.name,
                digest=digest(model.name),
                size_bytes=int(model.size_bytes * 0.8),
                parameter_size=f"{model.size_bytes / GIB * 1.3:.1f}B",
                quantization="Q4_K_M",
                trained_context=32_768,
                capabilities=("completion", "thinking") if model.thinking else ("completion",),
            ),
            "options": Options(num_ctx=model.settings.get("ctx", 4096)),
            "load_s": 1 + model.size_bytes / GIB / 2,
            "residency": Residency(size_bytes=model.size_bytes, gpu_bytes=on_gpu, context=4096),
            "memory": Memory(anonymous_bytes=max(model.size_bytes - on_gpu, 300_000_000)),
        }
        return ev.Serving(**fields | model.serving)

    def compete(self, model, sweep):
        label, rng = model.entrant.label, self.rng
        if model.fails_at == 0:
            reason = "the model needs more memory than is free; try a smaller one"
            self.add(ev.EntrantFailed, entrant=label, reason=reason)
            return
        serving = self.serving(model)
        self.add(ev.Served, serving.load_s or 0, entrant=label, purpose="probes", serving=serving)
        for n in range(5):
            sample = probe(
                model.tps * rng.lognormvariate(0, model.jitter),
                model.ttft_ms * rng.lognormvariate(0, 3 * model.jitter) * (1 if n else 3),
                bool(model.thinking),
            )
            self.add(ev.Probed, sample.total_ms / 1000, entrant=label, warmup=not n, sample=sample)
            self.read(model, (label,))
        quiet = {"other_cpu_cores": 0.05, "swapped_bytes": 0, "host_memory_share": 0.4}
        self.add(ev.Timed, entrant=label, **quiet | model.timed)
        if sweep:
            self.sweep(model)
        tokens = 0
        for n, case in enumerate(self.cases):
            if n == model.fails_at:
                cut = Failure(kind="cut", message="the server closed the stream mid-answer")
                sample = Sample(text="The crate", failure=cut)
                self.add(ev.Answered, entrant=label, case_id=case.id, sample=sample)
                self.add(ev.EntrantFailed, entrant=label, reason="its server was killed")
                break
            tokens += self.answer(model, label, n, case)
            if n % 4 == 0:
                self.read(model, (label,))
        if tokens and self.machine.gpus and not model.reused:
            energy = Energy(joules=tokens / model.tps * 120, source="counter")
            self.add(ev.Metered, entrant=label, energy=energy, tokens=tokens, slots=4)
        self.add(ev.Released, entrant=label)

    def answer(self, model, label, n, case):
        rng = self.rng
        # Entrants tend to fail the same hard cases.
        hardness = self.difficulty[n] if rng.random() < 0.6 else rng.random()
        passed = model.passes(n) if model.passes else hardness < model.skill
        right = (n + 2) * 12
        found = right if passed else right + 12
        text = "Sunlight holds every colour, and air **scatters blue** the most."
        if case.checks:
            text = f"Each box holds 12 eggs, so there are **{found}** eggs."
        tokens = (model.tokens or rng.randint(30, 260)) + model.thinking
        seconds = tokens / model.tps
        sample = Sample(
            text=self.texts[n % len(self.texts)] if self.texts else text,
            thinking="Let me work through this step by step." if model.thinking else "",
            finish="stop",
            total_ms=None if model.reused else 2000 * seconds,
            tokens=tokens,
            thinking_tokens=model.thinking or None,
            prompt_tokens=40,
        )
        ids = {"entrant": label, "case_id": case.id}
        self.add(ev.Answered, seconds / 2, **ids, sample=sample, reused=model.reused)
        self.answered.add((label, case.id))
        if case.checks:
            reason = f"expected the number {right}, found {found}"
            if passed is None:
                reason = "the check could not be run"
            self.add(
                ev.Checked,
                **ids,
                result=CheckResult(passed=passed, reason=reason),
                graders=GRADERS_VERSION,
            )
        return tokens

    def sweep(self, model):
        for n in range(6):
            ctx = 1024 * 2**n
            sample = probe(model.tps / (1 + n / 6), model.ttft_ms * ctx / 256 * (1 + n / 10))
            size = model.size_bytes + ctx * 100_000
            self.add(
                ev.Stepped,
                sample.total_ms / 1000,
                entrant=model.entrant.label,
                ctx=ctx,
                sample=sample.model_copy(update={"prompt_tokens": ctx - 200}),
                planted=4,
                recalled=4 if n < 4 else 6 - n,
                residency=Residency(
                    size_bytes=size, gpu_bytes=size if self.machine.gpus else 0, context=ctx
                ),
            )

    def judge(self, judge, trusted, models, case_ids):
        audit = JudgeAudit(
            source="built-in",
            pairs=12,
            right=11 if trusted else 5,
            tied=0,
            ungraded=0,
            longer_right=6,
            trusted=trusted,
        )
        model = Model(judge.model, size_bytes=5 * GIB)
        key = digest([judge.model, judge.prompt])
        self.add(ev.JudgeSeated, 3, judge=judge, key=key, serving=self.serving(model), audit=audit)
        for entrant in models:
            label = entrant.entrant.label
            for n, case in enumerate(self.cases):
                if case.id in case_ids and (label, case.id) in self.answered:
                    judgement = self.judgement(entrant, n)
                    self.add(ev.Judged, 0.4, entrant=label, case_id=case.id, judgement=judgement)
            self.read(model, ())
        self.add(ev.Released, entrant=None)

    def judgement(self, model, n):
        reason = "Correct and clear, though it gives no example."
        if model.mark is not None:
            mark = model.mark(n) if callable(model.mark) else model.mark
            if mark is None:
                return Judgement(marks=None, reason="The judge's reply was not JSON.", raw="Sure!")
            return Judgement(marks=marks(mark), reason=reason)
        level = 1 + 4 * model.skill + self.rng.gauss(0, 0.4)
        each = {name: min(max(level + self.rng.gauss(0, 0.5), 1), 5) for name in CRITERIA}
        return Judgement(marks=Marks(**each), reason=reason, weighted=True)

    def read(self, model, entrants):
        rng = self.rng
        gpus = tuple(
            GpuReading(
                index=index,
                name=gpu.name,
                utilization=rng.uniform(80, 99),
                memory_used_bytes=model.size_bytes + 400_000_000,
                memory_total_bytes=gpu.memory_bytes,
                power_watts=rng.uniform(240, 360),
                temperature_c=rng.uniform(58, 72),
                throttled=False,
            )
            for index, gpu in enumerate(self.machine.gpus)
        )
        reading = Reading(
            cpu=rng.uniform(5, 15) if gpus else rng.uniform(85, 99),
            ram_used_bytes=4 * GIB + (0 if gpus else model.size_bytes),
            ram_total_bytes=self.machine.ram_bytes,
            swap_used_bytes=0,
            gpus=gpus,
        )
        self.add(ev.Telemetry, reading=reading, entrants=entrants)
