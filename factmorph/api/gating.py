"""Passing or failing a model or a stored run, and keeping a baseline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from factmorph.api import running
from factmorph.api.files import check_outputs
from factmorph.api.preparing import Suite
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath, as_named, write_text
from factmorph.gating.baseline import baseline_of, read_baseline, refuse_other_file, write_baseline
from factmorph.gating.gate import apply_gate
from factmorph.gating.page import gate_view
from factmorph.gating.recording import record_baseline
from factmorph.gating.report import gate_markdown, withdraw_summary
from factmorph.gating.requirements import Requirements
from factmorph.gating.support import support_in
from factmorph.harness import Spent
from factmorph.records.calibrations import Calibration
from factmorph.records.gates import GateOutcome
from factmorph.reports.html.page import html_report
from factmorph.runs.folder import GATE_SUMMARY, REPORT, Run, files_of, load_run
from factmorph.runs.pairs import judged_cases
from factmorph.runs.progress import Progress
from factmorph.runs.reopening import Access
from factmorph.runs.soundness import (
    require_current,
    require_keyed,
    require_sound,
)
from factmorph.settings import build
from factmorph.settings.asking import Judging, Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import ALPHA, Checks, NamedColumns
from factmorph.text.dates import DateOrder

_NOTHING_TO_CHECK = (
    "The gate has nothing to check. Give it a baseline or a limit such as min-accuracy, "
    "or set one in [tool.factmorph]."
)


def test(
    suite: Suite,
    *,
    model: ModelSpec | None = None,
    baseline: Run | StrPath | None = None,
    update_baseline: bool = False,
    output: StrPath = "runs/test",
    html: StrPath | None = None,
    markdown: StrPath | None = None,
    options: ModelOptions | None = None,
    prompting: Prompting | None = None,
    judging: Judging | None = None,
    limits: Limits | None = None,
    oracle: Calibration | StrPath | None = None,
    keyless: bool = False,
    detectors: Sequence[str] = (),
    detector_settings: DetectorSettings | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    encoding: str = "utf-8",
    column: NamedColumns | None = None,
    date_order: DateOrder | None = None,
    progress: bool = False,
    **checks: Any,
) -> GateOutcome:
    """Ask `model` the suite afresh, confirm what got worse, gate the run and write its report.

    `checks` are the keywords of `gate` that say what must hold, such as `min_accuracy` and
    `allow_breaks`. The others are those of `run`. `update_baseline` records the baseline in place
    of comparing with it, and asks each case at least three times to do so.

    The run replaces any in `output`. Its report and the gate's summary go there too, as
    report.html and gate.md, unless `html` and `markdown` name other files.
    """
    # The model's code may change the working folder, so every path is settled before it runs.
    folder, against = Path(output).absolute(), Path(baseline).absolute() if baseline else None
    page, summary = Path(html or folder / REPORT), Path(markdown or folder / GATE_SUMMARY)
    page, summary = page.absolute(), summary.absolute()
    withdraw_summary(summary)
    running.supersede(folder)
    required = Requirements(baseline=against, **checks)
    inputs = [Path(suite)] if isinstance(suite, str | Path) else []
    _check_outputs([page, summary], [*inputs, *files_of(folder)], required.baseline)
    _check_before_asking(required, folder, update_baseline)
    try:
        stored = running.run(
            suite,
            model=model,
            output=folder,
            options=options,
            prompting=prompting,
            judging=judging,
            limits=limits,
            oracle=oracle,
            keyless=keyless,
            detectors=detectors,
            detector_settings=detector_settings,
            only=only,
            limit=limit,
            encoding=encoding,
            column=column,
            date_order=date_order,
            fresh=True,
            progress=progress,
        )
        stored = replace(stored, path=as_named(output, folder))
        if baseline and against:
            required = required.model_copy(update={"baseline": as_named(baseline, against)})
        view = None
        try:
            outcome = _gate_or_record(stored, required, update_baseline, Progress(progress))
            view = gate_view(outcome)
        finally:  # The replies are worth reading even if the gate could not finish.
            write_text(page, html_report([stored], [], view))
        outcome = outcome.model_copy(
            update={"report": str(as_named(html or Path(output, REPORT), page))}
        )
    except BrokenRun as error:
        outcome = GateOutcome(run=str(as_named(output, folder)), broken=str(error))
    write_text(summary, gate_markdown(outcome))
    return outcome


# Or pytest would take it for a test, in any module that imports it by name.
test.__test__ = False  # type: ignore[attr-defined]


def _check_before_asking(required: Requirements, folder: Path, updating: bool) -> None:
    baseline = required.baseline
    if baseline is None:
        if updating:
            raise InvalidInput("Name the baseline to record, with --baseline FILE.")
        if required.empty:
            raise InvalidInput(_NOTHING_TO_CHECK)
    elif baseline.resolve() == folder.resolve():
        raise InvalidInput(
            f"The new run would replace its baseline, {folder}. Name another folder."
        )
    elif updating:
        refuse_other_file(baseline)
    elif not baseline.is_dir():
        read_baseline(baseline)


def _gate_or_record(
    run: Run, required: Requirements, updating: bool, progress: Progress
) -> GateOutcome:
    access = run.access or Access()
    if not (updating and required.baseline):
        return apply_gate(run.path, required, access, progress)
    _require_something_to_keep(run)
    outcome = apply_gate(run.path, required.model_copy(update={"baseline": None}), access, progress)
    if outcome.status in ("broken", "failed") or outcome.needs_a_judge:
        return outcome
    verdicts = run.summary.verdicts
    if run.summary.keyed_cases and not (verdicts["correct"] or verdicts["abstained"]):
        why = "The model got nothing right, so no baseline was recorded."
        if verdicts["undecided"]:
            why = "No reply is known to be right, so no baseline was recorded. Add --judge SPEC."
        return outcome.model_copy(update={"powerless": why})
    recorded = record_baseline(run, required.baseline, access, required.max_unscored, progress)
    return outcome.model_copy(update={"recorded": recorded})


def _require_something_to_keep(run: Run) -> None:
    if not (run.summary.support and run.summary.support.unsupported_rate):
        require_keyed(run, "a baseline")


def gate(
    run: Run | StrPath,
    *,
    baseline: Run | StrPath | None = None,
    alpha: float = ALPHA,
    allow_breaks: int = 0,
    detect_drop: float | None = None,
    shared_cases: bool = False,
    min_accuracy: float | None = None,
    max_hallucination_rate: float | None = None,
    min_consistency: float | None = None,
    max_flagged_rate: float | None = None,
    max_oracle_score: float | None = None,
    min_factscore: float | None = None,
    max_unsupported_rate: float | None = None,
    slice_limit: str | Iterable[str] = (),
    must_pass: str | Iterable[str] = (),
    max_unscored: float | None = None,
    markdown: StrPath | None = None,
    options: ModelOptions | None = None,
    judging: Judging | None = None,
    limits: Limits | None = None,
    progress: bool = False,
) -> GateOutcome:
    """Check a stored run against a baseline (a file or another run) and against fixed limits.

    The outcome is true only if the gate passed. Its `status` tells a failure from a broken run
    and from a gate that cannot tell. A slice limit reads like `column=price:min-accuracy=0.9`,
    and `must_pass` takes qids, families and slices. `markdown` names a file for a job summary.

    The run's model is asked again about facts that got worse, and more than `allow_breaks`
    confirmed ones fail the gate. `options` and `judging` give what a run folder does not store,
    such as headers and the judge's server. A `Run` that this process made needs neither.

    `max_flagged_rate`, `max_oracle_score`, `min_factscore` and `max_unsupported_rate` limit
    estimates, which the run must hold. The last is the share of replies that seem to say more than
    their contexts, and it is set against the baseline too. Nothing else counts a keyless case.
    """
    summary = None if markdown is None else Path(markdown).absolute()
    if summary:
        withdraw_summary(summary)
    checks = {
        name: x for name, x in locals().items() if name in Checks.model_fields and x is not None
    }
    required = Requirements(baseline=baseline and Path(baseline), **checks)
    if markdown is not None:
        _check_outputs([Path(markdown)], files_of(run), required.baseline)
    known = run.access if isinstance(run, Run) and run.access else Access()
    access = replace(known, options=options or known.options, judging=judging or known.judging)
    if limits:
        access = replace(access, limits=limits, spent=Spent())
    outcome = apply_gate(Path(run), required, access, Progress(progress))
    if outcome.passed and required.empty and max_unscored is None:
        raise InvalidInput(_NOTHING_TO_CHECK)
    if summary:
        write_text(summary, gate_markdown(outcome))
    return outcome


def save_baseline(
    run: Run | StrPath, *, output: StrPath, max_unscored: float | None = None
) -> Path:
    """Write a run's verdicts and settings as one small file to commit. A broken run is refused.

    No model is asked, so the file holds only the run's own observations. With those of
    `test(update_baseline=True)`, a break takes far fewer calls to confirm.
    """
    stored = load_run(run)
    require_current(stored)
    _require_something_to_keep(stored)
    require_sound(stored, build(Checks, {"max_unscored": max_unscored}).max_unscored)
    support = support_in(stored, stored.outcomes())
    write_baseline(Path(output), baseline_of(stored, judged_cases(stored.outcomes()), support))
    return Path(output)


def _check_outputs(outputs: list[Path], inputs: list[Path], baseline: Path | None) -> None:
    if baseline and any(path.resolve() == baseline.resolve() for path in outputs):
        raise InvalidInput(f"{baseline} is the baseline. Name another file for the report.")
    check_outputs(outputs, [*inputs, *(files_of(baseline) if baseline else ())])
