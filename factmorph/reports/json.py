"""Runs as JSON, for scripts."""

import json
from collections.abc import Sequence

from pydantic import TypeAdapter

from factmorph.records.verdicts import COUNTED, SCORED
from factmorph.reports import overview
from factmorph.reports.inquiries import inquiries
from factmorph.reports.side_by_side import Contrast
from factmorph.runs.folder import Run
from factmorph.scoring.factscores import factscore_of

REPORT_FORMAT = 1


def json_report(runs: Sequence[Run], contrasts: Sequence[Contrast]) -> str:
    """An object for one run, or an array of them for several."""
    first, *others = map(_run, runs)
    for report, contrast in zip(others, contrasts, strict=True):
        report["against_first"] = _contrast(contrast)
    plain = TypeAdapter(object).dump_python([first, *others] if others else first, mode="json")
    # As ASCII, nothing in a reply can reach a terminal as a control character.
    return json.dumps(plain, indent=2, ensure_ascii=True)


def _run(run: Run) -> dict[str, object]:
    alert = overview.alert(run)
    others = [result for result in run.results() if result.verdict != "correct"]
    checked = [x for x in run.results() if x.support] if run.summary.support else []
    missed = [result for result in others if not result.estimate]
    return {
        "format": REPORT_FORMAT,
        "path": str(run.path),
        "complete": run.summary.complete,
        "alert": alert.text if alert else None,
        **dict(run.summary),
        "run": run.info,
        **inquiries(run)._asdict(),
        "failures": [result for result in missed if result.verdict in SCORED],
        "undecided": [result for result in missed if result.is_undecided],
        "left_out": [result for result in missed if result.verdict not in COUNTED],
        "factscore": factscore_of(run),
        "flagged": [result for result in others if result.is_flagged],
        "unsupported": [result for result in checked if result.is_unsupported],
        "unchecked": [x for x in checked if x.support and x.support.outcome == "unchecked"],
        "not_estimated": [r for r in others if r.estimate and r.estimate.verdict == "unscored"],
    }


def _contrast(contrast: Contrast) -> dict[str, object]:
    return {
        "accuracy": contrast.accuracy,
        "hallucination_rate": contrast.hallucination_rate,
        "worse": contrast.worse,
        "better": contrast.better,
        "settings": contrast.settings,
        "warnings": contrast.warnings,
    }
