"""What the cases that failed a gate have in common: their relations, and what was retrieved."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from factmorph.gating.matching import Match
from factmorph.records.gates import Blame, CaseNote, Culprits, GateOutcome, RelationLoss
from factmorph.runs.folder import Run
from factmorph.runs.pairs import JudgedCase, Pair, scored
from factmorph.runs.retrieval import retrieval_by_qid


def with_blame(
    outcome: GateOutcome, run: Run, cases: Sequence[JudgedCase], match: Match | None
) -> GateOutcome:
    if run.summary.retrieval:
        outcome = outcome.model_copy(update={"stale_documents": run.summary.retrieval.stale})
    now = retrieval_by_qid(run.results(), of_failures=True) if run.summary.retrieval else {}
    if not now:
        return outcome
    pairs = match.pairs if match else []
    earlier = {case.qid: case.retrieval for case in match.baseline.cases} if match else {}
    before = {pair.case.qid: earlier.get(pair.case.qid) for pair in pairs if not pair.changed}

    def marked(notes: Iterable[CaseNote]) -> tuple[CaseNote, ...]:
        return tuple(
            note.model_copy(
                update={"retrieval": now.get(note.qid), "baseline_retrieval": before.get(note.qid)}
            )
            for note in notes
        )

    update: dict[str, object] = {}
    if comparison := outcome.comparison:
        update["comparison"] = comparison.model_copy(update={"worse": marked(comparison.worse)})
    if must_pass := outcome.must_pass:
        update["must_pass"] = must_pass.model_copy(update={"failed": marked(must_pass.failed)})
    among, qids = _culprits(outcome, cases, pairs)
    if not now.keys().isdisjoint(qids):
        counts = Counter(now.get(qid) for qid in qids)
        lost = Counter(before.get(qid) for qid in qids if now.get(qid) == "not_retrieved")
        update["retrieval"] = Blame(
            among=among,
            cases=len(qids),
            not_retrieved=counts["not_retrieved"],
            retrieved=counts["retrieved"],
            stale=counts["stale"],
            unclear=counts["unclear"],
            retrieved_before=lost["retrieved"],
            missing_before=lost["not_retrieved"],
        )
    return outcome.model_copy(update=update)


def _culprits(
    outcome: GateOutcome, cases: Sequence[JudgedCase], pairs: Sequence[Pair]
) -> tuple[Culprits, list[str]]:
    """The cases behind the first of the gate's failures. If it passed, there are none."""
    if regressions := outcome.regressions:
        slices = {change.slice for change in regressions}
        worse = (pair.case for pair in pairs if _got_worse(pair))
        return "newly failing", [case.qid for case in worse if slices & {None, *case.slices}]
    if outcome.breaks and outcome.breaks.failed:
        return "newly failing", [fact.case.qid for fact in outcome.breaks.confirmed]
    limits = [check for check in outcome.missed_limits if check.metric != "consistency"]
    if limits:
        return "failing", [
            case.qid
            for case in cases
            if any(
                check.slice in (None, *case.slices)
                and (check.metric == "accuracy" or "hallucinated" in case.verdicts)
                for check in limits
            )
            and set(scored(case.verdicts)) - {"correct"}
        ]
    failed = outcome.must_pass.failed if outcome.must_pass else ()
    return "failing must-pass", [note.qid for note in failed]


def _got_worse(pair: Pair) -> bool:
    pair = pair.settled("hallucinated", "correct")
    (right, right_now), (wrong, wrong_now) = pair.shares("correct"), pair.shares("hallucinated")
    return right_now < right or wrong_now > wrong


def by_relation(worse: Sequence[CaseNote], pairs: Sequence[Pair]) -> list[RelationLoss]:
    """Most losses first. Empty if all cases are about one relation, which then explains nothing."""
    qids = {note.qid for note in worse}
    asked = Counter(name for pair in pairs for name in pair.case.relations)
    lost = Counter(name for pair in pairs if pair.case.qid in qids for name in pair.case.relations)
    names = sorted(lost, key=lambda name: (-lost[name], name)) if len(asked) > 1 else []
    return [RelationLoss(relation=name, worse=lost[name], cases=asked[name]) for name in names]


def families_in_turn(notes: Sequence[CaseNote], pairs: Sequence[Pair]) -> list[CaseNote]:
    """One case of each family before a second of any, so the first few are not all one fact."""
    family_of = {pair.case.qid: pair.case.family for pair in pairs}
    turns: dict[str, Iterator[int]] = defaultdict(count)
    depth = {pair.case.qid: (len(pair.case.evidence), not pair.case.is_free_text) for pair in pairs}
    plainest_first = sorted(notes, key=lambda note: depth[note.qid])
    return sorted(plainest_first, key=lambda note: next(turns[family_of[note.qid]]))
