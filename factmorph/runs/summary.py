"""The outcomes of a run, counted into its summary in one streaming pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import ceil

from factmorph.oracles.metamorphic import Family, consistency, first_answers
from factmorph.oracles.pressure import PressureTally
from factmorph.records.cases import ALL_KINDS, LEVELS, STANDARD, Case
from factmorph.records.forms import FORMS
from factmorph.records.results import Result
from factmorph.records.runs import Prices, RunInfo
from factmorph.records.summaries import (
    DIMENSIONS,
    Dimension,
    Latency,
    Scores,
    StockReply,
    Summary,
    Usage,
)
from factmorph.records.verdicts import COUNTED, SCORED, VERDICTS, Label
from factmorph.runs.estimates import EstimateTally
from factmorph.runs.folder import Outcome
from factmorph.runs.retrieval import RetrievalTally
from factmorph.runs.support import SupportTally
from factmorph.stats import ranged_rate, rate_of_counts

_PERIOD_ENDS = {"before 1900": 1900, "1900-1999": 2000, "2000-2019": 2020}
_NATURAL_ORDER = (*LEVELS, *ALL_KINDS, *FORMS, *_PERIOD_ENDS)
_FEWEST_FAMILIES = 5
_WORDS = range(4, 80)
_MOST_KEPT = 2000


def slices_of(case: Case) -> dict[Dimension, str]:
    """The slice that a case falls in, along each dimension for which it has a value."""
    values: dict[Dimension, str] = {
        "difficulty": case.difficulty or (STANDARD if case.proof else ""),
        "reasoning": case.reasoning,
        "category": case.category,
        "document": case.page,
        "relation": _relation(case),
        "form": case.form,
        "depth": str(case.depth or case.proof.depth) if case.proof else "",
        "popularity": case.popularity,
        "recency": "" if case.year is None else _period(case.year),
    }
    return {dimension: value for dimension, value in values.items() if value}


def _relation(case: Case) -> str:
    """A comparison of two prices counts under their column."""
    recorded = {relation for _, relation, _ in case.evidence}
    if len(recorded) == 1:
        return recorded.pop()
    return "" if case.claim and case.claim.formula else case.predicate


def _period(year: int) -> str:
    """Models' training ends after 2020, so from then on each year is a slice."""
    return next((name for name, end in _PERIOD_ENDS.items() if year < end), str(year))


def summarise(outcomes: Iterable[Outcome], info: RunInfo) -> Summary:
    """`outcomes` come in the order of a run folder: by family, then case, then repeat."""
    tally = _RunTally()
    agreement = tally.pressure.added_to(consistency(tally.count(outcomes)))
    overall = tally.overall.scores()
    return Summary(
        model=info.settings.model,
        cases=overall.cases,
        families=tally.families,
        repeats=info.settings.repeats,
        verdicts=overall.verdicts,
        accuracy=overall.accuracy.value if overall.accuracy else None,
        hallucination_rate=overall.hallucination_rate.value if overall.hallucination_rate else None,
        overall=overall,
        whole_families=ranged_rate(tally.wholly_right),
        slices=tally.slice_scores(),
        consistency=agreement,
        unstable=tuple(tally.unstable),
        usage=tally.usage.total(info.prices),
        estimates=tally.estimates.total(info.oracle),
        stock_reply=tally.stock_replies.commonest(),
        retrieval=tally.retrieval.total(),
        support=tally.support.total(),
    )


class _VerdictTally:
    """The verdicts of one group of cases, kept apart by family."""

    def __init__(self) -> None:
        self.cases = self._keyless = 0
        self._by_family: list[tuple[int, ...]] = []

    def add_family(self, results: list[Result]) -> None:
        self.cases += sum(result.repeat == 0 for result in results)
        labels = [result.verdict for result in results]
        self._keyless += labels.count("keyless")
        self._by_family.append(tuple(map(labels.count, VERDICTS)))

    def scores(self) -> Scores:
        columns = zip(*self._by_family, strict=True)
        counts = dict(zip(VERDICTS, columns, strict=True))
        totals = list(map(sum, zip(*(counts[label] for label in COUNTED), strict=True)))
        right, wrong = (
            zip(counts[label], counts["undecided"], totals, strict=True)
            for label in ("correct", "hallucinated")
        )
        verdicts = {label: sum(counts[label]) for label in VERDICTS}
        if self._keyless:
            verdicts["keyless"] = self._keyless
        return Scores(
            cases=self.cases,
            verdicts=verdicts,
            accuracy=ranged_rate(right),
            hallucination_rate=ranged_rate(wrong, is_bad=True),
            abstention_rate=rate_of_counts(zip(counts["abstained"], totals, strict=True)),
        )


class _UsageTally:
    def __init__(self) -> None:
        self._latencies: list[float] = []
        self._tokens: Counter[str] = Counter()
        self._cached = 0
        self._elapsed = 0.0

    def add(self, result: Result) -> None:
        self._elapsed = max(self._elapsed, result.elapsed)
        self._cached += result.cached
        if result.cached or not result.has_reply:
            return
        self._latencies.append(result.seconds)
        if result.prompt_tokens is not None:
            self._tokens["prompt"] += result.prompt_tokens
        if result.completion_tokens is not None:
            self._tokens["completion"] += result.completion_tokens

    def total(self, prices: Prices | None) -> Usage:
        prompt, completion = self._tokens.get("prompt"), self._tokens.get("completion")
        counted = prompt is not None and completion is not None
        return Usage(
            replies=len(self._latencies) + self._cached,
            cached=self._cached,
            prompt_tokens=prompt,
            completion_tokens=completion,
            cost=prices.of(prompt or 0, completion or 0) if prices and counted else None,
            latency=_latency(sorted(self._latencies)) if self._latencies else None,
            seconds=self._elapsed,
        )


def _latency(ordered: list[float]) -> Latency:
    median, p95 = (ordered[ceil(share * len(ordered)) - 1] for share in (0.5, 0.95))
    return Latency(median=median, p95=p95, slowest=ordered[-1])


class _RunTally:
    def __init__(self) -> None:
        self.families = 0
        self.overall = _VerdictTally()
        self.usage = _UsageTally()
        self.estimates = EstimateTally()
        self.retrieval = RetrievalTally()
        self.support = SupportTally()
        self.pressure = PressureTally()
        self.stock_replies = StockReplyTally()
        self.wholly_right: list[tuple[int, int, int]] = []
        self.unstable: list[str] = []
        self._slices: dict[Dimension, dict[str, _VerdictTally]] = {
            dimension: defaultdict(_VerdictTally) for dimension in DIMENSIONS
        }

    def count(self, outcomes: Iterable[Outcome]) -> Iterator[Family]:
        """Count each family, and pass its first answers on to the metamorphic oracle."""
        for _, group in groupby(outcomes, key=lambda outcome: outcome[0].family):
            family = list(group)
            self._count_family(family)
            yield first_answers(family)

    def slice_scores(self) -> dict[Dimension, dict[str, Scores]]:
        return {
            dimension: {value: tallies[value].scores() for value in sorted(tallies, key=_place)}
            for dimension, tallies in self._slices.items()
            if tallies and (dimension, *tallies) != ("difficulty", STANDARD)
        }

    def _count_family(self, family: list[Outcome]) -> None:
        self.families += 1
        self.stock_replies.add_family(family)
        self.pressure.add_family(result for _, result in family)
        self.overall.add_family([result for _, result in family])
        by_slice: dict[tuple[Dimension, str], list[Result]] = defaultdict(list)
        scored_by_case: dict[str, set[Label]] = defaultdict(set)
        for case, result in family:
            self.usage.add(result)
            self.retrieval.add(result)
            self.support.add(result)
            if not case.answer:
                self.estimates.add(result)
                continue
            for place in slices_of(case).items():
                by_slice[place].append(result)
            if result.verdict in SCORED:
                scored_by_case[case.qid].add(result.verdict)
        for (dimension, value), results in by_slice.items():
            self._slices[dimension][value].add_family(results)
        self.unstable += [qid for qid, labels in scored_by_case.items() if len(labels) > 1]
        keyed = {result.verdict for case, result in family if case.answer}
        if keyed and keyed <= COUNTED:
            is_open = keyed - {"correct"} == {"undecided"}
            self.wholly_right.append((keyed == {"correct"}, is_open, 1))


def _place(value: str) -> tuple[int, int, str]:
    """Kinds, forms and periods in their usual order, numbers by size, the rest by name."""
    known = _NATURAL_ORDER.index(value) if value in _NATURAL_ORDER else len(_NATURAL_ORDER)
    return known, int(value) if value.isdecimal() else 0, value


class StockReplyTally:
    """Notices a failing reply that keeps coming back, as a refusal that the rules lack does."""

    def __init__(self) -> None:
        self._families: dict[str, int] = defaultdict(int)

    def add_family(self, family: list[tuple[Case, Result]]) -> None:
        failing = (
            result.reply.strip()
            for case, result in family
            if result.verdict in ("unreadable", "undecided")
            or (result.verdict == "hallucinated" and case.is_free_text)
        )
        for reply in set(failing):
            has_room = reply in self._families or len(self._families) < _MOST_KEPT
            if has_room and len(reply.split()) in _WORDS:
                self._families[reply] += 1

    def commonest(self) -> StockReply | None:
        families, text = max(((n, text) for text, n in self._families.items()), default=(0, ""))
        return StockReply(text=text, families=families) if families >= _FEWEST_FAMILIES else None
