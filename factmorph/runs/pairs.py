"""Each case's verdicts in one run, set beside its verdicts in another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat
from typing import NamedTuple

from factmorph.records.base import short_hash
from factmorph.records.cases import Triple
from factmorph.records.forms import FORMS, Form
from factmorph.records.gates import CaseNote
from factmorph.records.rates import Difference
from factmorph.records.refutations import Refutation
from factmorph.records.results import Result
from factmorph.records.verdicts import COUNTED, MERIT, REFUTED, SCORED, Label
from factmorph.runs.folder import Outcome
from factmorph.runs.summary import slices_of
from factmorph.stats import difference
from factmorph.terminal import clipped
from factmorph.text.thinking import separate_thinking

_REPLY_KEPT = 300
_WRONG: Label = "hallucinated"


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
    undecided: tuple[str, ...] = ()
    """A digest of each undecided reply."""
    setting: str = ""
    """A digest of what is sent besides the question, such as a history. Empty for most."""
    refuted: Refutation | None = None
    """Set if a reply is `hallucinated` only for this statement beside its answer."""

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
            relation=self._slice("relation"),
            page=self._slice("document"),
            answer=self.answer,
            reply=self.reply,
            verdicts=self.verdicts,
            baseline_verdicts=baseline_verdicts,
            refuted=self.refuted,
        )

    def _slice(self, dimension: str) -> str | None:
        return dict(name.split("=", 1) for name in self.slices).get(dimension)


class Pair(NamedTuple):
    """Equally many counted verdicts from each side. Both are empty if either side has none."""

    case: JudgedCase
    before: tuple[Label, ...]
    after: tuple[Label, ...]
    steady: int = 0
    """How many times the earlier side gave its verdict, or 0 if it also gave another. Here
    an undecided reply is taken for right."""
    changed: bool = False
    """Whether the earlier side asked for a value that the fact no longer has."""
    same: int = 0
    """How many undecided replies both sides gave word for word."""
    earlier_replies: tuple[str, ...] = ()
    """The digests of the earlier side's undecided replies."""

    @property
    def is_open(self) -> bool:
        """Whether the change depends on how undecided replies fall."""
        return (self.before + self.after).count("undecided") > 2 * self.same

    def settled(self, before: Label, after: Label) -> "Pair":
        """With these for the undecided verdicts of each side. The same reply is wrong on both."""
        if "undecided" not in self.before + self.case.verdicts:
            return self
        old = _settled(self.before, before, self.same)
        return self._replace(
            case=self.case._replace(verdicts=_settled(self.case.verdicts, after, self.same)),
            before=old,
            after=_settled(self.after, after, self.same),
            steady=self.steady if steady_times(old) else 0,
        )

    @property
    def gain(self) -> int:
        """Of a pair that is decided or settled."""
        return sum(map(MERIT.__getitem__, self.after)) - sum(map(MERIT.__getitem__, self.before))

    def shares(self, label: Label) -> tuple[float, float]:
        repeats = len(self.before)
        return self.before.count(label) / repeats, self.after.count(label) / repeats


def _settled(verdicts: Iterable[Label], label: Label, same: int) -> tuple[Label, ...]:
    labels = chain(repeat(_WRONG, same), repeat(label))
    return tuple(next(labels) if verdict == "undecided" else verdict for verdict in verdicts)


def at_worst(pairs: Iterable[Pair]) -> list[Pair]:
    """As if every undecided reply had been right before, and were wrong now."""
    return [pair.settled("correct", "hallucinated") for pair in pairs]


def at_best(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair.settled("hallucinated", "correct") for pair in pairs]


def reply_digest(result: Result) -> str:
    return short_hash(separate_thinking(result.reply).text.split())[:8]


def judged_cases(outcomes: Iterable[Outcome]) -> Iterator[JudgedCase]:
    """Keyless cases are left out: an estimate is nothing to hold a later run against."""
    keyed = (outcome for outcome in outcomes if outcome[0].answer)
    for _, group in groupby(keyed, key=lambda outcome: outcome[0].qid):
        cases, results = zip(*group, strict=True)
        case, claim = cases[0], cases[0].claim
        shown = next((result for result in results if result.verdict != "correct"), results[0])
        # Columns stay out of the digest, since which of them are sent depends on the model.
        asked = case.question, case.options, case.answer, sorted(case.accepted)
        yield JudgedCase(
            qid=case.qid,
            digest=short_hash(*asked, *case.keeping(()).setting)[:8],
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
            undecided=tuple(reply_digest(result) for result in results if result.is_undecided),
            setting=case.setting_digest,
            refuted=next((x.refuted[0] for x in results if x.step == REFUTED), None),
        )


def scored(verdicts: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(verdict for verdict in verdicts if verdict in SCORED)


def counted_verdicts(verdicts: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(verdict for verdict in verdicts if verdict in COUNTED)


def best_merit(verdict: Label) -> int:
    return MERIT["correct" if verdict == "undecided" else verdict]


def steady_times(verdicts: Iterable[Label]) -> int:
    merits = [best_merit(verdict) for verdict in counted_verdicts(verdicts)]
    return len(merits) if len(set(merits)) == 1 else 0


def pair_of(earlier: Sequence[Label], case: JudgedCase, replies: tuple[str, ...] = ()) -> Pair:
    """`replies` are the digests of the `earlier` replies that are undecided."""
    old, new = counted_verdicts(earlier), counted_verdicts(case.verdicts)
    # A mean of five against a single reply is lopsided even if nothing has changed, and the
    # paired test would take that for a regression.
    repeats = min(len(old), len(new))
    pair = Pair(case, old[:repeats], new[:repeats], steady_times(old))
    if not replies:
        return pair
    then = Counter(replies[: pair.before.count("undecided")])
    now = Counter(case.undecided[: pair.after.count("undecided")])
    return pair._replace(same=(then & now).total(), earlier_replies=replies)


def pair_up(before: Iterable[JudgedCase], after: Iterable[JudgedCase]) -> list[Pair]:
    """A pair for each case that is the same on both sides."""
    earlier = {(case.qid, case.digest): case for case in before}
    found = ((earlier.get((case.qid, case.digest)), case) for case in after)
    return [pair_of(old.verdicts, case, old.undecided) for old, case in found if old]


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
        if "undecided" not in pair.before + pair.after
    ]
    moves.sort(key=lambda move: -abs(move[0]))
    return (
        [pair.case.note(pair.before) for step, pair in moves if step < 0],
        [pair.case.note(pair.before) for step, pair in moves if step > 0],
    )
