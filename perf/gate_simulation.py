"""How often the gate fails an unchanged model, and how often it catches a planted drop.

python -m perf.gate_simulation [--trials 2000] [--noise heavy]
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from statistics import NormalDist, mean, median

import numpy as np
from numpy.typing import NDArray

from factmorph.gating.regression import changes, sensitivity
from factmorph.gating.requirements import ALPHA
from factmorph.records.cases import FORMS, REASONING_KINDS
from factmorph.records.verdicts import Label
from factmorph.runs.pairing import JudgedCase, Pair, family_gains
from factmorph.stats.flips import p_values

FAMILY_SIZE = 6
CATEGORIES = 9
ACCURACY = 0.7
DROP = 0.1
NOISE = {"none": 0.0, "light": 0.08, "heavy": 0.42, "extreme": 0.55}
"""The share of the variance behind a verdict that is drawn anew in each run.

`heavy` is the level at which one test of accuracy alone catches a 10-point drop four times in five.
"""

Verdicts = NDArray[np.str_]


@dataclass
class SimulatedModel:
    """A case is right if its difficulty plus noise is low. A family shares half of each."""

    random: np.random.Generator
    noise: float
    families: int = 67

    def __post_init__(self) -> None:
        self._difficulty, self._shyness = self._clustered(), self._clustered()

    def run(self, accuracy: float = ACCURACY) -> Verdicts:
        right = self._with_noise(self._difficulty) < NormalDist().inv_cdf(accuracy)
        declines = self._with_noise(self._shyness) > 0.5
        return np.where(right, "correct", np.where(declines, "abstained", "hallucinated"))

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
        return (shared + self.random.normal(size=(self.families, FAMILY_SIZE))) / np.sqrt(2)


def paired(before: Verdicts, after: Verdicts) -> list[Pair]:
    """The cases fall into 9 categories, 6 kinds of reasoning, 4 forms and 4 depths."""
    pairs = []
    for family, (olds, news) in enumerate(zip(before.tolist(), after.tolist(), strict=True)):
        for place, (old, new) in enumerate(zip(olds, news, strict=True)):
            slices = (
                f"category={family % CATEGORIES}",
                f"reasoning={REASONING_KINDS[family // CATEGORIES % 6]}",
                f"form={FORMS[place % 4]}",
                f"depth={family % 4}",
            )
            verdicts: tuple[Label] = (new,)
            case = JudgedCase(f"{family}.{place}", "", str(family), slices, "", "", "", verdicts)
            pairs.append(Pair(case, (old,), verdicts))
    return pairs


def gate_fails(pairs: list[Pair]) -> bool:
    return any(change.regressed for change in changes(pairs, alpha=ALPHA))


def lone_test_fails(pairs: list[Pair]) -> bool:
    """The yardstick: overall accuracy alone, with the whole of alpha."""
    losses = {family: -gain for family, gain in family_gains(pairs, "correct").items()}
    return p_values([losses])[0] <= ALPHA


def trial(model: SimulatedModel) -> dict[str, float]:
    baseline, again = model.run(), model.run()
    unchanged = paired(baseline, again)
    accuracy = float(np.mean(baseline == "correct"))
    printed = sensitivity(unchanged, alpha=ALPHA, wanted=None).smallest_drop or accuracy
    spread = paired(baseline, model.run(ACCURACY - DROP))
    in_families = paired(baseline, model.run_losing_families(DROP / accuracy))
    in_a_category = paired(baseline, model.run_losing_a_category())
    return {
        "verdicts that differ between unchanged runs": float(np.mean(baseline != again)),
        "false alarms": gate_fails(unchanged),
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


def simulate(noise: float, *, trials: int, families: int = 67, seed: int = 0) -> dict[str, float]:
    random = np.random.default_rng(seed)
    figures = defaultdict(list)
    for _ in range(trials):
        for name, value in trial(SimulatedModel(random, noise, families)).items():
            figures[name].append(value)
    return {name: (median if "median" in name else mean)(each) for name, each in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--families", type=int, default=67)
    parser.add_argument("--noise", choices=NOISE, action="append")
    options = parser.parse_args()
    for name in options.noise or NOISE:
        cases = options.families * FAMILY_SIZE
        print(f"noise: {name}; {cases} cases; {options.trials} trials")
        figures = simulate(NOISE[name], trials=options.trials, families=options.families)
        for figure, value in figures.items():
            print(f"  {figure:<46}{value:6.1%}", flush=True)


if __name__ == "__main__":
    main()
