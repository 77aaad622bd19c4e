"""Lining a run up with its baseline: the same reader, the same cases, and what else differs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.baseline import baseline_of, question_of, read_baseline, topic_of
from factmorph.gating.outdated import Outdated
from factmorph.oracles.verdicts import READER_VERSION, verdict_by_rules, with_refutations
from factmorph.records.baselines import Baseline, BaselineCase
from factmorph.records.gates import SettingChange
from factmorph.records.verdicts import ReaderSettings
from factmorph.reports.settings import setting_changes
from factmorph.runs.folder import Outcome, Run, load_run, sheet_in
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
    """Set if the baseline is a file from earlier rules, or had other facts."""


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
        earlier, baseline = opened, baseline_of(opened, judged_cases(_with_facts_of(run, opened)))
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
            cases = list(_by_todays_rules(run.outcomes(), used.refusals))
            if earlier:
                again = _by_todays_rules(_with_facts_of(run, earlier), used.refusals)
                baseline = baseline_of(earlier, again)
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
    if not outdated and (baseline.facts or not earlier):
        outdated = _with_other_facts(baseline, source, run, pairs, warnings)
    if baseline.facts != run.info.suite.facts:
        pairs = list(_without_gains_from_lost_facts(pairs, baseline))
    if changed := sum(pair.changed for pair in pairs):
        warnings.append(f"{changed:,} changed case(s) are held to their new answers.")
    warnings += _on_repeats(baseline.settings.repeats, run.info.settings.repeats)
    was_right = {case.qid for case in baseline.cases if "correct" in case.verdicts}
    was_open = {case.qid for case in baseline.cases if "undecided" in case.verdicts}
    silenced = [
        pair._replace(before=("undecided" if pair.case.qid in was_open else "correct",))
        for pair in pairs
        if pair.steady and not pair.after
        if pair.case.qid in was_right or pair.case.qid in was_open
    ]
    pairs = [outdated.doubted(pair) if outdated else pair for pair in scored_pairs(pairs)]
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


def _on_repeats(before: int, after: int) -> Iterator[str]:
    if before != after:
        yield (
            f"The baseline asked each case {before} and the run {after} time(s). "
            f"Only the first {min(before, after)} of each can be compared fairly."
        )


def _with_other_facts(
    baseline: Baseline, source: Path, run: Run, pairs: Sequence[Pair], warnings: list[str]
) -> Outdated | None:
    """What only the run's facts refute is no change of the model."""
    if baseline.facts == run.info.suite.facts:
        return None
    if not run.info.suite.facts:
        raise InvalidInput(
            "The baseline's replies were checked by your facts, and the run's were not. Put the "
            "suite's .facts.json file beside it and run again, or record a new baseline."
        )
    # A baseline that asked for a cell and expected today's value had that cell among its facts.
    asked = (x.case for x in pairs if baseline.facts and not x.changed and x.case.is_free_text)
    shared = frozenset(case.evidence[0][:2] for case in asked if len(case.evidence) == 1)
    outdated = Outdated(source, baseline.reader, run, only_facts_differ=True, shared_cells=shared)
    if not any(outdated.is_newly_refutable(pair.case) for pair in pairs):
        return None
    warnings.append(
        f"{outdated.mismatch}. Where a new fact refutes a reply, its earlier verdict counts as "
        "undecided, until the baseline is recorded again."
    )
    return outdated


def _without_gains_from_lost_facts(pairs: Iterable[Pair], baseline: Baseline) -> Iterator[Pair]:
    """A false remark that the facts no longer refute would make up for an answer that broke."""
    refuted = {case.qid for case in baseline.cases if case.refuted}
    for pair in pairs:
        is_mended = pair.case.qid in refuted and "correct" in pair.after
        yield pair._replace(before=pair.after) if is_mended else pair


def _with_facts_of(run: Run, earlier: Run) -> Iterator[Outcome]:
    """The earlier run's outcomes. If it had no facts, its replies are checked by those of `run`."""
    sheet = None if earlier.info.suite.facts else sheet_in(run.path, run.info)
    for stored, result in earlier.outcomes():
        if not sheet:
            yield stored, result
            continue
        case = stored.with_sheet(sheet)
        verdict = with_refutations(result.as_verdict(), case, result.as_reply())
        yield case, result.with_verdict(verdict)


def _by_todays_rules(
    outcomes: Iterable[Outcome], refusals: tuple[str, ...]
) -> Iterator[JudgedCase]:
    return judged_cases(
        (case, result.with_verdict(verdict_by_rules(case, result.as_reply(), refusals)))
        for case, result in outcomes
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
