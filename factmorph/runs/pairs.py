"""Each case's verdicts in one run, set beside its verdicts in another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from factmorph.records.base import short_hash
from factmorph.records.cases import Triple
from factmorph.records.forms import FORMS, Form
from factmorph.records.gates import CaseNote
from factmorph.records.rates import Difference
from factmorph.records.verdicts import MERIT, SCORED, Label
from factmorph.runs.folder import Outcome
from factmorph.runs.summary import slices_of
from factmorph.stats import difference
from factmorph.terminal import clipped

_REPLY_KEPT = 300


class JudgedCase(NamedTuple):
    """A case and its repeats, without the proof and long replies that would fill memory."""

    qid: str
    digest: str
    family: str
    slices: tuple[str, ...]
    question: str
    answer: str
    reply: str
    verdicts: tuple[Label, ...]
    form: Form = "open"
    evidence: tuple[Triple, ...] = ()
    about: tuple[str, str] | None = None
    """The ids of its claim's subject and relation, if no formula. None for the user's own case."""
    affirms: bool = True
    """False if it asks about a false claim."""
    unanswerable: bool = False

    @property
    def relations(self) -> set[str]:
        """Of the recorded facts that its answer rests on."""
        return {relation for _, relation, _ in self.evidence}

    @property
    def is_free_text(self) -> bool:
        return FORMS[self.form].answer_kind == "text"

    @property
    def unstable(self) -> bool:
        return len(set(scored(self.verdicts))) > 1

    def note(self, baseline_verdicts: tuple[Label, ...] = ()) -> CaseNote:
        return CaseNote(
            qid=self.qid,
            question=self.question,
            relation=next(
                (x.partition("=")[2] for x in self.slices if x.startswith("relation=")), None
            ),
            answer=self.answer,
            reply=self.reply,
            verdicts=self.verdicts,
            baseline_verdicts=baseline_verdicts,
        )


class Pair(NamedTuple):
    """Equally many scored verdicts from each side. Both are empty if either side has none."""

    case: JudgedCase
    before: tuple[Label, ...]
    after: tuple[Label, ...]
    steady: int = 0
    """How many times the earlier side gave its verdict, or 0 if it also gave another."""
    changed: bool = False
    """Whether the earlier side asked for a value that the fact no longer has."""

    @property
    def gain(self) -> int:
        return sum(map(MERIT.__getitem__, self.after)) - sum(map(MERIT.__getitem__, self.before))

    def shares(self, label: Label) -> tuple[float, float]:
        repeats = len(self.before)
        return self.before.count(label) / repeats, self.after.count(label) / repeats


def judged_cases(outcomes: Iterable[Outcome]) -> Iterator[JudgedCase]:
    """Keyless cases are left out: an estimate is nothing to hold a later run against."""
    keyed = (outcome for outcome in outcomes if outcome[0].answer)
    for _, group in groupby(keyed, key=lambda outcome: outcome[0].qid):
        cases, results = zip(*group, strict=True)
        case, claim = cases[0], cases[0].claim
        shown = next((result for result in results if result.verdict != "correct"), results[0])
        yield JudgedCase(
            qid=case.qid,
            digest=short_hash(case.question, case.options, case.answer, sorted(case.accepted))[:8],
            family=case.family,
            slices=tuple(f"{dimension}={value}" for dimension, value in slices_of(case).items()),
            question=case.question,
            answer=case.answer,
            reply=clipped(shown.reply.strip(), _REPLY_KEPT),
            verdicts=tuple(result.verdict for result in results),
            form=case.form,
            evidence=case.evidence,
            about=claim and (claim.subject, "" if claim.formula else claim.relation),
            affirms=claim is None or claim.holds,
            unanswerable=case.unanswerable is not None,
        )


def scored(verdicts: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(verdict for verdict in verdicts if verdict in SCORED)


def steady_times(verdicts: Iterable[Label]) -> int:
    merits = [MERIT[verdict] for verdict in scored(verdicts)]
    return len(merits) if len(set(merits)) == 1 else 0


def pair_of(earlier: Sequence[Label], case: JudgedCase) -> Pair:
    old, new = scored(earlier), scored(case.verdicts)
    # A mean of five against a single reply is lopsided even if nothing has changed, and the
    # paired test would take that for a regression.
    repeats = min(len(old), len(new))
    return Pair(case, old[:repeats], new[:repeats], steady_times(old))


def pair_up(before: Iterable[JudgedCase], after: Iterable[JudgedCase]) -> list[Pair]:
    """A pair for each case that is the same on both sides."""
    earlier = {(case.qid, case.digest): case.verdicts for case in before}
    return [pair_of(old, case) for case in after if (old := earlier.get((case.qid, case.digest)))]


def scored_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair.before]


def label_difference(pairs: Iterable[Pair], label: Label) -> Difference | None:
    """The change in the share of one verdict, over scored pairs."""
    return difference((pair.case.family, *pair.shares(label)) for pair in pairs)


def family_gains(pairs: Sequence[Pair], label: Label) -> dict[str, float]:
    """For each family, how many more of its cases have the verdict after than before."""
    gains: dict[str, float] = {}
    for pair in pairs:
        before, after = pair.shares(label)
        gains[pair.case.family] = gains.get(pair.case.family, 0.0) + after - before
    return gains


def flips(pairs: Sequence[Pair]) -> tuple[list[CaseNote], list[CaseNote]]:
    """The cases that got worse, furthest first, and those that got better."""
    moves = [
        (MERIT[pair.after[0]] - MERIT[pair.before[0]], pair)
        for pair in pairs
        if len(set(pair.before)) == 1 and not pair.case.unstable
    ]
    moves.sort(key=lambda move: -abs(move[0]))
    return (
        [pair.case.note(pair.before) for step, pair in moves if step < 0],
        [pair.case.note(pair.before) for step, pair in moves if step > 0],
    )
