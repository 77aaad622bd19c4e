"""Setting a statement's words and figures against the contexts."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from factmorph.detectors.claims.contexts import Contexts, Switch
from factmorph.detectors.claims.figures import Figure
from factmorph.detectors.claims.statements import Statement
from factmorph.detectors.claims.terms import OPPOSITES, SYNONYMS, Terms, Word, terms_of

_MOST_SENTENCES = 3
_SAME_ROOT = 5
_CALCULATING = re.compile(
    r"[=+×%]|\b(?:total|altogether|together|combined|sum|difference|more|less|fewer|cheaper|save"
    r"|times|would|comes? to|both|each|left|remaining|after|increased?|decreased?)\b|['’]d\b",
    re.IGNORECASE,
)
_UNSAID = re.compile(
    r"\b(?:unknown|unclear|unspecified|information|specif\w+|mention\w*|listed|provided|whether)\b"
)
_DENIED_AFTERWARDS = re.compile(
    r"(?:(?!\b(?:but|with|which|while)\b)[\w ,-]){0,60}?"
    r"\b(?:(?:is|are)(?: not|n['’]t) (?:available|offered|accepted|allowed|included)|unavailable)"
    r"|\W{0,3}: (?:no|false|none|not)\b",
    re.IGNORECASE,
)


class Clash(NamedTuple):
    """A part of a statement, and the sentence of the contexts that says otherwise."""

    kind: str
    start: int
    end: int
    sentence: int | None


class Comparison:
    """One statement beside the contexts. `topic` is the question and what was said before."""

    def __init__(
        self, statement: Statement, contexts: Contexts, asked: Terms, topic: Sequence[Terms]
    ) -> None:
        self.statement, self.contexts, self._asked, self._topic = statement, contexts, asked, topic
        self.terms = terms_of(statement.said)
        words = self.terms.words
        self._in_compounds = {
            each.start
            for pair in pairwise(words)
            if pair[1].joined in contexts.holding
            for each in pair
        }

    @cached_property
    def unseen(self) -> list[Word]:
        """The words that neither the contexts nor the question have."""
        return [word for word in self.terms.content if not self._is_seen(word)]

    @cached_property
    def support(self) -> list[int]:
        """The few sentences that together hold most of it, the closest first."""
        wanted = {word.key: word.weight for word in self.terms.content}
        chosen: list[int] = []
        figures = self.terms.figures
        while len(chosen) < _MOST_SENTENCES:
            overlaps = self._with_topic(self.contexts.overlaps(wanted))
            for figure in figures:
                overlaps.update(self._holders[figure])
            if not overlaps:
                break
            chosen.append(best := overlaps.most_common(1)[0][0])
            wanted = {k: x for k, x in wanted.items() if k not in self.contexts.keys[best]}
            figures = [each for each in figures if best not in self._holders[each]]
        return chosen

    @cached_property
    def clashes(self) -> list[Clash]:
        return [*self._wrong_figures(), *self._wrong_switches(), *self._reversals()]

    def signals(self) -> dict[str, float]:
        content, unseen = self.terms.content, self.unseen
        total = sum(x.weight for x in content) + len(self.terms.figures)
        missing = sum(x.weight for x in unseen)
        kinds = Counter(clash.kind for clash in self.clashes)
        return {
            "unseen": math.log1p(missing),
            "unseen_share": missing / (total + 0.5),
            "unseen_name": float(any(x.is_name and x.weight == 1 for x in unseen)),
            "unseen_run": math.log1p(self._longest_run()),
            "outside_closest": self._outside(self.support[:1]) / (total + 0.5),
            "outside_support": math.log1p(self._outside(self.support)),
            **dict.fromkeys(kinds, 1.0),
        }

    def _is_seen(self, word: Word) -> bool:
        holding = self.contexts.holding
        return (
            word.key in holding
            or word.key in self._asked.keys
            or word.start in self._in_compounds
            or any(key in holding for key in SYNONYMS.get(word.key, ()))
        )

    def _outside(self, sentences: Sequence[int]) -> float:
        keys = self._asked.keys.union(*(self.contexts.keys[at] for at in sentences))
        return sum(
            word.weight
            for word in self.terms.content
            if word.key not in keys and keys.isdisjoint(SYNONYMS.get(word.key, ()))
        )

    def _longest_run(self) -> float:
        unseen, run, longest = set(self.unseen), 0.0, 0.0
        for word in self.terms.content:
            run = run + word.weight if word in unseen else run * (word.weight < 1)
            longest = max(longest, run)
        return longest

    def _with_topic(self, overlaps: Counter[int]) -> Counter[int]:
        for at in overlaps:
            overlaps[at] += self._on_topic[at]
        return overlaps

    @cached_property
    def _on_topic(self) -> Counter[int]:
        about = (self._asked, *self._topic[-1:])
        return self.contexts.overlaps({x.key: x.weight / 4 for t in about for x in t.content})

    @cached_property
    def _holders(self) -> dict[Figure, list[int]]:
        return {
            figure: sorted({at for at, x in self.contexts.figures if figure.follows_from(x)})
            for figure in self.terms.figures
        }

    def _wrong_figures(self) -> Iterator[Clash]:
        for figure, holders in self._holders.items():
            rival = self._rival(figure)
            place = figure.start, figure.end
            if holders:
                if rival is not None:
                    yield Clash("misplaced_figure", *place, rival)
            elif self._is_worked_out(figure):
                continue
            elif rival is not None:
                yield Clash("changed_figure", *place, rival)
            elif not any(map(figure.follows_from, self._asked.figures)):
                yield Clash("unseen_count" if figure.spelt else "unseen_figure", *place, None)

    def _rival(self, figure: Figure) -> int | None:
        """A sentence that is closer than any with this figure, and has another in its place."""
        overlaps = self._with_topic(
            self.contexts.overlaps({word.key: word.weight for word in self.terms.content})
        )
        to_beat = max((overlaps[at] for at in self._holders[figure]), default=0)
        rivals = [
            at
            for at, other in self.contexts.figures
            if overlaps[at] > 1.3 * to_beat
            and figure.is_like(other)
            and not any(own.follows_from(other) for own in self.terms.figures)
        ]
        return max(rivals, key=overlaps.__getitem__, default=None)

    def _is_worked_out(self, figure: Figure) -> bool:
        about = (self.terms, self._asked, *self._topic[-2:])
        given = [x for terms in about for x in terms.figures if x.value != figure.value]
        return bool(_CALCULATING.search(self.statement.said)) and figure.is_worked_out_from(given)

    def _wrong_switches(self) -> Iterator[Clash]:
        said = self.statement.said
        named: dict[tuple[Word, Word], list[Switch]] = {}
        for switch in self.contexts.switches:
            if place := self._naming(switch):
                named.setdefault(place, []).append(switch)
        for (first, last), switches in named.items():
            state = not (last.denied or _DENIED_AFTERWARDS.match(said, last.end))
            if any(each.state == state for each in switches):
                continue
            if switches[0].state is not None:
                yield Clash("wrong_field", first.start, last.end, switches[0].sentence)
            elif not _UNSAID.search(said):
                yield Clash("unknown_field", first.start, last.end, switches[0].sentence)

    def _naming(self, switch: Switch) -> tuple[Word, Word] | None:
        words = self.terms.words
        whole = "".join(switch.keys)
        for before, word in pairwise([*words[:1], *words]):
            if whole in (word.key, word.joined):
                return word if word.key == whole else before, word
        found = [next((x for x in words if x.key == key), None) for key in switch.keys]
        named = sorted((x for x in found if x), key=lambda word: word.start)
        return (named[0], named[-1]) if len(named) == len(found) else None

    def _reversals(self) -> Iterator[Clash]:
        if not self.support:
            return
        closest = self.support[0]
        theirs = self.contexts.terms[closest]
        for word in self.terms.words:
            if word.key not in theirs.keys and any(
                key in theirs.keys and key not in self.terms.keys
                for key in OPPOSITES.get(word.key, ())
            ):
                yield Clash("opposite", word.start, word.end, closest)
