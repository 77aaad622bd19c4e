"""Fixed limits on a run's rates, overall and by slice, and the cases that must pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import groupby
from typing import NamedTuple

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.oracles.metamorphic import consistency
from factmorph.records.gates import LimitCheck, Metric, MustPass
from factmorph.records.rates import Rate
from factmorph.records.summaries import Scores
from factmorph.runs.folder import Run
from factmorph.runs.pairing import JudgedCase, scored
from factmorph.runs.soundness import check_share

_SLICE_LIMIT = re.compile(r"\s*(\w+)\s*=(.+):\s*(min.accuracy|max.hallucination.rate)\s*=(.+)")
_NAMES_SHOWN = 12


class Limit(NamedTuple):
    """A floor, or for the hallucination rate a ceiling. A slice's value may be `*`, for each."""

    metric: Metric
    value: float
    slice: str | None = None


def parse_slice_limit(text: str) -> Limit:
    advice = (
        f"{text!r} is not a slice limit. Write it like category=health:min-accuracy=0.9 "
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


def check_limits(run: Run, limits: Iterable[Limit]) -> Iterator[LimitCheck]:
    """Limits apply to the measured rate itself, whatever its interval."""
    for limit in limits:
        for name, rate in _rates(run, limit):
            if rate is None:
                met = False
            elif limit.metric == "hallucination_rate":
                met = rate.value <= limit.value
            else:
                met = rate.value >= limit.value
            yield LimitCheck(metric=limit.metric, slice=name, limit=limit.value, rate=rate, met=met)


def check_must_pass(
    cases: Sequence[JudgedCase], selectors: Iterable[str], *, keyless: bool = False
) -> MustPass:
    """Each selector is a qid, a family or a slice. Its cases must be correct in every repeat."""
    wanted = {selector.strip() for selector in selectors}
    known = {name for case in cases for name in _names(case)}
    if unknown := sorted(wanted - known):
        raise InvalidInput(
            f"Must-pass {unknown[0]!r} is no qid, family or slice of this run."
            + (" Keyless cases do not count." if keyless else "")
            + _did_you_mean(unknown[0], known)
        )
    chosen = [case for case in cases if not wanted.isdisjoint(_names(case))]
    failed = [case for case in chosen if set(scored(case.verdicts)) - {"correct"}]
    unscored = [case for case in chosen if scored(case.verdicts) != case.verdicts]
    if unscored and not failed:
        raise BrokenRun(
            f"Must-pass case {unscored[0].qid} was truncated or blocked, so it was not scored. "
            "Raise --max-tokens if it was truncated."
        )
    return MustPass(cases=len(chosen), failed=tuple(case.note() for case in failed))


def _names(case: JudgedCase) -> tuple[str, ...]:
    return case.qid, case.family, *case.slices


def _rates(run: Run, limit: Limit) -> Iterator[tuple[str | None, Rate | None]]:
    if limit.metric == "consistency":
        yield None, _consistency(run)
        return
    for name, scores in _groups(run, limit.slice).items():
        rate = scores.accuracy if limit.metric == "accuracy" else scores.hallucination_rate
        if rate is None:
            raise BrokenRun(
                f"Every reply in {name} was truncated or blocked, so its limit cannot be checked."
            )
        yield name, rate


def _groups(run: Run, wanted: str | None) -> dict[str | None, Scores]:
    if wanted is None:
        return {None: run.summary.overall}
    slices = {
        f"{dimension}={value}": scores
        for dimension, values in run.summary.slices.items()
        for value, scores in values.items()
    }
    found: dict[str | None, Scores] = {
        name: scores
        for name, scores in slices.items()
        if wanted in (name, f"{name.partition('=')[0]}=*")
    }
    if not found:
        some = ", ".join(list(slices)[:_NAMES_SHOWN])
        hint = _did_you_mean(wanted, slices) or f" Its slices include {some}."
        kind = "keyed case" if run.summary.estimates else "case"
        raise InvalidInput(f"This run has no {kind} with {wanted}.{hint}")
    return found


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
