"""Lining a run up with its baseline: the same reader, the same cases, and what else differs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.baseline import baseline_of, question_of, read_baseline, topic_of
from factmorph.gating.outdated import Outdated, doubted
from factmorph.oracles.verdicts import READER_VERSION, verdict_by_rules
from factmorph.records.baselines import Baseline, BaselineCase
from factmorph.records.gates import SettingChange
from factmorph.records.verdicts import ReaderSettings
from factmorph.reports.settings import setting_changes
from factmorph.runs.folder import Run, load_run
from factmorph.runs.pairs import JudgedCase, Pair, judged_cases, pair_of, scored_pairs
from factmorph.runs.soundness import require_keyed, require_sound, require_sound_baseline


@dataclass(frozen=True)
class Match:
    baseline: Baseline
    pairs: list[Pair]
    """The cases that are counted on both sides. There is at least one."""
    silenced: list[Pair]
    """Those that the baseline always got right, or may have, and that have no verdict now."""
    settings: list[SettingChange]
    warnings: list[str]
    is_own_baseline: bool
    outdated: Outdated | None
    """Set if the baseline is a file from earlier rules."""


def open_baseline(source: Path, max_unscored: float) -> Run | Baseline:
    """A run folder or a baseline file, unless it is broken."""
    if source.is_dir():
        require_sound(earlier := load_run(source), max_unscored)
        return earlier
    baseline = read_baseline(source)
    require_sound_baseline(str(source), baseline, max_unscored)
    return baseline


def match_baseline(
    run: Run, cases: list[JudgedCase], source: Path, opened: Run | Baseline, *, shared_cases: bool
) -> Match:
    """The keyed `cases` of `run`, beside those of the baseline that was `opened` from `source`."""
    if isinstance(opened, Run):
        require_keyed(opened, "a baseline")
        earlier, baseline = opened, baseline_of(opened, judged_cases(opened.outcomes()))
    else:
        earlier, baseline = None, opened.model_copy(update={"cases": tuple(opened.keyed_cases)})

    warnings = []
    outdated, used = None, run.info.reader
    if baseline.reader != used:
        other = Outdated(source, baseline.reader, run)
        rules = ReaderSettings(version=READER_VERSION, refusals=used.refusals)
        # Judging again by rules is free, unlike NLI or a judge.
        if not used.nli and not used.judge and (earlier or baseline.reader == rules):
            warnings.append(f"{other.mismatch}. They are compared as judged again by {rules}.")
            cases = list(_by_todays_rules(run, used.refusals))
            if earlier:
                baseline = baseline_of(earlier, _by_todays_rules(earlier, used.refusals))
        elif earlier:
            raise InvalidInput(
                f"{other.mismatch}, so a change could be the reader's. Read both the same way "
                "with `factmorph judge`."
            )
        elif other.is_comparable:
            outdated = other
            warnings.append(
                f"{other.mismatch}. Any of its verdicts that today's rules may not give counts as "
                "undecided, until it is recorded again."
            )
        else:
            raise other.refusal()

    pairs, dropped = _paired(baseline.cases, cases)
    if dropped or len(pairs) < len(cases):
        retired = run.info.suite.retired
        is_update = retired is not None and set(retired).issuperset(x.qid for x in dropped)
        warnings += _settle_suites(pairs, cases, baseline, allowed=shared_cases or is_update)
    if changed := sum(pair.changed for pair in pairs):
        warnings.append(f"{changed:,} changed case(s) are held to their new answers.")
    before, after = baseline.settings.repeats, run.info.settings.repeats
    if before != after:
        warnings.append(
            f"The baseline asked each case {before} and the run {after} time(s). "
            f"Only the first {min(before, after)} of each can be compared fairly."
        )
    was_right = {case.qid for case in baseline.cases if "correct" in case.verdicts}
    was_open = {case.qid for case in baseline.cases if "undecided" in case.verdicts}
    silenced = [
        pair._replace(before=("undecided" if pair.case.qid in was_open else "correct",))
        for pair in pairs
        if pair.steady and not pair.after
        if pair.case.qid in was_right or pair.case.qid in was_open
    ]
    pairs = [doubted(pair) if outdated else pair for pair in scored_pairs(pairs)]
    if not pairs:
        raise BrokenRun("No case was scored both in the run and in the baseline.")
    settings = setting_changes(baseline.settings, run.info.settings)
    is_own = earlier is not None and earlier.path.samefile(run.path)
    return Match(baseline, pairs, silenced, settings, warnings, is_own, outdated)


def _paired(
    before: Sequence[BaselineCase], after: Sequence[JudgedCase]
) -> tuple[list[Pair], list[BaselineCase]]:
    """The pairs, and the baseline's cases that are in none.

    A fact whose value changed is paired with the case that asked for its old value: a model that
    knew the old price must know the new one.
    """
    left = {(case.qid, case.digest): case for case in before}
    found = {case.qid: left.pop((case.qid, case.digest), None) for case in after}
    changed = set()
    for old_key, new_key in (
        (attrgetter("question"), question_of),
        (attrgetter("topic"), topic_of),
    ):
        waiting = defaultdict(list)
        for old in left.values():
            waiting[old_key(old)].append(old)
        for case in after:
            # Half of all comparisons are guessed right, so their old verdicts promise nothing.
            is_derived = case.about and len(case.evidence) > 1 and not case.is_free_text
            if not (found[case.qid] or is_derived) and (key := new_key(case)) and waiting[key]:
                old = found[case.qid] = waiting[key].pop(0)
                del left[old.qid, old.digest]
                changed.add(case.qid)
    pairs = []
    for case in after:
        if earlier := found[case.qid]:
            # The same words may be right for the old value and wrong for the new.
            replies = () if case.qid in changed else earlier.undecided or ()
            pair = pair_of(earlier.verdicts, case, replies)
            steady = pair.steady and (pair.steady if earlier.steady is None else earlier.steady)
            pairs.append(pair._replace(steady=steady, changed=case.qid in changed))
    return pairs, list(left.values())


def _by_todays_rules(run: Run, refusals: tuple[str, ...]) -> Iterator[JudgedCase]:
    return judged_cases(
        (case, result.with_verdict(verdict_by_rules(case, result.as_reply(), refusals)))
        for case, result in run.outcomes()
    )


def _settle_suites(
    pairs: Sequence[Pair], cases: Sequence[JudgedCase], baseline: Baseline, *, allowed: bool
) -> Iterator[str]:
    sizes = f"the run has {len(cases):,} cases, the baseline {len(baseline.cases):,}"
    if not pairs:
        raise InvalidInput(
            f"The run and the baseline are of different suites, and share no case ({sizes}). "
            "Run the baseline's suite, or record a new baseline."
        )
    if not allowed:
        raise InvalidInput(
            f"The run and the baseline are of different suites: {sizes}, and {len(pairs):,} are "
            "the same in both. Compare those with --shared-cases, or record a new baseline."
        )
    yield f"The suites differ: {sizes}. Only the {len(pairs):,} that they share are compared."
    paired = {pair.case.qid for pair in pairs}
    new = [case for case in cases if case.qid not in paired]
    if wrong := sum(set(case.verdicts) != {"correct"} for case in new):
        yield f"Of the {len(new):,} new case(s), {wrong:,} were not answered right."
