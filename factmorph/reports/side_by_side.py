"""Several runs in one report: each later run is set against the first, case by case."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from factmorph.records.gates import SettingChange
from factmorph.records.rates import Difference
from factmorph.records.summaries import DIMENSIONS, Dimension
from factmorph.reports.figures import counted, difference_text, rate_text
from factmorph.reports.overview import DIMENSION_TITLES, left_out
from factmorph.reports.settings import setting_changes, setting_text
from factmorph.runs.folder import Run
from factmorph.runs.pairs import (
    JudgedCase,
    Pair,
    at_best,
    at_worst,
    flips,
    judged_cases,
    label_difference,
    pair_up,
    scored_pairs,
)

LETTERS = ascii_uppercase
"""What the runs of a report are called, in order."""

CHANGES_NOTE = (
    "Changes are in points, paired by case. Each 95% interval stands alone; factmorph gate "
    "decides whether a drop is more than noise."
)

Table = list[tuple[str, ...]]
"""A row of headings, then rows of plain text."""


class Contrast(NamedTuple):
    """A run against the first run, on the cases that both have scored."""

    letter: str
    accuracy: Difference | None
    hallucination_rate: Difference | None
    worse: tuple[str, ...]
    better: tuple[str, ...]
    """The qids whose verdict flipped."""
    settings: tuple[SettingChange, ...]
    warnings: tuple[str, ...]

    @property
    def paired(self) -> int:
        return self.accuracy.cases if self.accuracy else 0

    @property
    def differences(self) -> str:
        """How the run was set up differently."""
        return "; ".join(map(setting_text, self.settings)) or "no setting differs"


def contrasts(runs: Sequence[Run]) -> list[Contrast]:
    first, *others = runs
    before = list(judged_cases(first.outcomes())) if others else []
    lettered = zip(LETTERS[1:], others, strict=False)
    return [_contrast(letter, first, before, run) for letter, run in lettered]


def rates_table(runs: Sequence[Run]) -> Table:
    rows: Table = [("Run", "cases", "accuracy", "hallucination rate", "left out")]
    for letter, run in zip(LETTERS, runs, strict=False):
        scores = run.summary.overall
        rates = rate_text(scores.accuracy), rate_text(scores.hallucination_rate)
        rows.append((letter, f"{scores.cases:,}", *rates, f"{left_out(scores):,}"))
    return rows


def slice_names(runs: Sequence[Run]) -> dict[Dimension, list[str]]:
    """The slices that occur in any of the runs."""
    found = {
        dimension: [name for run in runs for name in run.summary.slices.get(dimension, ())]
        for dimension in DIMENSIONS
    }
    return {dimension: list(dict.fromkeys(names)) for dimension, names in found.items() if names}


def slice_tables(runs: Sequence[Run]) -> list[Table]:
    """For each dimension, the accuracy of every run in every slice."""

    def accuracy(run: Run, dimension: Dimension, name: str) -> str:
        scores = run.summary.slices.get(dimension, {}).get(name)
        return rate_text(scores.accuracy if scores else None, decimals=0)

    return [
        [
            (DIMENSION_TITLES[dimension], *LETTERS[: len(runs)]),
            *((name, *(accuracy(run, dimension, name) for run in runs)) for name in names),
        ]
        for dimension, names in slice_names(runs).items()
    ]


def changes_table(found: Sequence[Contrast]) -> Table:
    rows: Table = [("vs A", "pairs", "accuracy", "hallucination rate", "worse", "better")]
    for contrast in found:
        changes = map(difference_text, (contrast.accuracy, contrast.hallucination_rate))
        flipped = f"{len(contrast.worse):,}", f"{len(contrast.better):,}"
        rows.append((contrast.letter, f"{contrast.paired:,}", *changes, *flipped))
    return rows


def _contrast(letter: str, first: Run, before: list[JudgedCase], run: Run) -> Contrast:
    shared = pair_up(before, judged_cases(run.outcomes()))
    counted_pairs = scored_pairs(shared)
    worse, better = flips(counted_pairs)
    scored = at_worst(counted_pairs)
    return Contrast(
        letter=letter,
        accuracy=label_difference(scored, "correct"),
        hallucination_rate=label_difference(scored, "hallucinated"),
        worse=tuple(note.qid for note in worse),
        better=tuple(note.qid for note in better),
        settings=tuple(setting_changes(first.info.settings, run.info.settings)),
        warnings=(*_warnings(letter, first, run, len(shared)), *_undecided(letter, counted_pairs)),
    )


def _undecided(letter: str, pairs: Sequence[Pair]) -> list[str]:
    if not (count := sum(pair.is_open for pair in pairs)):
        return []
    best = difference_text(label_difference(at_best(pairs), "correct"))
    return [
        f"The changes of {letter} are the worst that undecided replies to {counted(count, 'case')} "
        f"allow. At best its accuracy changed by {best}. Settle them with --judge."
    ]


def _warnings(letter: str, first: Run, run: Run, shared: int) -> list[str]:
    found = []
    if shared < max(first.summary.keyed_cases, run.summary.keyed_cases):
        found.append(
            f"A and {letter} are runs of different suites, so their rates are not comparable. "
            f"They share {counted(shared, 'case')}, and the changes cover only what they share."
        )
    if first.summary.estimates or run.summary.estimates:
        found.append(f"The rates and changes of A and {letter} leave out their keyless cases.")
    before, after = first.summary.support, run.summary.support
    if before and after and before.checker != after.checker:
        found.append(
            f'The claims of A were checked by "{before.checker}", and those of {letter} by '
            f'"{after.checker}", so their unsupported rates are not comparable. Check both the '
            "same way with `factmorph judge`."
        )
    if first.info.reader != run.info.reader:
        found.append(
            f"A was read by {first.info.reader}, and {letter} by {run.info.reader}, so a change "
            "could be the reader's. Read both the same way with `factmorph judge`."
        )
    return found
