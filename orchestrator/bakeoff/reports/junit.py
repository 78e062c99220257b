"""A run as JUnit XML for a CI server: a testsuite for each entrant, a testcase for each case."""

from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element, indent, tostring

from bakeoff.records.answers import Answer, CaseDetail
from bakeoff.records.report import EntrantReport, Report
from bakeoff.reports.elements import element
from bakeoff.reports.metric_columns import read, shown_in

Shortfall = Callable[[EntrantReport], str | None]


def render(report: Report, cases: Iterable[CaseDetail], shortfall: Shortfall) -> bytes:
    entrants = {each.name: each for each in report.entrants}
    tests: dict[str, list[Element]] = {name: [] for name in entrants}
    for case in cases:
        for answer in case.answers:
            tests[answer.entrant].append(_case(report, entrants[answer.entrant], case, answer))
    if gate := report.gate:
        for name, own in tests.items():
            failure = element("failure", gate.sentence, message=gate.sentence, type="fail_under")
            outcome = failure if name in gate.under else None
            own.append(element("testcase", outcome, name="Quality", classname=name, time=0))
    suites = [
        element(
            "testsuite",
            _properties(report, entrant),
            *own,
            name=name,
            timestamp=report.created.isoformat(timespec="seconds"),
            **_totals(own),
        )
        for name, entrant in entrants.items()
        for own in [tests[name] or [_whole(report, entrant, shortfall)]]
    ]
    totals = _totals([test for suite in suites for test in suite.findall("testcase")])
    root = element("testsuites", *suites, name=f"bakeoff {report.id}", **totals)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _case(report: Report, entrant: EntrantReport, case: CaseDetail, answer: Answer) -> Element:
    outcome, why = None, answer.check or answer.judgement
    if failure := answer.failure:
        outcome = element("error", failure.message, message=failure.message, type=failure.kind)
    elif "not_asked" in answer.flags:
        outcome = _unfinished(report, entrant)
    elif answer.grade is None:
        unmarked = answer.judgement and not answer.judgement.marks
        reason = why.reason if why and (answer.check or unmarked) else "no judge's mark counts"
        outcome = element("skipped", message=f"Ungraded: {reason}")
    elif answer.is_wrong:
        reason = why.reason if why else "Graded by stars"
        flags = [flag.replace("_", " ") for flag in answer.flags]
        flags += [f"{answer.stars} of 5 stars"] if answer.stars else []
        said = f"{reason} ({', '.join(flags)})" if flags else reason
        detail = f"{said}\n\nPrompt:\n{case.asked}\n\nAnswer:\n{answer.text}"
        outcome = element("failure", detail, message=said, type="wrong_answer")
    time = f"{answer.wait_s or 0:.3f}"
    return element("testcase", outcome, name=case.case_id, classname=entrant.name, time=time)


def _whole(report: Report, entrant: EntrantReport, shortfall: Shortfall) -> Element:
    """With no cases, the entrant itself is the test."""
    outcome = None
    if entrant.status != "done":
        outcome = _unfinished(report, entrant)
    elif reason := shortfall(entrant):
        outcome = element("failure", reason, message=reason, type="shortfall")
    return element("testcase", outcome, name=entrant.name, classname=entrant.name, time=0)


def _unfinished(report: Report, entrant: EntrantReport) -> Element:
    """Work that was left undone by accident must not pass for a success."""
    if entrant.status == "dropped":
        return element("skipped", message=f"Dropped: {entrant.reason}")
    reason = entrant.reason if entrant.status == "failed" else report.reason
    said = reason or f"Not finished; the run is {report.status}."
    return element("error", said, message=said, type="unfinished")


def _properties(report: Report, entrant: EntrantReport) -> Element:
    known = {metric.key: read(entrant, metric.key) for metric in shown_in("leaderboard")}
    known |= {"verdict": entrant.verdict, "broken_limit": entrant.broken_limit, "run_id": report.id}
    known["closeness"] = read(entrant, "closeness.outcome")
    properties = (element("property", name=k, value=v) for k, v in known.items() if v is not None)
    return element("properties", *properties)


def _totals(tests: list[Element]) -> dict[str, object]:
    outcomes = [outcome.tag for test in tests for outcome in test]
    return {
        "tests": len(tests),
        "failures": outcomes.count("failure"),
        "errors": outcomes.count("error"),
        "skipped": outcomes.count("skipped"),
        "time": f"{sum(float(test.attrib['time']) for test in tests):.3f}",
    }
