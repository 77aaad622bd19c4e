"""Fixed limits on a run's rates and estimates, and the cases that must pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.facts.sources.sheets.headings import read_heading
from factmorph.oracles.metamorphic import consistency
from factmorph.records.estimates import FACTSCORE, Estimates, FactScore
from factmorph.records.gates import (
    CEILINGS,
    EstimateCheck,
    EstimatedMetric,
    FlaggedNote,
    LimitCheck,
    Metric,
    MustPass,
)
from factmorph.records.rates import Mean, Rate
from factmorph.records.support import SupportCounts
from factmorph.records.verdicts import Label
from factmorph.reports.support import not_checked_text
from factmorph.runs.folder import SCORES, Run, require_scored
from factmorph.runs.pairs import JudgedCase, counted_verdicts, scored
from factmorph.settings.jobs import check_share
from factmorph.shell import command_line
from factmorph.stats import verdict_rate
from factmorph.terminal import clipped

_SLICE_LIMIT = re.compile(r"\s*(\w+)\s*=(.+):\s*(min.accuracy|max.hallucination.rate)\s*=(.+)")
_NAMES_SHOWN = 12
_FEWEST_ANSWERED = 0.2
FLAGS: dict[EstimatedMetric, str] = {
    "flagged_rate": "max-flagged-rate",
    "oracle_score": "max-oracle-score",
    "factscore": "min-factscore",
    "unsupported_rate": "max-unsupported-rate",
}
_FLAGGED_KEPT = 100
_REPLY_KEPT = 300
_MANY_DECLINED = 0.2


class Limit(NamedTuple):
    """A floor, or for the hallucination rate a ceiling. A slice's value may be `*`, for each."""

    metric: Metric
    value: float
    slice: str | None = None


def parse_slice_limit(text: str) -> Limit:
    advice = (
        f"{text!r} is not a slice limit. Write it like column=price:min-accuracy=0.9 "
        "or reasoning=*:max-hallucination-rate=0.2"
    )
    match = _SLICE_LIMIT.fullmatch(text)
    if not match:
        raise InvalidInput(advice)
    dimension, name, flag, number = match.groups()
    try:
        value = check_share(f"The limit in {text!r}", float(number))
    except ValueError:
        raise InvalidInput(advice) from None
    metric: Metric = "accuracy" if flag.startswith("min") else "hallucination_rate"
    return Limit(metric, value, f"{dimension}={name.strip()}")


def check_limits(
    run: Run, cases: Sequence[JudgedCase], limits: Iterable[Limit]
) -> Iterator[LimitCheck]:
    """Limits apply to the measured rate itself, whatever its interval."""
    for limit in limits:
        if limit.metric == "consistency":
            agreed = _consistency(run)
            met, could = (end >= limit.value for end in agreed.ends) if agreed else (False, False)
            yield LimitCheck(
                metric=limit.metric,
                slice=None,
                limit=limit.value,
                rate=agreed,
                met=met,
                in_doubt=could and not met,
            )
        else:
            groups = _slices(run, cases, limit.slice) if limit.slice else {None: cases}
            yield from (_check(limit, name, group) for name, group in groups.items())


def too_few_answers(answered: int, asked: int) -> float | None:
    """The share that was answered, if it is so small that any ceiling would be met."""
    return answered / asked if answered < _FEWEST_ANSWERED * asked else None


def _check(limit: Limit, name: str | None, cases: Sequence[JudgedCase]) -> LimitCheck:
    label: Label = "correct" if limit.metric == "accuracy" else "hallucinated"
    found = verdict_rate(((case.family, x) for case in cases for x in case.verdicts), label)
    if found is None:
        raise BrokenRun(
            f"Every reply in {name} was truncated or blocked, so its limit cannot be checked."
        )
    least, most = found.ends
    answered, met, could_be_met = None, least >= limit.value, most >= limit.value
    if limit.metric == "hallucination_rate":
        # Declining is the right answer to a question that has none.
        verdicts = [
            x for case in cases if not case.unanswerable for x in counted_verdicts(case.verdicts)
        ]
        answers = verdicts.count("correct") + verdicts.count("hallucinated")
        if least <= limit.value:
            answered = too_few_answers(answers + verdicts.count("undecided"), len(verdicts))
        could_be_met = least <= limit.value and answered is None
        met = most <= limit.value and too_few_answers(answers, len(verdicts)) is None
    return LimitCheck(
        metric=limit.metric,
        slice=name,
        limit=limit.value,
        rate=found,
        met=met,
        answered=answered,
        in_doubt=could_be_met and not met,
    )


def check_must_pass(
    cases: Sequence[JudgedCase], selectors: Iterable[str], *, keyless: bool = False
) -> MustPass:
    """Each selector is a qid, a family or a slice. Its cases must be correct in every repeat."""
    known = {name for case in cases for name in _names(case)}
    slices = {_spelling(name): name for name in known if "=" in name}
    given = (selector.strip() for selector in selectors)
    wanted = {name if name in known else slices.get(_spelling(name), name) for name in given}
    if unknown := sorted(wanted - known):
        raise InvalidInput(
            f"Must-pass {unknown[0]!r} is no qid, family or slice of this run."
            + (" Keyless cases do not count." if keyless else "")
            + _did_you_mean(unknown[0], known)
        )
    chosen = [case for case in cases if not wanted.isdisjoint(_names(case))]
    failed = [case for case in chosen if set(scored(case.verdicts)) - {"correct"}]
    unscored = [case for case in chosen if counted_verdicts(case.verdicts) != case.verdicts]
    if unscored and not failed:
        raise BrokenRun(
            f"Must-pass case {unscored[0].qid} was truncated or blocked, so it was not scored. "
            "Raise --max-tokens if it was truncated."
        )
    undecided = [case for case in chosen if set(case.verdicts) - {"correct"} == {"undecided"}]
    return MustPass(
        cases=len(chosen),
        failed=tuple(case.note() for case in failed),
        undecided=tuple(case.note() for case in undecided),
    )


def _names(case: JudgedCase) -> tuple[str, ...]:
    return case.qid, case.family, *case.slices


def _slices(
    run: Run, cases: Sequence[JudgedCase], wanted: str
) -> Mapping[str | None, Sequence[JudgedCase]]:
    slices = defaultdict(list)
    for case in cases:
        for name in case.slices:
            slices[name].append(case)
    found: dict[str | None, Sequence[JudgedCase]] = {
        name: slices[name]
        for name in sorted(slices)
        if _spelling(wanted) in (_spelling(name), f"{name.partition('=')[0]}=*")
    }
    if not found:
        some = ", ".join(list(slices)[:_NAMES_SHOWN])
        hint = _did_you_mean(wanted, slices) or f" Its slices include {some}."
        kind = "keyed case" if run.summary.estimates else "case"
        raise InvalidInput(f"This run has no {kind} with {wanted}.{hint}")
    return found


def _spelling(name: str) -> str:
    """A column may be named as its heading has it: `column=Weight (kg)` is `relation=weight`.

    `page=` is `document=`.
    """
    dimension, _, value = name.partition("=")
    if dimension.strip() == "page":
        return f"document={value}"
    if dimension.strip() not in ("column", "relation"):
        return name
    if value == "*":
        return "relation=*"
    return "relation=" + re.sub(r"[\s_-]", "", read_heading(value.strip()).name.casefold())


def _consistency(run: Run) -> Rate | None:
    """None means that the model is to blame: the suite has related cases, left unanswered."""
    if run.summary.consistency.overall:
        return run.summary.consistency.overall
    families = groupby(run.cases(), key=lambda case: case.family)
    if not consistency([(case, case.answer) for case in cases] for _, cases in families).overall:
        raise InvalidInput(
            "This suite has no related cases, so consistency cannot be measured. "
            "Drop min-consistency, or use a generated suite."
        )
    return None


def _did_you_mean(given: str, names: Iterable[str]) -> str:
    close = get_close_matches(given, sorted(names), n=1, cutoff=0.8)
    return f" Did you mean {close[0]}?" if close else ""


def check_estimates(
    run: Run,
    limits: Mapping[EstimatedMetric, float],
    factscore: FactScore | None,
    support: SupportCounts | None,
    max_unscored: float,
) -> Iterator[EstimateCheck]:
    """A model that declined nearly everything misses the limit, whatever its figure."""
    for metric, limit in limits.items():
        figure: Rate | Mean | None
        answered = None
        if metric == "factscore":
            figure = _sound_factscore(run, factscore, max_unscored).mean
        elif metric == "unsupported_rate":
            counts = _sound_support(run, support, max_unscored)
            figure = counts.unsupported_rate
            # A bare Yes or letter is an answer, though it makes no claim to check.
            proved = run.summary.verdicts["correct"] + run.summary.verdicts["hallucinated"]
            answers = max(counts.replies["supported"] + counts.replies["unsupported"], proved)
            answered = too_few_answers(answers, sum(counts.replies.values()))
        else:
            estimates = _by_the_oracle(run, FLAGS[metric])
            figure = estimates.flagged_rate if metric == "flagged_rate" else estimates.oracle_score
            answers = estimates.verdicts["passed"] + estimates.verdicts["flagged"]
            answered = too_few_answers(answers, answers + estimates.verdicts["declined"])
        met = (
            figure is not None
            and answered is None
            and (figure.value <= limit if metric in CEILINGS else figure.value >= limit)
        )
        yield EstimateCheck(metric=metric, limit=limit, figure=figure, met=met, answered=answered)


def most_flagged(run: Run) -> list[FlaggedNote]:
    """The flagged answers that are likeliest to be hallucinated."""
    if not run.info.oracle:
        return []
    notes = (
        FlaggedNote(
            qid=result.qid,
            question=result.question,
            reply=clipped(result.reply.strip(), _REPLY_KEPT),
            probability=result.estimate.probability,
            contributions=result.estimate.contributions,
        )
        for result in run.results()
        if result.estimate and result.estimate.verdict == "flagged"
    )
    return nlargest(_FLAGGED_KEPT, notes, key=lambda note: note.probability)


def estimate_warnings(estimates: Estimates | None, factscore: FactScore | None) -> Iterator[str]:
    if estimates:
        if estimates.oracle and estimates.oracle.changes:
            yield estimates.oracle.warning
        declined, total = estimates.verdicts["declined"], sum(estimates.verdicts.values())
        if unscored := estimates.verdicts["unscored"]:
            yield f"Left out of the estimates: {unscored:,} of the {total:,} keyless replies."
        if declined > _MANY_DECLINED * total:
            yield (
                f"{declined:,} of the {total:,} keyless replies decline to answer, and a refusal "
                "is never flagged."
            )
    if factscore and factscore.unscored:
        yield f"Left out of FActScore: {factscore.unscored:,} of {factscore.answers:,} answers."


def _by_the_oracle(run: Run, flag: str) -> Estimates:
    estimates = run.summary.estimates
    if estimates is None:
        raise InvalidInput(
            f"{flag} limits the oracle's estimates, and every case in {run.path} has an answer "
            "key. Drop it, and use max-hallucination-rate."
        )
    if estimates.oracle is None:
        raise InvalidInput(
            f"{flag} limits the oracle's estimates, and {run.path} holds none. "
            "Repeat its command with --oracle CALIBRATION --reuse."
        )
    return estimates


def _sound_support(run: Run, counts: SupportCounts | None, max_unscored: float) -> SupportCounts:
    if counts is None:
        raise BrokenRun(
            f"No reply in {run.path} came with contexts, so max-unsupported-rate cannot be "
            "checked. Have the model return them, or drop the limit."
        )
    if not counts.unsupported_rate or counts.not_checked > max_unscored * sum(
        counts.replies.values()
    ):
        raise BrokenRun(
            f"max-unsupported-rate cannot be checked: {not_checked_text(counts)}, and "
            f"--max-unscored allows {max_unscored:.1%}."
        )
    return counts


def _sound_factscore(run: Run, found: FactScore | None, max_unscored: float) -> FactScore:
    if found is None:
        require_scored(run.path, run.path / SCORES, FACTSCORE)
        raise InvalidInput(
            f"min-factscore limits FActScore, and {run.path} holds none. Add it: "
            f"factmorph detect {command_line(run.path)} --detectors factscore --index DIR"
        )
    if found.unscored and (found.mean is None or found.unscored > max_unscored * found.answers):
        raise BrokenRun(
            f"{found.unscored:,} of the {found.answers:,} answers in {run.path} have no FActScore "
            f"(the first: {clipped(found.why, 200).rstrip('.')}), and --max-unscored allows "
            f"{max_unscored:.1%}."
        )
    return found
