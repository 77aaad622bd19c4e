"""A run's replies, checked against their own contexts and counted apart from all that is proved."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.support import CHECKED, SUPPORTS, Support, SupportCounts, UnsupportedSpan
from factmorph.records.verdicts import COUNTED
from factmorph.runs.folder import Outcome
from factmorph.stats import rate

_REVIEWED_AT_ONCE = 64

Review = Callable[[Iterable[Outcome]], Iterable[Outcome]]


def with_support(case: Case, result: Result, refusals: Sequence[str]) -> Result:
    """The result with its claims checked by words, unless they have been checked."""
    if result.support or not _can_be_checked(result):
        return result
    # Loaded only here, so that a run without contexts pays nothing.
    from factmorph.oracles.support import support_by_words

    return result.model_copy(update={"support": support_by_words(case, result, refusals)})


def open_review(reader: Reader) -> Review:
    """A check of claims by words and by the reader's own NLI model or judge."""
    from factmorph.oracles.support import Reviewer

    used = reader.settings
    if not (name := " + ".join(filter(None, (used.judge, used.nli)))):
        raise InvalidInput("--review-claims needs a model to read them. Add --nli or --judge SPEC.")
    reviewer = Reviewer(reader.entailment, reader.judge.ask if reader.judge else None, name)

    def reviewed(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        for batch in batched(outcomes, _REVIEWED_AT_ONCE):
            found = reviewer.supports([x for x in batch if _can_be_checked(x[1])], used.refusals)
            for case, result in batch:
                support = next(found) if _can_be_checked(result) else None
                yield case, result.model_copy(update={"support": support})

    return reviewed


def without_support(result: Result) -> Result:
    return result.model_copy(update={"support": None}) if result.support else result


def support_of(result: Result) -> Support | None:
    """None for what is no reply, such as a failed call."""
    if not _is_a_reply(result):
        return None
    if result.support:
        return result.support.outcome
    # An assistant may well report no contexts with a refusal.
    call = result.estimate.verdict if result.estimate else result.verdict
    return "no_claim" if call in ("abstained", "declined") else "no_contexts"


def _can_be_checked(result: Result) -> bool:
    return result.contexts is not None and _is_a_reply(result)


def _is_a_reply(result: Result) -> bool:
    if result.verdict == "keyless":
        # What is empty, blocked or an error message is unscored before any oracle sees it.
        estimate = result.estimate
        return not (estimate and estimate.verdict == "unscored" and estimate.oracle is None)
    return result.verdict in COUNTED and not result.is_blank_or_error


class SupportTally:
    def __init__(self) -> None:
        self._checker = self._why = ""
        self._replies = dict.fromkeys(SUPPORTS, 0)
        self._flags: Counter[tuple[str, bool]] = Counter()

    def add(self, result: Result) -> None:
        if (outcome := support_of(result)) is None:
            return
        self._replies[outcome] += 1
        if outcome in CHECKED:
            self._flags[result.family, outcome == "unsupported"] += 1
        if result.support:
            self._checker, self._why = result.support.checker, self._why or result.support.why

    def total(self) -> SupportCounts | None:
        if not self._checker:
            return None
        return SupportCounts(
            checker=self._checker,
            unsupported_rate=rate(self._flags.elements()),
            replies=self._replies,
            why_unchecked=self._why,
        )


class CaseSupport(NamedTuple):
    qid: str
    family: str
    question: str
    setting: str
    is_keyless: bool
    outcomes: tuple[Support, ...]
    """One for each repeat that got a reply."""
    spans: tuple[UnsupportedSpan, ...]


class RunSupport(NamedTuple):
    """What a gate needs of a run's claims, without the replies that would fill memory."""

    counts: SupportCounts
    cases: list[CaseSupport]


def run_support(outcomes: Iterable[Outcome], refusals: Sequence[str]) -> RunSupport | None:
    """Replies that have not been checked, as in a run of an earlier version, are checked now."""
    tally, cases = SupportTally(), []
    for _, group in groupby(outcomes, key=lambda outcome: outcome[0].qid):
        repeats = list(group)
        case, results = repeats[0][0], [with_support(*each, refusals) for each in repeats]
        for result in results:
            tally.add(result)
        found = tuple(x for x in map(support_of, results) if x)
        spans = tuple(x for result in results if result.support for x in result.support.spans)
        cases.append(
            CaseSupport(
                case.qid,
                case.family,
                case.question,
                case.setting_digest,
                not case.answer,
                found,
                spans,
            )
        )
    counts = tally.total()
    return RunSupport(counts, cases) if counts else None
