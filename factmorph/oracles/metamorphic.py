"""The relations between a family's answers, checked without the expected answers.

No check looks at `Case.answer` or `Claim.holds`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from factmorph.reader.words import words_of
from factmorph.records.cases import Case, Claim
from factmorph.records.forms import POLAR_WORDS, Form
from factmorph.records.rates import Rate
from factmorph.records.results import Result
from factmorph.records.summaries import RELATIONS, Consistency
from factmorph.stats import ranged_rate, rate

Family = Iterable[tuple[Case, str | None]]
"""Each case with the answer read from its reply (`Verdict.read`), or None if it gave none."""

_RELATION_OF_WORDING = {
    "negated": "negation",
    "true_false": "form",
    "reversed": "reversal",
    "reworded": "rewording",
    "paraphrased": "rewording",
    "alias": "alias",
    "distractor": "distractor",
}
_PLAIN = "plain"
_UNDECIDED = "\0undecided"
"""In place of an answer that is not known."""
# A large run can prove a lean of one point, which is nothing to act on.
_SMALLEST_BIAS = 0.05


class Check(NamedTuple):
    """One pair of answers held against one relation."""

    relation: str
    family: str
    qids: tuple[str, str]
    holds: bool


class _Answer(NamedTuple):
    case: Case
    claim: Claim
    read: str

    @property
    def proposition(self) -> tuple[object, ...]:
        claim = self.claim
        return claim.subject, claim.relation, claim.object, claim.formula, claim.year

    @property
    def wording(self) -> str:
        return self.case.variant if self.case.variant in _RELATION_OF_WORDING else _PLAIN

    @property
    def is_comparable(self) -> bool:
        """False for a reply to a choice that names something outside the options."""
        return not self.case.is_choice or self.read in self.case.lettered_options

    @property
    def affirms(self) -> bool:
        """Whether the answer to a yes/no or true/false case says that its claim holds."""
        return (self.read == self.case.traits.words[0]) != self.case.is_negated

    @property
    def name(self) -> str:
        """What the answer to an open or choice case names."""
        return _plain(self.case.lettered_options.get(self.read, self.read))


def first_answers(family: Iterable[tuple[Case, Result]]) -> Family:
    return [(case, _UNDECIDED if x.is_undecided else x.read) for case, x in family if not x.repeat]


def consistency(families: Iterable[Family]) -> Consistency:
    """Violation rates and bias. The families are read once, one at a time."""
    violations: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    said: dict[Form, list[tuple[str, str | None]]] = defaultdict(list)
    agreement = []
    for family in families:
        answers = list(family)
        by_qid = {case.qid: (case, read) for case, read in answers}
        found = list(checks(answers))
        undecided = _undecided_pairs(answers)
        agreement.append((sum(x.holds for x in found), undecided, len(found) + undecided))
        for check in found:
            violations[check.relation].append((check.family, not check.holds))
            if check.relation == "counterpart":
                for case, read in (by_qid[qid] for qid in check.qids):
                    said[case.form].append((check.family, read))
    return Consistency(
        overall=ranged_rate(agreement),
        violation_rates={name: x for name in RELATIONS if (x := rate(violations[name]))},
        biases=_biases(said),
    )


def _undecided_pairs(family: Sequence[tuple[Case, str | None]]) -> int:
    """How many more pairs there would be to check, if the undecided replies gave their keys."""
    qids = {case.qid for case, read in family if read == _UNDECIDED}
    if not qids:
        return 0
    keyed = ((case, case.answer if case.qid in qids else read) for case, read in family)
    return sum(not qids.isdisjoint(check.qids) for check in checks(keyed))


def checks(family: Family) -> Iterator[Check]:
    """Hold each related pair of one family's answers against its relation."""
    answers = [_Answer(case, case.claim, read) for case, read in family if case.claim and read]
    answers = [x for x in answers if x.read != _UNDECIDED and x.is_comparable]
    # A negation is held against the same statement without it, where the family has that.
    stated = {answer.proposition for answer in answers if answer.wording == "true_false"}
    for first, second in combinations(answers, 2):
        if {first.wording, second.wording} == {_PLAIN, "negated"} and first.proposition in stated:
            continue
        if found := _relate(first, second) or _relate(second, first):
            qids = first.case.qid, second.case.qid
            yield Check(found[0], first.case.family, qids, found[1])


def _relate(first: _Answer, second: _Answer) -> tuple[str, bool] | None:
    """The relation that ties `second` to `first`, if any, and whether it holds."""
    picks = [not answer.case.is_polar for answer in (first, second)]
    if not any(picks):
        return _relate_stances(first, second)
    if all(picks):
        return _relate_picks(first, second)
    if picks[0] and second.wording == _PLAIN and _asks_about_pick(second, first):
        # To pick an option of an exclusion is to deny its claim.
        return "choice" if first.case.is_choice else "open", second.affirms != first.case.is_negated
    return None


def _relate_stances(first: _Answer, second: _Answer) -> tuple[str, bool] | None:
    if first.proposition != second.proposition:
        same_wording = first.wording == second.wording
        return ("counterpart", first.affirms != second.affirms) if same_wording else None
    if (first.wording, second.wording) == ("true_false", "negated"):
        return "negation", first.affirms == second.affirms
    if first.wording == _PLAIN and second.wording != _PLAIN:
        return _RELATION_OF_WORDING[second.wording], first.affirms == second.affirms
    return None


def _relate_picks(first: _Answer, second: _Answer) -> tuple[str, bool] | None:
    if first.case.is_free_text and second.case.is_free_text:
        has_one_answer = not first.case.asks_for_any
        reworded = (
            first.wording == _PLAIN != second.wording and first.proposition == second.proposition
        )
        return ("rewording", first.name == second.name) if reworded and has_one_answer else None
    if not second.case.is_choice:
        return None
    if first.case.is_choice:
        same_options = set(first.case.options) == set(second.case.options)
        return ("order", first.name == second.name) if same_options else None
    offered = first.name in map(_plain, second.case.options)
    return ("open", first.name == second.name) if offered else None


def _asks_about_pick(closed: _Answer, pick: _Answer) -> bool:
    """Whether a yes/no case puts the picked name into the gap of the question it was picked for."""
    case, claim = closed.case, closed.claim
    if claim.subject == pick.claim.subject and pick.name == _plain(case.object):
        return True
    return claim.object == pick.claim.object and pick.name == _plain(case.subject)


def _plain(name: str) -> str:
    return " ".join(word.key for word in words_of(name))


def _biases(said: dict[Form, list[tuple[str, str | None]]]) -> dict[str, Rate]:
    """Each form is judged alone: a lean to No and a lean to True would cancel out."""
    shares = {
        word: rate((family, read == word) for family, read in said[form])
        for word, form in POLAR_WORDS.items()
    }
    return {
        word: share
        for word, share in shares.items()
        if share and share.low > 0.5 and share.value >= 0.5 + _SMALLEST_BIAS
    }
