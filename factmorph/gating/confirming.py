"""Whether a fact that worked has stopped working, found by asking it again.

A suspect is asked only until it gives its old verdict once. These replies never enter the rates.
"""

from collections.abc import Callable, Container, Sequence
from functools import cached_property
from math import ceil

from factmorph.gating.reasking import Ask, Unreachable
from factmorph.gating.suspects import BETTER, WORSE, Suspect, by_fact, suspects_among
from factmorph.records.forms import FORMS
from factmorph.records.gates import Breaks
from factmorph.records.verdicts import MERIT
from factmorph.runs.pairs import Pair
from factmorph.stats.streaks import StreakTest

ALPHA_SHARE = 0.2
"""The part of alpha that this test gets. The tests of the rates have the rest."""

_SHARES = {MERIT["correct"]: 0.9, MERIT["abstained"]: 0.1}
"""How that is divided between a right answer that is lost, and a refusal that turns wrong."""
_SHORTEST_STREAK = 3
"""Calls that are made together can fail together, however many wordings they are in."""
_SCREEN = 4
"""Every suspect is asked until it has a streak this long. Most noise is gone by then."""
_STREAK_FOR_A_DOUBT = 8
"""No streak of undecided replies proves a break, so one this long is enough."""
_REPLIES_FOR_A_MEND = 30
_CALLS_FOR_NAMING = 300
"""Once the gate has failed, further facts are confirmed only within this many calls."""
_UNANSWERED = 3
_CONTROLS = 3


class Confirming:
    def __init__(
        self,
        pairs: Sequence[Pair],
        ask: Ask,
        *,
        alpha: float,
        allowed: int,
        most_calls: int,
        say: Callable[[str], None] = lambda _: None,
        guessed: Container[str] = (),
    ) -> None:
        """`guessed` has the qids whose verdicts stand in for undecided ones."""
        self._guessed = guessed
        self._pairs, self._ask, self._facts = pairs, ask, by_fact(pairs)
        self._allowed, self._most_calls, self._say = allowed, most_calls, say
        self._suspects = suspects_among(self._facts, WORSE)
        self._only_worse = not any(pair.gain > 0 for pair in pairs)
        self._tests = {
            merit: StreakTest(
                map(len, self._facts),
                misses=sum(not pair.steady or MERIT[pair.before[0]] < merit for pair in pairs),
                alpha=alpha * ALPHA_SHARE * share,
            )
            for merit, share in _SHARES.items()
        }
        self._calls, self._has_answered, self._obstacle = 0, False, ""
        self._is_outweighed: bool | None = None
        self.is_cut_off = False
        """Whether the model could not be asked, or was not the one that the run had."""

    @property
    def qids(self) -> list[str]:
        """Every case that may be asked."""
        if not self._suspects:
            return []
        moved = (pair for suspect in (*self._suspects, *self._mends) for pair in suspect.moved)
        return [*(pair.case.qid for pair in moved), *self._controls]

    def breaks(self, *, was_reachable: bool) -> Breaks:
        """`was_reachable` says that the model has just been asked, so silence is an outage."""
        suspected = len(self._suspects)
        self._follow(self._suspects, _SCREEN)
        standing = [suspect for suspect in self._suspects if suspect.moved]
        if self.is_cut_off:  # A reply that was not scored is then only left out.
            standing = [suspect for suspect in standing if suspect.streak]
        # With a mend confirmed, only the user's own facts count, so those are settled first.
        standing.sort(key=lambda suspect: not suspect.is_lost_and_own)
        roots: list[tuple[Suspect, list[Suspect]]] = []
        confirmed: list[Suspect] = []
        outweighed = False
        for suspect in standing:
            if root := next((x for x in roots if suspect.follows_from(x[0])), None):
                root[1].append(suspect)
                continue
            is_proved = self._confirm(suspect, has_failed=len(confirmed) > self._allowed)
            if suspect.moved and self._counts(suspect):
                roots.append((suspect, []))
                confirmed += [suspect] * is_proved
            else:
                outweighed |= bool(suspect.moved)
        in_doubt = len(roots) > self._allowed >= len(confirmed)
        return Breaks(
            allowed=self._allowed,
            confirmed=tuple(x.described(rest) for x, rest in roots if x in confirmed),
            unconfirmed=tuple(x.described(rest) for x, rest in roots if x not in confirmed),
            cleared=suspected - sum(bool(suspect.moved) for suspect in self._suspects),
            outweighed=outweighed,
            calls=self._calls,
            obstacle=self._obstacle,
            # Where the model is out of reach, changes both ways look like noise: the rates decide.
            in_doubt=in_doubt and (self._only_worse or was_reachable or self._has_answered),
        )

    def _counts(self, suspect: Suspect) -> bool:
        if suspect.is_lost_and_own:
            return True
        if self._is_outweighed is None:
            self._is_outweighed = self._confirm_a_mend()
        return not self._is_outweighed

    def _confirm(self, suspect: Suspect, *, has_failed: bool) -> bool:
        is_announced = False
        while suspect.moved and suspect.streak < (needed := self._needed(suspect)):
            # Mends are looked for only once a suspect has outlasted what a mend would cost.
            may_not_count = self._is_outweighed or suspect.streak >= _REPLIES_FOR_A_MEND
            if may_not_count and not (self._counts(suspect) and self._answers_as_it_did):
                return False
            calls = (needed - suspect.streak) * len(suspect.moved)
            if has_failed and self._calls + calls > _CALLS_FOR_NAMING:
                return False
            # Where other cases got better this may be noise, which further calls would clear.
            if self._calls + (calls if self._only_worse else 1) > self._most_calls:
                self._obstacle = self._obstacle or (
                    f"The baseline holds too few observations: it would take {calls:,} more calls."
                )
                return False
            if may_not_count and calls > _CALLS_FOR_NAMING and not is_announced:
                is_announced = True
                self._say(
                    f"Confirming a break takes up to {calls:,} more calls against this baseline, "
                    "and a few against one from `factmorph test --update-baseline`."
                )
            if not self._round([suspect], needed):
                return False
        return bool(suspect.moved) and (not self._calls or self._answers_as_it_did)

    def _needed(self, suspect: Suspect) -> int:
        if suspect.direction == BETTER:  # A mend fails nothing, so it needs less proof.
            length = ceil(_REPLIES_FOR_A_MEND / len(suspect.moved))
        else:
            test = self._tests[min(MERIT[pair.before[0]] for pair in suspect.moved)]
            length = test.length(before=suspect.times_before, wordings=len(suspect.moved))
            if any(pair.case.qid in self._guessed for pair in suspect.moved):
                length = min(length, _STREAK_FOR_A_DOUBT)
        return max(length, _SHORTEST_STREAK)

    @cached_property
    def _mends(self) -> list[Suspect]:
        return suspects_among(self._facts, BETTER)

    def _confirm_a_mend(self) -> bool:
        for mend in sorted(self._mends, key=lambda mend: -len(mend.moved)):
            self._follow([mend], _REPLIES_FOR_A_MEND)
            if mend.moved and mend.streak >= self._needed(mend):
                return True
        return False

    def _follow(self, suspects: Sequence[Suspect], length: int) -> None:
        def is_open(suspect: Suspect) -> bool:
            return bool(suspect.moved) and suspect.streak < min(length, self._needed(suspect))

        while self._round(list(filter(is_open, suspects)), length):
            pass

    def _round(self, suspects: Sequence[Suspect], length: int) -> bool:
        """Ask each wording that still stands. False if none could be asked."""
        asked = [
            (suspect, pair)
            for suspect in suspects
            if suspect.unanswered < _UNANSWERED * len(suspect.moved)
            for pair in suspect.moved
            # A long streak is likely to go on, so its calls are made side by side.
            for _ in range(min(max(1, suspect.streak // 4), length - suspect.streak))
        ]
        if not asked and suspects:
            self._obstacle = self._obstacle or "The model gave no answer when asked again."
        if not asked or self.is_cut_off:
            return False
        try:
            verdicts = self._ask([pair.case.qid for _, pair in asked])
        except Unreachable as error:
            self._cut_off(str(error))
            return False
        self._calls += len(asked)
        self._has_answered |= any(verdicts)
        for (suspect, pair), verdict in zip(asked, verdicts, strict=True):
            suspect.add(pair, verdict)
        return True

    @cached_property
    def _controls(self) -> list[str]:
        """Cases that are right on both sides, and that an outage would not get right by luck."""
        right = (
            pair.case
            for pair in self._pairs
            if pair.steady and {*pair.before, *pair.case.verdicts} == {"correct"}
        )
        usable = (case for case in right if case.affirms and not case.unanswerable)
        ordered = sorted(
            usable,
            key=lambda case: (not case.is_free_text, case.answer in FORMS[case.form].words[1:]),
        )
        return [case.qid for case in ordered[:_CONTROLS]]

    @cached_property
    def _answers_as_it_did(self) -> bool:
        """A model that has lost its key since the run would confirm every suspect."""
        try:
            for qid in self._controls:
                self._calls += 1
                if self._ask([qid]) == ["correct"]:
                    return True
            if self._controls:
                raise Unreachable("The model no longer answers even what it got right in the run.")
        except Unreachable as error:
            self._has_answered = False
            self._cut_off(str(error))
        return not self._controls

    def _cut_off(self, why: str) -> None:
        self.is_cut_off, self._obstacle = True, why
