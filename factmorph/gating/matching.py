"""Lining a run up with its baseline: the same reader, the same cases, and what else differs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.baseline import baseline_of, read_baseline
from factmorph.oracles.verdicts import READER_VERSION, verdict_by_rules
from factmorph.records.baselines import Baseline
from factmorph.records.gates import SettingChange
from factmorph.records.verdicts import ReaderSettings
from factmorph.reports.settings import setting_changes
from factmorph.runs.folder import Run, load_run
from factmorph.runs.pairing import JudgedCase, Pair, judged_cases, pair_up, scored_pairs
from factmorph.runs.soundness import require_keyed, require_sound, require_sound_baseline


@dataclass(frozen=True)
class Match:
    pairs: list[Pair]
    """The cases that are scored on both sides. There is at least one."""
    settings: list[SettingChange]
    warnings: list[str]


def match_baseline(
    run: Run, cases: list[JudgedCase], source: Path, *, shared_cases: bool, max_unscored: float
) -> Match:
    """`source` is a baseline file or a run folder, and `cases` are those of `run`."""
    earlier = load_run(source) if source.is_dir() else None
    if earlier:
        require_keyed(earlier, "a baseline")
        require_sound(earlier, max_unscored)
        baseline = baseline_of(earlier.info, judged_cases(earlier.outcomes()))
    else:
        baseline = read_baseline(source)
        require_sound_baseline(str(source), baseline, max_unscored)

    warnings = []
    if estimates := run.summary.estimates:
        warnings.append(f"Not compared with the baseline: {estimates.cases:,} keyless case(s).")
    if baseline.reader != run.info.reader:
        warnings.append(_settle_readers(run, baseline, has_replies=earlier is not None))
        cases = list(_by_todays_rules(run, run.info.reader.refusals))
        if earlier:
            baseline = baseline_of(
                earlier.info, _by_todays_rules(earlier, run.info.reader.refusals)
            )
    if earlier and earlier.path.samefile(run.path):
        warnings.append("The run is its own baseline, so no change can show.")

    pairs = pair_up(baseline.cases, cases)
    if len(pairs) < max(len(cases), len(baseline.cases)):
        warnings.append(_settle_suites(len(pairs), len(cases), len(baseline.cases), shared_cases))
    before, after = baseline.settings.repeats, run.info.settings.repeats
    if before != after:
        warnings.append(
            f"The baseline asked each case {before} and the run {after} time(s). "
            f"Only the first {min(before, after)} of each can be compared fairly."
        )
    pairs = scored_pairs(pairs)
    if not pairs:
        raise BrokenRun("No case was scored both in the run and in the baseline.")
    return Match(pairs, setting_changes(baseline.settings, run.info.settings), warnings)


def _settle_readers(run: Run, baseline: Baseline, *, has_replies: bool) -> str:
    """Judging again by rules is free. The gate never loads a model or calls a judge."""
    rules, used = (
        ReaderSettings(version=READER_VERSION, refusals=run.info.reader.refusals),
        run.info.reader,
    )
    mismatch = f"The baseline was read by {baseline.reader}, and the run by {used}"
    if not used.nli and not used.judge and (has_replies or baseline.reader == rules):
        return f"{mismatch}. They are compared as judged again by {rules}."
    fix = (
        "Read both the same way with `factmorph judge`."
        if has_replies
        else "A baseline file holds no replies to judge again. Run the baseline's model anew, or "
        "`factmorph judge` its run folder, then save it with `factmorph baseline`."
    )
    raise InvalidInput(f"{mismatch}, so a change could be the reader's. {fix}")


def _by_todays_rules(run: Run, refusals: tuple[str, ...]) -> Iterator[JudgedCase]:
    return judged_cases(
        (case, result.with_verdict(verdict_by_rules(case, result.as_reply(), refusals)))
        for case, result in run.outcomes()
    )


def _settle_suites(shared: int, in_run: int, in_baseline: int, allowed: bool) -> str:
    sizes = f"the run has {in_run:,} cases, the baseline {in_baseline:,}"
    if not shared:
        raise InvalidInput(
            f"The run and the baseline are of different suites, and share no case ({sizes}). "
            "Run the baseline's suite, or save a new baseline."
        )
    if not allowed:
        raise InvalidInput(
            f"The run and the baseline are of different suites: {sizes}, and {shared:,} are the "
            "same in both. Compare those with --shared-cases, or save a new baseline."
        )
    return f"The suites differ: {sizes}. Only the {shared:,} that they share are compared."
