"""Passing or failing a run, and keeping one as a baseline."""

from collections.abc import Iterable
from pathlib import Path

from factmorph.api.outputs import check_outputs
from factmorph.benchmarks.factscores import factscore_of
from factmorph.errors import InvalidInput
from factmorph.files import StrPath, write_text
from factmorph.gating.baseline import baseline_to_save, write_baseline
from factmorph.gating.gate import apply_gate
from factmorph.gating.report import gate_markdown
from factmorph.gating.requirements import ALPHA, requirements_of
from factmorph.records.gates import GateOutcome
from factmorph.runs.folder import Run, files_of, load_run
from factmorph.runs.soundness import require_keyed, require_sound, unscored_allowance


def gate(
    run: Run | StrPath,
    *,
    baseline: Run | StrPath | None = None,
    alpha: float = ALPHA,
    detect_drop: float | None = None,
    shared_cases: bool = False,
    min_accuracy: float | None = None,
    max_hallucination_rate: float | None = None,
    min_consistency: float | None = None,
    max_flagged_rate: float | None = None,
    max_oracle_score: float | None = None,
    min_factscore: float | None = None,
    slice_limit: str | Iterable[str] = (),
    must_pass: str | Iterable[str] = (),
    max_unscored: float | None = None,
    markdown: StrPath | None = None,
) -> GateOutcome:
    """Check a run against a baseline (a file or another run) and against fixed limits.

    The outcome is true only if the gate passed. Its `status` tells a failure from a broken run
    and from a suite too small for `detect_drop`. A slice limit reads like
    `category=health:min-accuracy=0.9`, and `must_pass` takes qids, families and slices.
    `markdown` names a file for a job summary or pull request.

    `max_flagged_rate`, `max_oracle_score` and `min_factscore` limit estimates, which the run must
    hold. No other demand counts a keyless case.
    """
    required = requirements_of(
        baseline=None if baseline is None else Path(baseline),
        alpha=alpha,
        detect_drop=detect_drop,
        shared_cases=shared_cases,
        min_accuracy=min_accuracy,
        max_hallucination_rate=max_hallucination_rate,
        min_consistency=min_consistency,
        max_flagged_rate=max_flagged_rate,
        max_oracle_score=max_oracle_score,
        min_factscore=min_factscore,
        slice_limit=slice_limit,
        must_pass=must_pass,
        max_unscored=max_unscored,
    )
    if markdown is not None:
        if required.baseline and Path(markdown).resolve() == required.baseline.resolve():
            raise InvalidInput(f"{markdown} is the baseline. Name another file for the summary.")
        check_outputs([Path(markdown)], [*files_of(run), *files_of(required.baseline or run)])
    outcome = apply_gate(Path(run), required, factscore_of)
    if outcome.passed and required.empty and max_unscored is None:
        raise InvalidInput(
            "The gate has nothing to check. Give it --baseline or a limit such as --min-accuracy, "
            "or set one in [tool.factmorph]."
        )
    if markdown is not None:
        write_text(Path(markdown), gate_markdown(outcome))
    return outcome


def save_baseline(
    run: Run | StrPath, *, output: StrPath, max_unscored: float | None = None
) -> Path:
    """Write a run's verdicts and settings as one small file to commit. A broken run is refused."""
    stored = load_run(run)
    require_keyed(stored, "a baseline")
    require_sound(stored, unscored_allowance(max_unscored))
    write_baseline(Path(output), baseline_to_save(stored))
    return Path(output)
