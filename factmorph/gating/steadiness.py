"""Which verdicts of a baseline can be relied on: those that come again each time it is asked."""

from collections.abc import Callable, Sequence

from factmorph.records.verdicts import MERIT, Label
from factmorph.runs.pairing import JudgedCase, steady_times

FEWEST_OBSERVATIONS = 3
_MOST_OBSERVATIONS = 8
_WORSE_IN_A_ROUND = 0.04

Ask = Callable[[Sequence[str]], Sequence[Label | None]]
"""A further verdict for each qid, or None where no answer came."""


def observe(cases: Sequence[JudgedCase], ask: Ask) -> dict[str, int]:
    """For each qid, how many times it gave its verdict, or 0 if it also gave another.

    The number of cases that turn worse in a round is about the number of calls that each later
    gate will spend on false suspects, so a noisy model is asked until that is small.
    """
    times = {case.qid: steady_times(case.verdicts) for case in cases}
    merit = {case.qid: MERIT[x] for case in cases for x in case.verdicts if x in MERIT}
    for seen in range(len(cases[0].verdicts) + 1, _MOST_OBSERVATIONS + 1):
        steady, worse = [qid for qid, count in times.items() if count], 0
        for qid, verdict in zip(steady, ask(steady), strict=True):
            if verdict is not None:
                times[qid] = times[qid] + 1 if MERIT[verdict] == merit[qid] else 0
                worse += MERIT[verdict] < merit[qid]
        if seen >= FEWEST_OBSERVATIONS and worse <= _WORSE_IN_A_ROUND * len(cases):
            break
    return times
