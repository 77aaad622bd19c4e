"""Rewording questions with a model, as SAC³ does, and keeping only what means the same."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from factmorph.encoders.entailment import EntailmentModel
from factmorph.errors import BrokenRun
from factmorph.generators.rewrites import keeps_order, lines_of, objection
from factmorph.harness import Request
from factmorph.harness.calls import Caller, with_room_to_think
from factmorph.records.cases import Case
from factmorph.records.suites import Paraphrases
from factmorph.text.thinking import separate_thinking

_PROMPT = (
    "Write {count} other ways to ask the question below, one on each line. Each must have the "
    "same answer, and keep every name and number exactly as it is. Do not answer it.\n\n{question}"
)
_TOKENS_A_REWRITE = 80
_TRIES_A_FAMILY = 3
# A wrong expected answer costs more than a lost rewrite.
_SURE = 0.9


class Paraphraser:
    def __init__(self, caller: Caller, nli: EntailmentModel, seed: int = 0) -> None:
        self._caller, self._nli, self._seed = caller, nli, seed % 2**31
        self.dropped: Counter[str] = Counter()

    def rewrite(self, question: str, count: int, entities: Sequence[str] = ()) -> Paraphrases:
        [(_, lines)] = self._proposals([question], count)
        kept = [line for line in lines if self._accepts([(question, line, entities)])]
        return Paraphrases(kept[:count], self.dropped)

    def extend(self, families: Sequence[list[Case]], advance: Callable[[], None]) -> None:
        """Give each family a rewrite of its first question, and of that question's counterpart."""
        originals = [_rewritable(family) for family in families]
        wanted = [index for index, cases in enumerate(originals) if cases]
        questions = [originals[index][0].question for index in wanted]
        for number, lines in self._proposals(questions, _TRIES_A_FAMILY):
            family, cases = families[wanted[number]], originals[wanted[number]]
            known = {case.question for case in family}
            for line in lines:
                if rewritten := self._rewritten(cases, line, known):
                    family += rewritten
                    break
            advance()

    def _rewritten(self, cases: list[Case], line: str, known: set[str]) -> list[Case]:
        # The counterpart gets the same words, or the wording would tell the answer.
        texts = [line, *(_transferred(cases[0].question, c.question, line) for c in cases[1:])]
        checks = [(c.question, t, (c.subject, c.object)) for c, t in zip(cases, texts, strict=True)]
        if not known.isdisjoint(texts):
            self.dropped["unchanged"] += 1
        elif self._accepts(checks, in_order=True):
            changes = ({"question": text, "qid": "", "variant": "paraphrased"} for text in texts)
            return [Case(**{**dict(c), **new}) for c, new in zip(cases, changes, strict=True)]
        return []

    def _accepts(
        self, checks: Sequence[tuple[str, str, Sequence[str]]], *, in_order: bool = False
    ) -> bool:
        reason = objection(*checks[0])
        if not reason and any(objection(*check) for check in checks[1:]):
            reason = "does not fit the counterpart"
        # NLI models often miss that two people have changed roles.
        if not reason and in_order and not all(keeps_order(*check) for check in checks):
            reason = "entities reordered"
        if not reason:
            pairs = [pair for old, new, _ in checks for pair in ((old, new), (new, old))]
            if any(found.entailment < _SURE for found in self._nli.probabilities(pairs)):
                reason = "no two-way entailment"
        self.dropped.update(filter(None, [reason]))
        return not reason

    def _proposals(self, questions: Sequence[str], count: int) -> Iterator[tuple[int, list[str]]]:
        requests = (
            Request(
                prompt=_PROMPT.format(count=count, question=question),
                max_tokens=_TOKENS_A_REWRITE * count,
                seed=self._seed,
            )
            for question in questions
        )
        for number, reply in with_room_to_think(list(requests), self._caller.ask):
            if reply.finish == "error":
                raise BrokenRun(f"The paraphrasing model gave no reply: {reply.detail}")
            yield number, list(dict.fromkeys(lines_of(separate_thinking(reply.text).text)))


def _rewritable(family: list[Case]) -> list[Case]:
    if family[0].unanswerable:
        return []  # No check can tell that a rewrite has kept its false premise.
    if family[0].form == "yes_no":
        return family[:2]
    return [case for case in family if case.form == "open"][:1]


def _transferred(question: str, counterpart: str, rewrite: str) -> str:
    """The rewrite, changed as `counterpart` changes `question`. Empty if that is not clear."""
    old, new = (re.findall(r"\w+|\W", text) for text in (question, counterpart))
    changes: list[list[int]] = []
    for tag, *span in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        # The words of one name are replaced together.
        if changes and not "".join(old[changes[-1][1] : span[0]]).strip():
            changes[-1][1], changes[-1][3] = span[1], span[3]
        else:
            changes.append(span)
    swaps = {"".join(old[a:b]): "".join(new[c:d]) for a, b, c, d in changes}
    if "" in swaps or any(rewrite.count(before) != 1 for before in swaps):
        return ""
    return re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], rewrite)
