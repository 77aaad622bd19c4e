"""How often diagnosis names a planted cause, and how many more failures a hunt finds.

python -m perf.diagnosis [--facts DB] [--seeds 3] [-n 400] [--hunt 400]
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from factmorph.api.generating import generate
from factmorph.api.running import run
from factmorph.records.cases import Case
from factmorph.runs.examiner import is_failure
from factmorph.settings.asking import Limits
from factmorph.settings.jobs import Hunting
from perf.planted import MANNERS, Fault, PlantedModel, always, cannot_chain, chance, lacking

_ONE_AT_A_TIME = Limits(concurrency=1)


class Plant(NamedTuple):
    cause: str
    fault: Fault | None
    model: Callable[[str], str]


def plants(cases: list[Case], seed: int, slips: float = 0.0) -> Iterator[tuple[str, Plant]]:
    lacks = lacking(lambda fact: chance(seed, fact) < 0.15)
    for name, cause, fault in (
        ("lacks 15% of the facts", "missing_fact", lacks),
        ("cannot chain", "faulty_inference", cannot_chain),
    ):
        for manner in MANNERS:
            yield (
                f"{name}; {manner}",
                Plant(cause, fault, PlantedModel(cases, fault, manner, slips)),
            )
    for answer in ("Yes", "No"):
        yield f"always says {answer}", Plant("bias", None, always(answer))


def diagnosis_counts(cases: list[Case], plant: Plant, folder: Path) -> Counter[str]:
    """A failure that is only a slip has no planted cause, and is not counted."""
    stored = run(cases, model=plant.model, output=folder, diagnose=True, limits=_ONE_AT_A_TIME)
    counts = Counter(calls=len((folder / "follow-ups.jsonl").read_bytes().splitlines()))
    for case, result in stored.outcomes():
        if is_failure(result) and case.proof and (not plant.fault or plant.fault(case.proof)):
            counts["failures"] += 1
            counts["named"] += bool(result.diagnosis and result.diagnosis.cause == plant.cause)
    return counts


def weak_spots(seed: int) -> dict[str, Fault]:
    return {
        "a tenth of the relations": lacking(lambda fact: chance(seed, fact[1]) < 0.1),
        "a twentieth of the entities": lacking(
            lambda fact: any(chance(seed, end) < 0.05 for end in fact[::2] if not end[0].isdigit())
        ),
        "a twentieth of the facts": lacking(lambda fact: chance(seed, fact) < 0.05),
    }


def hunt_counts(
    suites: tuple[list[Case], list[Case]], fault: Fault, hunt: Hunting, slips: float, folder: Path
) -> Counter[str]:
    """Uniform sampling is the second suite: fresh cases, drawn as `generate` draws them."""
    first, fresh = suites
    model = PlantedModel([*first, *fresh], fault, "tosses a coin", slips)
    with model.watching_the_hunt():
        found = run(
            first, model=model, output=folder / "a", hunt=hunt, limits=_ONE_AT_A_TIME
        ).hunt()
    uniform = run(fresh, model=model, output=folder / "b", limits=_ONE_AT_A_TIME)
    assert found
    return Counter(
        hunt_calls=found.calls,
        hunt_failures=found.failures,
        uniform_calls=len(fresh),
        uniform_failures=sum(map(is_failure, uniform.results())),
    )


def suite_pair(
    n: int, more: int, seed: int, facts: Path | None, folder: Path
) -> tuple[list[Case], list[Case]]:
    first = generate(n, facts=facts, seed=seed, output=folder / "first.jsonl").cases
    return first, generate(more, facts=facts, seed=seed + 1000, avoid=folder / "first.jsonl").cases


def gain(counts: Counter[str]) -> float:
    hunted = counts["hunt_failures"] / max(counts["hunt_calls"], 1)
    return hunted / (max(counts["uniform_failures"], 1) / counts["uniform_calls"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("-n", type=int, default=400)
    parser.add_argument("--hunt", type=int, default=400)
    parser.add_argument("--slips", type=float, default=0.02)
    options = parser.parse_args()
    hunt = Hunting(calls=options.hunt, facts=options.facts)
    causes: dict[str, Counter[str]] = {}
    hunts: dict[str, list[Counter[str]]] = {}
    for seed in range(1, options.seeds + 1):
        with TemporaryDirectory() as scratch:
            suites = suite_pair(options.n, options.hunt, seed, options.facts, Path(scratch))
            for name, plant in plants(suites[0], seed, options.slips):
                counts = diagnosis_counts(suites[0], plant, Path(scratch, name))
                causes.setdefault(name, Counter()).update(counts)
            for name, fault in weak_spots(seed).items():
                counts = hunt_counts(suites, fault, hunt, options.slips, Path(scratch, name))
                hunts.setdefault(name, []).append(counts)
    print(f"{'planted model':48}{'failures':>9}{'named':>8}{'calls each':>12}")
    for name, c in causes.items():
        share, cost = c["named"] / c["failures"], c["calls"] / c["failures"]
        print(f"{name:48}{c['failures']:9,}{share:8.1%}{cost:12.1f}")
    print(f"\n{'planted weak spots':30}{'uniform':>9}{'hunt':>8}{'gain':>7}{'least':>7}")
    for name, each in hunts.items():
        c = sum(each, Counter[str]())
        uniform, hunted = (c[f"{x}_failures"] / c[f"{x}_calls"] for x in ("uniform", "hunt"))
        print(f"{name:30}{uniform:9.1%}{hunted:8.1%}{gain(c):7.1f}{min(map(gain, each)):7.1f}")


if __name__ == "__main__":
    main()
