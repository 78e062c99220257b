"""One entrant's figures, before it is ranked against the others."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, median

from bakeoff.records import figures
from bakeoff.records.plan import Weights
from bakeoff.records.report import (
    CategoryScore,
    Cost,
    Counts,
    EntrantReport,
    EntrantStatus,
    Interval,
)
from bakeoff.records.run import EntrantState, Run
from bakeoff.scoring import formulas, statistics
from bakeoff.scoring.grading import Grades, Grading, is_unsure, judge_grade, with_stars
from bakeoff.scoring.machine_use import machine_use
from bakeoff.scoring.memory_use import gpu_share, memory_bytes, memory_shares
from bakeoff.scoring.probes import known_median, measure_speed
from bakeoff.scoring.reply_endings import is_cut_off, ran_out_thinking, said_nothing
from bakeoff.scoring.user_limits import within_limits
from bakeoff.scoring.warnings import entrant_cautions
from bakeoff_judge.grades import CRITERIA, Marks


class Assessment:
    """Everything measured of one entrant, with what comparing it with others needs."""

    def __init__(self, run: Run, state: EntrantState, grading: Grading, weights: Weights) -> None:
        self.run, self.state, self.grading, self.weights = run, state, grading, weights
        self.name = state.label
        self.local = not state.serving or state.serving.local
        self.tier = formulas.tier_of(run.machine, state.serving)
        self.speed = measure_speed(state.probes)
        self.tps = self.speed.tps.median if self.speed.tps else None
        self.ttft_ms = self.speed.ttft_ms.median if self.speed.ttft_ms else None
        self.answers = {
            case_id: answer
            for case_id, answer in state.answers.items()
            if case_id in run.cases and not answer.sample.failure
        }
        self.waits = {each.case_id: self.speed.wait_s(run, each) for each in self.answers.values()}
        self.too_slow = {
            case_id
            for case_id, wait in self.waits.items()
            if wait is not None
            and wait > formulas.longest_wait_s(run.cases[case_id].category, run.plan.needs)
        }
        self.grades = grading.grades[state.label]
        self.check_grades = grading.check_grades(state)
        self.unsure = [case.id for case in grading.cases if is_unsure(state, case)]
        self.owed = run.owed(state.label)
        self.graded = sum(grade is not None for grade in self.grades)
        self.gradable = sum(case.id not in grading.left_out for case in self.owed)
        self.has_quality_due = len(grading.left_out) < len(grading.cases)
        self.is_graded = bool(self.graded) and self.graded >= formulas.MIN_GRADED * self.gradable
        self.report = within_limits(self._report(), run.plan.needs)

    def waits_by_case(self) -> list[float]:
        """Repeats of a case are one case here too."""
        size, known = self.grading.suite_size, defaultdict(list)
        for place, case in enumerate(self.grading.cases):
            if (wait := self.waits.get(case.id)) is not None:
                known[place % size].append(wait)
        return [median(waits) for waits in known.values()]

    def cut_short(self) -> list[str]:
        """The cases on which a token cap ended an answer that might have earned more."""
        return [
            case.id
            for case, grade in zip(self.grading.cases, self.grades, strict=True)
            if grade is not None and grade < 1 and self.answers[case.id].sample.finish == "length"
        ]

    def quality_if_right(self, case_ids: Iterable[str]) -> float | None:
        return self._mean(self.grading.with_right(self.grades, case_ids))

    def in_time(self, grades: Grades) -> Grades:
        """The grades as Global counts them."""
        return [
            0 if grade and case.id in self.too_slow else grade
            for case, grade in zip(self.grading.cases, grades, strict=True)
        ]

    @property
    def speed_score(self) -> float | None:
        """The part of the Score that does not depend on answers."""
        if self.tps is None or self.ttft_ms is None:
            return None
        parts = formulas.weigh(formulas.score_points(self.tps, self.ttft_ms, 0), self.weights)
        return parts.tps + parts.ttft

    @property
    def speed_score_error(self) -> float:
        share = formulas.shares(self.weights)
        return math.hypot(
            *(
                weight * timing.error * 100 / math.log(max(scale) / min(scale))
                for weight, timing, scale in (
                    (share.tps, self.speed.tps, formulas.TPS_SCALE),
                    (share.ttft, self.speed.ttft_ms, formulas.TTFT_SCALE_MS),
                )
                if timing
            )
        )

    def _report(self) -> EntrantReport:
        run, state, speed, serving = self.run, self.state, self.speed, self.state.serving
        counts, quality = self._counts(), self._mean(self.grades)
        quality_interval = points = parts = score = score_interval = None
        if quality is not None:
            low, high = statistics.interval(self.grading.marks(self.grades))
            quality_interval = Interval(low=min(100 * low, quality), high=max(100 * high, quality))
            if self.is_graded and self.tps is not None and self.ttft_ms is not None:
                points = formulas.score_points(self.tps, self.ttft_ms, quality)
                parts = formulas.weigh(points, self.weights)
                score = parts.tps + parts.ttft + parts.quality
                score_interval = self._score_interval(score, quality, quality_interval)

        shares = memory_shares(serving, run.machine)
        fit = disqualified = global_score = None
        if state.timed and speed.ttft_ms:
            fit = formulas.hardware_fit(self.tier, self.tps, self.ttft_ms, shares.home)
            disqualified = self._disqualification(shares.ram)
        if fit is not None and (self.is_graded or run.plan.speed_only):
            timely = self._mean(self.in_time(self.grades)) if self.too_slow else quality
            global_score = 0 if disqualified else formulas.global_score(fit, timely)

        thinking = [answer.sample.thinking_tokens or None for answer in self.answers.values()]
        begun = state.answers if state.entrant.logged else state.timed
        finished = bool(begun) and counts.answered >= counts.cases
        shared = run.mode == "parallel" and len(run.entrants) > 1
        return EntrantReport(
            name=state.label,
            model=state.entrant.model,
            index=state.index,
            rank=None,
            status=entrant_status(run, state, finished=finished),
            reason=state.failed or state.dropped,
            serving=serving,
            timings=state.timings,
            tps=self.tps,
            tps_spread=speed.tps.spread if speed.tps else None,
            server_tps=known_median(probe.server_tps for probe in state.probes if probe.tps),
            estimated=any(probe.estimated and probe.tps for probe in state.probes),
            ttft_ms=self.ttft_ms,
            ttft_spread=speed.ttft_ms.spread if speed.ttft_ms else None,
            first_answer_ms=self._first_answer_ms(),
            wait_s=known_median(self.waits.values()),
            load_s=serving.load_s if serving else None,
            memory_bytes=memory_bytes(serving.residency, serving.memory) if serving else None,
            gpu_share=gpu_share(serving.residency) if serving else None,
            think=any(thinking) or any(probe.thinking_tokens for probe in state.probes),
            thinking_tokens=known_median(thinking),
            quality=quality,
            quality_interval=quality_interval,
            checks=self._mean(self.check_grades),
            judge=self._judge(),
            categories=self._categories(),
            criteria=self._criteria(),
            counts=counts,
            score=score,
            score_interval=score_interval,
            points=points,
            parts=parts,
            fit=fit,
            global_score=global_score,
            verdict=None if global_score is None else formulas.verdict(global_score),
            broken_limit=None,
            disqualified=disqualified,
            cost=self._cost(),
            telemetry=machine_use(state.readings, shared) if self.local else None,
            warnings=tuple(entrant_cautions(state, run.machine, speed, counts)),
        )

    def _mean(self, grades: Grades) -> float | None:
        marks = self.grading.marks(grades)
        # Weights sum to one only nearly, and all answers right must read exactly 100.
        return round(100 * statistics.mean(marks), 10) if marks else None

    def _judge(self) -> float | None:
        """On the open cases, as in Quality; on the checked ones if there are no others."""
        cases = [case for case in self.owed if not case.checks] or self.owed
        stars = self.state.stars
        grades = [
            with_stars(grade, stars[case.id]) if case.id in stars else grade
            for case in cases
            if (grade := judge_grade(self.state, case)) is not None
        ]
        return 100 * fmean(grades) if grades else None

    def _categories(self) -> tuple[CategoryScore, ...]:
        graded: dict[str, list[float]] = {name: [] for name in self.grading.categories}
        for group, grade in zip(self.grading.groups, self.check_grades, strict=True):
            if group is not None and grade is not None:
                graded[group].append(grade)
        return tuple(
            CategoryScore(
                name=name, score=100 * fmean(grades) if grades else None, graded=len(grades)
            )
            for name, grades in graded.items()
        )

    def _criteria(self) -> Marks | None:
        marks = [each.marks for each in self.state.judgements.values() if each.marks]
        if not marks:
            return None
        return Marks(**{name: fmean(getattr(each, name) for each in marks) for name in CRITERIA})

    def _counts(self) -> Counts:
        samples = [answer.sample for answer in self.answers.values()]
        return Counts(
            cases=len(self.owed),
            answered=len(samples),
            graded=self.graded,
            checked=len(self.check_grades) - self.check_grades.count(None),
            passed=self.check_grades.count(1),
            partly_right=sum(0 < (grade or 0) < 1 for grade in self.check_grades),
            ungraded=max(len(self.owed) - self.graded, 0),
            failed=sum(bool(answer.sample.failure) for answer in self.state.answers.values()),
            cut_off=sum(map(is_cut_off, samples)),
            ran_out_thinking=sum(map(ran_out_thinking, samples)),
            thought=sum(bool(sample.thinking_tokens) for sample in samples),
            too_slow=len(self.too_slow),
            reused=sum(answer.reused for answer in self.answers.values()),
            starred=len(self.state.stars),
            unsure=len(self.unsure),
        )

    def _score_interval(self, score: float, quality: float, bounds: Interval) -> Interval:
        share = formulas.shares(self.weights).quality
        speed = statistics.Z * self.speed_score_error
        return Interval(
            low=max(score - math.hypot(share * (quality - bounds.low), speed), 0),
            high=max(min(score + math.hypot(share * (bounds.high - quality), speed), 100), score),
        )

    def _first_answer_ms(self) -> float | None:
        """A thinker's probes are too short to reach an answer, so its answers stand in."""
        probes = [probe for probe in self.state.probes if not probe.failure]
        firsts = [probe.first_answer_ms for probe in probes]
        thought = any(answer.sample.thinking_tokens for answer in self.answers.values())
        mistaken = thought and not any(probe.thinking_tokens for probe in probes)
        if firsts.count(None) * 2 < len(firsts) and not mistaken:
            return known_median(firsts)
        return known_median(
            self.speed.time_ms(
                (answer.sample.thinking_tokens or 0) + 1, answer.sample.prompt_tokens
            )
            for answer in self.answers.values()
            if not said_nothing(answer.sample)
        )

    def _disqualification(self, ram_share: float | None) -> str | None:
        tier, state = self.tier, self.state
        load_s = state.serving.load_s if state.serving else None
        host_share = state.timed.host_memory_share if state.timed else None
        if self.tps is not None and self.tps < tier.min_tps:
            return f"{figures.rate(self.tps)} is under the minimum of {tier.min_tps:g} tok/s"
        if self.ttft_ms is not None and self.ttft_ms > tier.max_ttft_ms:
            return (
                f"the first token takes {figures.milliseconds(self.ttft_ms)}, "
                f"over the limit of {tier.max_ttft_ms / 1000:g} s"
            )
        if load_s is not None and load_s > tier.max_load_s:
            return (
                f"loading takes {figures.seconds(load_s)}, "
                f"over the limit of {tier.max_load_s / 60:g} min"
            )
        if ram_share is not None and ram_share > 0.9:
            return f"it takes {figures.percent(ram_share)} of the machine's RAM"
        if ram_share is not None and ram_share >= 0.1 and (host_share or 0) > 0.95:
            return f"the machine's RAM is {figures.percent(host_share)} full with it loaded"
        return None

    def _cost(self) -> Cost | None:
        """A graded mark is that share of a right answer."""
        graded = [
            (grade, self.waits[case.id], self.answers[case.id].transcript.tokens)
            for case, grade in zip(self.grading.cases, self.grades, strict=True)
            if grade is not None
        ]
        meters = [meter for meter in self.state.meters if self.local and meter.tokens > 0]
        if not graded and not meters:
            return None
        right = fmean(grade for grade, _, _ in graded) if graded else 0

        def per_right_answer(spent: list[float | None]) -> float | None:
            known = [amount for amount in spent if amount is not None]
            return fmean(known) / right if known and right else None

        tokens = per_right_answer([tokens for _, _, tokens in graded])
        per_token = None
        if meters:
            per_token = sum(each.energy.joules for each in meters) / sum(
                each.tokens for each in meters
            )
        sources = {meter.energy.source for meter in meters}
        return Cost(
            seconds=per_right_answer([wait for _, wait, _ in graded]),
            tokens=tokens,
            joules=None if tokens is None or per_token is None else tokens * per_token,
            joules_per_token=per_token,
            energy_source="power" if "power" in sources else next(iter(sources), None),
        )


def entrant_status(run: Run, state: EntrantState, *, finished: bool) -> EntrantStatus:
    if state.failed:
        return "failed"
    if state.dropped:
        return "dropped"
    if finished:
        return "done"
    if not run.is_open:
        return "incomplete"
    begun = state.serving or state.answers
    return "running" if begun and run.status == "running" else "waiting"
