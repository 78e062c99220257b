"""What a run means. Everything that shows a run only renders these. Unknown is null."""

from typing import Literal

from pydantic import AwareDatetime, Field

from bakeoff.records.closeness import Closeness, Nearness
from bakeoff.records.events import Serving, Status
from bakeoff.records.hardware import Machine
from bakeoff.records.mistakes import Confusion, FieldScore
from bakeoff.records.plan import Mode, Plan, Weights
from bakeoff_judge.grades import JudgeAudit, Marks, Plants
from bakeoff_judge.record import Record

Verdict = Literal["EXCELLENT", "GOOD", "MARGINAL", "NOT RECOMMENDED"]
EntrantStatus = Literal["waiting", "running", "done", "incomplete", "dropped", "failed"]
TierName = Literal["entry", "balanced", "high-end"]
Measure = Literal["score", "quality", "tps"]
# "pick" is Quality less the price of waiting.
Basis = Literal["pick"] | Measure


class Interval(Record):
    """A 95% confidence interval."""

    low: float
    high: float


class Spread(Record):
    """The range of the probes behind a median."""

    low: float
    high: float
    count: int


class Caution(Record):
    """A reason not to trust a figure, and what to do about it. Both are whole sentences."""

    code: str
    message: str
    fix: str


class CategoryScore(Record):
    name: str
    score: float | None = Field(description="The pass rate with partial credit, from 0 to 100.")
    graded: int


class ScoreParts(Record):
    tps: float
    ttft: float
    quality: float


class Counts(Record):
    """Of the cases that an entrant owes, each repeat counted."""

    cases: int
    answered: int
    graded: int
    checked: int = Field(description="Graded by a check.")
    passed: int
    partly_right: int = Field(0, description="Failed, but earned part of the credit.")
    ungraded: int = Field(description="Failed, not asked, or with no grade that counts.")
    failed: int = Field(description="Requests that failed; part of `ungraded`.")
    cut_off: int = Field(description="By the token cap or by repeating itself.")
    ran_out_thinking: int
    thought: int = Field(description="Answers with thinking in them.")
    too_slow: int = Field(description="Would take too long alone, so count as wrong in Global.")
    reused: int
    starred: int
    unsure: int = Field(description="No rule or judge could read them; they count as not right.")


class Cost(Record):
    """Of one right answer, wrong ones paid for too. Null where nothing was right."""

    seconds: float | None
    tokens: float | None
    joules: float | None
    joules_per_token: float | None
    energy_source: Literal["counter", "power"] | None


class Usage(Record):
    average: float
    peak: float
    samples: int


class GpuUsage(Record):
    index: int
    name: str | None
    utilization: Usage | None
    memory_used_bytes: Usage | None
    power_watts: Usage | None
    temperature_c: Usage | None


class TelemetrySummary(Record):
    """Read while the entrant was at work, so without the judge's share."""

    shared: bool = Field(description="Other entrants were loaded too, so these are everyone's.")
    cpu: Usage | None
    ram_used_bytes: Usage | None
    swap_used_bytes: Usage | None
    gpus: tuple[GpuUsage, ...]


class ContextStep(Record):
    ctx: int
    prompt_tokens: int | None
    prefill_tps: float | None
    tps: float | None
    ttft_ms: float | None
    memory_bytes: int | None
    gpu_share: float | None = Field(description="From 0 to 1.")
    planted: int
    recall: float | None = Field(description="The share of planted facts recalled, from 0 to 1.")
    problem: str | None = Field(description="Why this length is not fast and right; null if it is.")


class ContextSweep(Record):
    steps: tuple[ContextStep, ...]
    usable_ctx: int | None = Field(description="The largest num_ctx that is still fast and right.")
    complete: bool = Field(description="False where a failure left a length unmeasured.")
    sentence: str


class EntrantReport(Record):
    name: str
    model: str
    index: int = Field(description="Its place in the plan, for a stable colour.")
    rank: int | None = Field(description="From 1. Null: listed but not ranked.")
    status: EntrantStatus
    reason: str | None = Field(description="Why it failed, was dropped or is not ranked.")
    serving: Serving | None
    timings: int = Field(description="2 where it was slower than a baseline, and timed again.")

    tps: float | None
    tps_spread: Spread | None
    server_tps: float | None
    estimated: bool = Field(description="Chunks were counted, as the server gave no token count.")
    ttft_ms: float | None
    ttft_spread: Spread | None
    first_answer_ms: float | None
    wait_s: float | None = Field(description="The median time for a whole reply, for one user.")
    load_s: float | None
    memory_bytes: int | None
    gpu_share: float | None = Field(description="From 0 to 1.")
    think: bool
    thinking_tokens: float | None = Field(description="The median per answer that has any.")

    quality: float | None
    quality_interval: Interval | None
    checks: float | None
    judge: float | None = Field(description="Shown even where it is left out of Quality.")
    categories: tuple[CategoryScore, ...]
    fields: tuple[FieldScore, ...] = Field((), description="Of the JSON that was asked for.")
    confusions: tuple[Confusion, ...] = Field((), description="One for each set of labels.")
    criteria: Marks | None = Field(description="The judge's mean marks.")
    counts: Counts

    score: float | None
    score_interval: Interval | None
    points: ScoreParts | None = Field(description="Each part on its own scale from 0 to 100.")
    parts: ScoreParts | None = Field(description="The points once weighted: they sum to the Score.")
    fit: float | None
    global_score: float | None
    verdict: Verdict | None = Field(description="In a speed-only run, of the hardware fit alone.")
    broken_limit: str | None = Field(description="The user's limit that it breaks, in brief.")
    disqualified: str | None
    closeness: Closeness | None = Field(None, description="To the plan's `reference`.")

    cost: Cost | None
    telemetry: TelemetrySummary | None
    sweep: ContextSweep | None = None
    warnings: tuple[Caution, ...]


class Lead(Record):
    """One entrant against another on the cases graded for both."""

    leader: str
    other: str
    measure: Basis
    difference: float = Field(
        description="The leader's minus the other's, in points or tok/s; for a pick, in Quality."
    )
    cases: int
    p_value: float = Field(description="Corrected for the number of comparisons.")
    clear: bool
    more_cases: int | None = Field(description="About how many would settle it, if any would.")


class Recommendation(Record):
    sentence: str
    outcome: Literal["recommended", "none_good_enough", "fastest", "context", "nothing"]
    pick: str | None = Field(description="The entrant to run.")
    basis: Basis = Field(description="What it goes by; 'pick' is Quality and the wait.")
    closest: str | None = Field(description="Named when none is good enough.")
    best_score: str | None
    best_answers: str | None
    fastest: str | None
    certainty: Literal["clear", "quicker", "too_close"] | None = Field(
        description="'quicker': far quicker and no worse here, on too few cases to be clear. "
        "Null: it has no rival."
    )
    rival: str | None = Field(description="The entrant that `certainty` speaks of.")
    more_cases: int | None
    incomplete: bool
    details: tuple[str, ...] = Field(description="Sentences to show under the first.")
    leads: tuple[Lead, ...]
    closeness: Nearness | None = Field(None, description="What `sentence` says of the reference.")


class SuiteResult(Record):
    name: str
    quality: float | None
    quality_interval: Interval | None
    wait_s: float | None
    closeness: Closeness | None


class SuitePick(Record):
    """One of a run's several suites, as if it had been run alone."""

    name: str
    cases: int
    recommendation: Recommendation
    entrants: tuple[SuiteResult, ...]


class StarAgreement(Record):
    answers: int = Field(description="Those with both stars and the judge's marks.")
    within_one_star: int
    mean_gap: float = Field(description="In stars.")


class JudgeReport(Record):
    model: str
    title: str = Field(description="The name to show; it calls a demo judge so.")
    demo: bool
    counted: bool = Field(description="Whether its marks are part of Quality.")
    reason: str | None = Field(description="Why they are not.")
    judged: int
    ungraded: int
    audit: JudgeAudit | None
    plants: Plants | None = Field(description="Its marks are rescaled so that these get 0.")
    stars: StarAgreement | None
    same_family: tuple[str, ...] = Field(description="Entrants that it may favour.")


class SuiteSummary(Record):
    name: str
    hash: str | None
    built_in: bool
    cases: int
    checked: int
    graders: tuple[int, ...] = Field(description="The versions that gave the checks' results.")
    regradable: bool = Field(description="Some of those are older than today's.")


class Gate(Record):
    """The outcome of the plan's `fail_under`."""

    under: tuple[str, ...] = Field(description="The entrants below it, or with no Quality.")
    sentence: str


class Report(Record):
    id: str
    status: Status
    reason: str | None
    hash: str
    fingerprint: str = Field(description="Runs with equal fingerprints are comparable.")
    version: str
    created: AwareDatetime
    duration_s: float | None
    plan: Plan
    suite: SuiteSummary | None
    machine: Machine | None
    tier: TierName | None
    mode: Mode | None
    weights: Weights = Field(description="Those behind this report's Scores.")
    ranked_by: Measure = Field(description="Quality only where no speed could be measured.")
    entrants: tuple[EntrantReport, ...] = Field(description="Best first.")
    recommendation: Recommendation
    reference: str | None = Field(None, description="The entrant that others are held against.")
    suites: tuple[SuitePick, ...] = Field((), description="Empty for a run of one suite.")
    judge: JudgeReport | None
    gate: Gate | None = None
    not_judged_again: str | None = Field(description="Why the last new judging changed nothing.")
    notes: tuple[str, ...] = Field(description="A sentence on each thing that was skipped.")
    warnings: tuple[Caution, ...] = Field(description="Those that are not about one entrant.")
