"""Runs as JUnit XML: a test suite for each run, and a test for each reply."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.verdicts import FAILED
from factmorph.reports import overview
from factmorph.reports.estimates import (
    call_or_verdict,
    estimate_view,
    is_checked_by_contexts_alone,
    shown_verdict,
)
from factmorph.reports.failures import explain_command, failure_text
from factmorph.reports.figures import rate_text
from factmorph.runs.folder import Run
from factmorph.terminal import clipped, one_line

_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def junit_report(runs: Sequence[Run]) -> str:
    root = Element("testsuites", name="factmorph")
    # Viewers merge tests of the same class and name, so each run's classes get their own prefix.
    root.extend(_test_suite(run, str(run.path) if len(runs) > 1 else "factmorph") for run in runs)
    _add_counts(root)
    del root.attrib["skipped"]  # The schema of Jenkins' xUnit allows it only on a test suite.
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test_suite(run: Run, prefix: str) -> Element:
    suite = Element(
        "testsuite",
        name=one_line(run.summary.model),
        timestamp=run.info.started.strftime("%Y-%m-%dT%H:%M:%S"),
        time=f"{run.summary.usage.seconds:.3f}",
    )
    properties = SubElement(suite, "properties")
    alert, view = overview.alert(run), estimate_view(run)
    proved = overview.headline(run.summary) if run.summary.keyed_cases else []
    estimated = view.figures if view else []
    for name, value in [
        *([(alert.title, alert.text)] if alert else []),
        *((figure.name, rate_text(figure.rate)) for figure in proved),
        *overview.remarks(run.summary),
        *((f"{name} (estimate)", rate_text(figure)) for name, figure, _ in estimated),
        *(view.remarks if view else ()),
    ]:
        SubElement(properties, "property", name=name, value=one_line(value))
    suite.extend(_test(run, prefix, case, result) for case, result in run.outcomes())
    _add_counts(suite)
    return suite


def _test(run: Run, prefix: str, case: Case, result: Result) -> Element:
    repeat = f", repeat {result.repeat + 1}" if result.repeat else ""
    place = (prefix, "" if case.answer else "estimates", case.category, case.reasoning)
    test = Element(
        "testcase",
        classname=one_line(".".join(filter(None, place))),
        name=one_line(f"[{case.qid}{repeat}] {clipped(case.question, 160)}"),
        time=f"{result.seconds:.3f}",
    )
    if tag := _tag(run, result):
        verdict, why = shown_verdict(result), (result.estimate or result).why
        if result.support and is_checked_by_contexts_alone(result):
            said = (span.sentence for span in result.support.spans)
            verdict, why = f"estimate: {result.support.outcome}", next(said, result.support.why)
        message = clipped(one_line(f"{verdict}: {why}"), 300)
        outcome = SubElement(test, tag, type=verdict, message=message)
        outcome.text = _details(run, case, result)
    elif result.is_unsupported:
        # An estimate fails no test that a proof has passed.
        SubElement(test, "system-out").text = _details(run, case, result)
    return test


def _details(run: Run, case: Case, result: Result) -> str:
    return f"{failure_text(case, result)}\nMore:      {one_line(explain_command(run, case.qid))}"


def _tag(run: Run, result: Result) -> str | None:
    """None for a test that passed."""
    verdict = call_or_verdict(result)
    if result.support and is_checked_by_contexts_alone(result):
        return {"unsupported": "failure", "unchecked": "error"}.get(result.support.outcome)
    if verdict in ("correct", "passed"):
        return None
    if verdict in FAILED or verdict == "flagged":
        return "failure"
    # A run of nothing but skipped tests would show as green.
    if verdict in ("declined", "unjudged"):
        broken = verdict == "unjudged" and not run.summary.complete
    elif estimates := verdict == "unscored" and run.summary.estimates:
        broken = estimates.oracle_score is None
    else:
        broken = verdict in ("error", "undecided") or run.summary.overall.accuracy is None
    return "error" if broken else "skipped"


def _add_counts(parent: Element) -> None:
    tags = Counter(element.tag for element in parent.iter())
    parent.set("tests", str(tags["testcase"]))
    for tag, attribute in _COUNTED_AS.items():
        parent.set(attribute, str(tags[tag]))
