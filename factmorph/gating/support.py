"""The estimated share of replies with unsupported claims, set against the baseline's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

from factmorph.gating.baseline import question_of
from factmorph.gating.limits import too_few_answers
from factmorph.gating.regression import RateTest
from factmorph.records.baselines import Baseline
from factmorph.records.gates import Change, SupportCheck, UnsupportedNote
from factmorph.records.support import CHECKED, Support, SupportCounts, UnsupportedSpan
from factmorph.reports.figures import counted
from factmorph.reports.support import not_checked_text
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.support import CaseSupport, RunSupport, run_support, without_support
from factmorph.stats import difference
from factmorph.stats.flips import p_values

_TOO_FEW = "Too few families were supported in the baseline for unsupported claims to fail it."
_RENEW = "If the model is as it should be, record the baseline again with --update-baseline."

_Replies = list[tuple[Support, Support]]
"""What a case's replies were in the baseline and are now, repeat by repeat."""


class _Earlier(NamedTuple):
    checker: str
    outcomes: dict[tuple[str, str], tuple[Support, ...]]
    """By qid and question."""


@dataclass(frozen=True)
class SupportMatch:
    """The claims of a run beside those of its baseline. At least one of them has contexts."""

    now: RunSupport | None
    before: _Earlier | None
    has_baseline: bool
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> SupportCounts | None:
        return self.now.counts if self.now else None

    @property
    def pairs(self) -> Iterator[tuple[CaseSupport, _Replies]]:
        """With equally many repeats from each side."""
        if not (self.now and self.before):
            return
        # A question whose answer has changed has another qid.
        by_question = {question: old for (_, question), old in self.before.outcomes.items()}
        for case in self.now.cases:
            question = question_of(case)
            old = self.before.outcomes.get((case.qid, question), by_question.get(question))
            if old is not None:
                yield case, list(zip(old, case.outcomes, strict=False))

    @property
    def is_same_checker(self) -> bool:
        return bool(self.now and self.before and self.before.checker == self.now.counts.checker)

    @property
    def beside(self) -> RateTest | None:
        """The test of the replies that were checked on both sides."""
        found = difference((case.family, before, after) for case, before, after in self._known())
        return RateTest("unsupported_rate", found, _losses(self._known())) if found else None

    def checked(self, change: Change | None, alpha: float) -> SupportCheck:
        """`alpha` is the share of it that the overall rates have."""
        has_failed = bool(change and change.regressed)
        gap, advice = self._gap()
        in_doubt = bool(gap) and not has_failed and self._fails_at_worst(alpha)
        if change and not self._could_fail(alpha):
            gap = f"{_TOO_FEW} {gap}".rstrip()
        is_uncompared = self.has_baseline and not (self.is_same_checker and any(self.pairs))
        worse = [case for case, before, after in self._known() if after > before]
        return SupportCheck(
            counts=self.counts,
            change=change,
            gap=f"{gap} {advice}" if in_doubt or is_uncompared else gap,
            in_doubt=in_doubt,
            claims=_notes(worse if change else self.now.cases if self.now else ()),
        )

    def why_powerless(self, alpha: float) -> str | None:
        """For a suite that has no answer key, and so no other test."""
        if not (self.now and self.before and self.is_same_checker):
            return None if self.before else "The baseline has no rate of unsupported claims."
        replies = self.now.counts.replies
        claims = replies["supported"] + replies["unsupported"]
        if too_few_answers(claims, sum(replies.values())) is not None:
            return "Under a fifth of the replies make a claim that could be checked."
        return None if self._could_fail(alpha) else "Add cases."

    def _could_fail(self, alpha: float) -> bool:
        return len({case.family for case, before, _ in self._known() if before < 1}) >= -log2(alpha)

    def _known(self) -> list[tuple[CaseSupport, float, float]]:
        found = []
        for case, replies in self.pairs if self.is_same_checker else ():
            if both := [each for each in replies if CHECKED.issuperset(each)]:
                before, after = (x.count("unsupported") / len(x) for x in zip(*both, strict=True))
                found.append((case, before, after))
        return found

    def _fails_at_worst(self, alpha: float) -> bool:
        """What is not known was sound in the baseline and is unsupported now."""
        if not self.now:
            return True

        def before(old: Support, _: Support) -> bool:
            return old == "unsupported" and self.is_same_checker

        def after(old: Support, new: Support) -> bool:
            return new == "unsupported" or (new not in CHECKED and old in CHECKED)

        def share(replies: _Replies, is_flagged: Callable[[Support, Support], bool]) -> float:
            return sum(is_flagged(*each) for each in replies) / len(replies)

        shares = ((case, share(x, before), share(x, after)) for case, x in self.pairs if x)
        return p_values([_losses(shares)])[0] <= alpha

    def _gap(self) -> tuple[str, str]:
        """What could not be checked or compared, and what to do about it."""
        if not self.now:
            return (
                "The model returned no contexts, though it did for the baseline, so its claims "
                "were not checked.",
                "Return them again, or record the baseline without them, with --update-baseline.",
            )
        if self.has_baseline and not self.before:
            return (
                "The baseline has no rate of unsupported claims, so those were not compared.",
                "To gate on them, record it again with --update-baseline.",
            )
        if self.before and not self.is_same_checker:
            return (
                f'Claims were checked by "{self.before.checker}" in the baseline and by '
                f'"{self.now.counts.checker}" now, so the two rates of unsupported claims do not '
                "compare.",
                f"Check both with --review-claims and one model, or neither. {_RENEW}"
                if " + " in self.before.checker + self.now.counts.checker
                else _RENEW,
            )
        if self.before and not any(self.pairs):
            return "The baseline asked other questions, so claims were not compared.", _RENEW
        left_out = not_checked_text(self.now.counts)
        parts = [f"Not checked for unsupported claims: {left_out}."] if left_out else []
        replies = (each for _, replies in self.pairs for each in replies)
        if new := sum(old not in CHECKED and now in CHECKED for old, now in replies):
            parts.append(f"The baseline has no check of {counted(new, 'reply', 'replies')}.")
        remedy = "Return the contexts of every reply, with their text. " * bool(left_out)
        return " ".join(parts), remedy + _RENEW


def support_in(run: Run, outcomes: Iterable[Outcome], *, again: bool = False) -> RunSupport | None:
    """`outcomes` are read only if the run has contexts. `again` checks them by today's words."""
    if not run.summary.retrieval:
        return None
    if again:
        outcomes = ((case, without_support(result)) for case, result in outcomes)
    return run_support(outcomes, run.info.reader.refusals)


def match_support(
    run: Run, outcomes: Callable[[], Iterable[Outcome]], baseline: Run | Baseline | None
) -> SupportMatch | None:
    """Stored replies are checked again by words if that lets the two sides compare."""
    now, before = support_in(run, outcomes()), _earlier(baseline) if baseline else None
    if not (now and before and baseline and before.checker != now.counts.checker):
        return SupportMatch(now, before, baseline is not None) if now or before else None
    renewed, again = _earlier(baseline, again=True), support_in(run, outcomes(), again=True)
    if not (renewed and again and renewed.checker == again.counts.checker):
        return SupportMatch(now, before, has_baseline=True)
    warning = (
        f'Claims were checked by "{before.checker}" in the baseline and by "{now.counts.checker}" '
        f'in the run. They are compared as checked by "{renewed.checker}".'
    )
    return SupportMatch(again, renewed, has_baseline=True, warnings=(warning,))


def _earlier(baseline: Run | Baseline, *, again: bool = False) -> _Earlier | None:
    if isinstance(baseline, Baseline):
        outcomes = {(x.qid, x.question): x.support or () for x in baseline.cases}
        return _Earlier(baseline.checker, outcomes) if baseline.checker else None
    found = support_in(baseline, baseline.outcomes(), again=again)
    return found and _Earlier(
        found.counts.checker, {(x.qid, question_of(x)): x.outcomes for x in found.cases}
    )


def _losses(shares: Iterable[tuple[CaseSupport, float, float]]) -> dict[str, float]:
    losses: dict[str, float] = defaultdict(float)
    for case, before, after in shares:
        losses[case.family] += after - before
    return losses


def _notes(cases: Sequence[CaseSupport]) -> tuple[UnsupportedNote, ...]:
    """One for each sentence, the commonest first: a change of prompt tends to repeat itself."""
    times = Counter[str]()
    first: dict[str, tuple[CaseSupport, UnsupportedSpan]] = {}
    for case in cases:
        for sentence, span in {x.sentence: x for x in reversed(case.spans)}.items():
            times[sentence] += 1
            first.setdefault(sentence, (case, span))
    notes = (
        UnsupportedNote(qid=case.qid, question=case.question, span=span, cases=times[sentence])
        for sentence, (case, span) in first.items()
    )
    return tuple(sorted(notes, key=lambda note: (-note.cases, -note.span.risk)))
