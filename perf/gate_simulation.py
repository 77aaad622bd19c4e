"""How often the gate fails an unchanged model, and how often it catches a drop or one broken fact.

python -m perf.gate_simulation [--trials 2000] [--noise heavy] [--only breaks]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, mean, median

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from factmorph.gating.confirming import Confirming
from factmorph.gating.gate import CALLS_TO_CONFIRM
from factmorph.gating.recording import observe
from factmorph.gating.regression import changes, sensitivity
from factmorph.records.cases import REASONING_KINDS
from factmorph.records.forms import FORMS
from factmorph.records.gates import Breaks, BrokenFact
from factmorph.records.verdicts import Label
from factmorph.runs.pairs import JudgedCase, Pair, family_gains
from factmorph.settings.jobs import ALPHA
from factmorph.stats.flips import p_values

FAMILY_SIZE = 6
CATEGORIES = 9
ACCURACY = 0.7
DROP = 0.1
NOISE = {"none": 0.0, "light": 0.08, "heavy": 0.42, "extreme": 0.55}
"""The share of the variance behind a verdict that is drawn anew in each run.

`heavy` is the level at which one test of accuracy alone catches a 10-point drop four times in five.
"""

RELIABLE = 0.95
"""A fact is reliable if one of its wordings is right at least this often."""
SUITES = {"families": (67, FAMILY_SIZE), "table": (130, 1)}
"""How many facts each kind of suite has, and how many wordings of each."""

Verdicts = NDArray[np.str_]


@dataclass
class SimulatedModel:
    """A case is right if its difficulty plus noise is low. A family shares half of each."""

    random: np.random.Generator
    noise: float
    families: int = 67
    wordings: int = FAMILY_SIZE

    def __post_init__(self) -> None:
        self._difficulty, self._shyness = self._clustered(), self._clustered()

    def run(self, accuracy: float = ACCURACY) -> Verdicts:
        right = self._with_noise(self._difficulty) < NormalDist().inv_cdf(accuracy)
        declines = self._with_noise(self._shyness) > 0.5
        return np.where(right, "correct", np.where(declines, "abstained", "hallucinated"))

    def chances(self) -> NDArray[np.float64]:
        """Each case's chance of a right reply."""
        margin = NormalDist().inv_cdf(ACCURACY) - self._difficulty * (1 - self.noise) ** 0.5
        return np.asarray(ndtr(margin / max(self.noise**0.5, 1e-9)))

    def run_losing_families(self, share: float) -> Verdicts:
        verdicts = self.run()
        lost = self.random.random((self.families, 1)) < share
        return np.where(lost & (verdicts == "correct"), "hallucinated", verdicts)

    def run_losing_a_category(self) -> Verdicts:
        verdicts = self.run()
        verdicts[::CATEGORIES] = "hallucinated"
        return verdicts

    def _with_noise(self, fixed: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(fixed * (1 - self.noise) ** 0.5 + self._clustered() * self.noise**0.5)

    def _clustered(self) -> NDArray[np.float64]:
        shared = self.random.normal(size=(self.families, 1))
        return (shared + self.random.normal(size=(self.families, self.wordings))) / np.sqrt(2)


def paired(before: Verdicts, after: Verdicts) -> list[Pair]:
    """The cases fall into 9 categories, 6 kinds of reasoning, 4 forms and 4 depths."""
    pairs = []
    for family, (olds, news) in enumerate(zip(before.tolist(), after.tolist(), strict=True)):
        for place, (old, new) in enumerate(zip(olds, news, strict=True)):
            slices = (
                f"category={family % CATEGORIES}",
                f"reasoning={REASONING_KINDS[family // CATEGORIES % 6]}",
                f"form={list(FORMS)[place % 4]}",
                f"depth={family % 4}",
            )
            verdicts: tuple[Label] = (new,)
            case = JudgedCase(f"{family}.{place}", "", str(family), slices, "", "", "", verdicts)
            pairs.append(Pair(case, (old,), verdicts, steady=1))
    return pairs


class Caller:
    """Asks a simulated model again. The wordings of a fact share their noise, as in a run."""

    def __init__(self, model: SimulatedModel, broken: int | None = None) -> None:
        self._model, self._broken = model, broken

    def run(self) -> Verdicts:
        verdicts = self._model.run()
        if self._broken is not None:
            verdicts[self._broken] = "hallucinated"
        return verdicts

    def __call__(self, qids: Sequence[str]) -> list[Label]:
        runs: list[Verdicts] = []
        turns: dict[str, int] = defaultdict(int)
        verdicts = []
        for qid in qids:
            if turns[qid] == len(runs):
                runs.append(self.run())
            family, place = map(int, qid.split("."))
            verdicts.append(runs[turns[qid]][family, place].item())
            turns[qid] += 1
        return verdicts


def confirmed(pairs: list[Pair], caller: Caller, steady: dict[str, int] | None) -> Breaks:
    """`steady` is what a recorded baseline knows. Without it, the baseline is a single run."""
    known = [pair._replace(steady=steady[pair.case.qid]) for pair in pairs] if steady else pairs
    confirming = Confirming(known, caller, alpha=ALPHA, allowed=0, most_calls=CALLS_TO_CONFIRM)
    return confirming.breaks(was_reachable=True)


def gate_fails(pairs: list[Pair]) -> bool:
    return any(change.regressed for change in changes(pairs, alpha=ALPHA))


def lone_test_fails(pairs: list[Pair]) -> bool:
    """The yardstick: overall accuracy alone, with the whole of alpha."""
    losses = {family: -gain for family, gain in family_gains(pairs, "correct").items()}
    return p_values([losses])[0] <= ALPHA


def rates_trial(model: SimulatedModel) -> dict[str, float]:
    """What the tests of the rates catch, with no fact asked again."""
    baseline, again = model.run(), model.run()
    unchanged = paired(baseline, again)
    accuracy = float(np.mean(baseline == "correct"))
    printed = sensitivity(unchanged, alpha=ALPHA, wanted=None).smallest_drop or accuracy
    spread = paired(baseline, model.run(ACCURACY - DROP))
    in_families = paired(baseline, model.run_losing_families(DROP / accuracy))
    in_a_category = paired(baseline, model.run_losing_a_category())
    return {
        "verdicts that differ between unchanged runs": float(np.mean(baseline != again)),
        "printed smallest drop (median)": printed,
        "caught: printed drop, in whole families": gate_fails(
            paired(baseline, model.run_losing_families(printed / accuracy))
        ),
        "caught: printed drop, spread out": gate_fails(
            paired(baseline, model.run(ACCURACY - printed))
        ),
        "caught: 10 points, spread out": gate_fails(spread),
        "  spread out, by one test alone": lone_test_fails(spread),
        "caught: 10 points, in whole families": gate_fails(in_families),
        "  whole families, by one test alone": lone_test_fails(in_families),
        "caught: one category of nine lost": gate_fails(in_a_category),
        "  one category, by one test alone": lone_test_fails(in_a_category),
    }


def breaks_trial(model: SimulatedModel) -> dict[str, float]:
    """The whole gate on an unchanged model, and on one that has lost one reliable fact."""
    baseline, sound = model.run(), Caller(model)
    steady = observe([pair.case for pair in paired(baseline, baseline)], sound)
    reliable = np.flatnonzero(model.chances().max(axis=1) >= RELIABLE)
    lost = model.random.choice(reliable)
    damaged = Caller(model, lost)
    unchanged, one_lost = paired(baseline, sound.run()), paired(baseline, damaged.run())
    rates_fail = gate_fails(unchanged)
    figures: dict[str, float] = {"observations in a baseline (mean count)": max(steady.values())}
    for name, known in (("recorded", steady), ("single run", None)):
        quiet, found = confirmed(unchanged, sound, known), confirmed(one_lost, damaged, known)
        figures |= {
            f"{name}: false alarms, in all": rates_fail or quiet.failed,
            f"{name}: sound model, cannot tell": quiet.in_doubt,
            f"{name}: sound model, more calls": quiet.calls / len(unchanged),
            f"{name}: one fact caught and named": _names(found.confirmed, lost),
            f"{name}: one fact named, cannot tell": found.in_doubt
            and _names(found.unconfirmed, lost),
        }
    return figures


def _names(facts: Sequence[BrokenFact], family: int) -> bool:
    return any(fact.case.qid.startswith(f"{family}.") for fact in facts)


def simulate(
    trial: Callable[[SimulatedModel], dict[str, float]], noise: str, suite: str, trials: int
) -> dict[str, float]:
    random = np.random.default_rng(0)
    figures = defaultdict(list)
    for _ in range(trials):
        for name, value in trial(SimulatedModel(random, NOISE[noise], *SUITES[suite])).items():
            figures[name].append(value)
    return {name: (median if "median" in name else mean)(each) for name, each in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--noise", choices=NOISE, action="append")
    parser.add_argument("--only", choices=["rates", "breaks"])
    options = parser.parse_args()
    parts = [("breaks", breaks_trial, suite) for suite in SUITES]
    for part, trial, suite in [*parts, ("rates", rates_trial, "families")]:
        for noise in (options.noise or NOISE) if options.only in (None, part) else ():
            print(f"{part}; suite: {suite}; noise: {noise}; {options.trials} trials")
            for figure, value in simulate(trial, noise, suite, options.trials).items():
                shown = f"{value:6.1f}" if "count" in figure else f"{value:6.1%}"
                print(f"  {figure:<46}{shown}", flush=True)


if __name__ == "__main__":
    main()
