"""What the cases that got worse have in common, and which of them to show first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from factmorph.records.gates import CaseNote, RelationLoss
from factmorph.runs.pairing import Pair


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
