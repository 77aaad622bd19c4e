"""A hunt's results, stored as a run of their own inside the folder of the run that led to it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from factmorph.files import write_text
from factmorph.records.hunts import Hunt, WeakSpot
from factmorph.records.runs import RunInfo, SuiteInfo
from factmorph.records.summaries import Summary
from factmorph.records.verdicts import SCORED
from factmorph.runs.examiner import is_failure
from factmorph.runs.folder import HUNT, HUNT_FOLDER, REGRESSIONS, Outcome
from factmorph.runs.hunting.search import CASES_A_FAMILY, Trait, Weakness, families_of, traits_of
from factmorph.runs.selection import json_line
from factmorph.runs.writer import discard_hunt, writing
from factmorph.suites import write_suite

_SPOTS_SHOWN = 5
_FEWEST_FAILED = 2
_NOTE = "A hunt chose these cases near known failures, so their rates do not describe the model."


def store_hunt(
    run: Path,
    info: RunInfo,
    summary: Summary,
    budget: int,
    outcomes: Sequence[Outcome],
    weakness: Weakness,
) -> None:
    families = list(families_of(outcomes))
    failed = [family for family in families if any(is_failure(result) for _, result in family)]
    discard_hunt(run)
    if outcomes:
        _store_as_run(run / HUNT_FOLDER, info, outcomes, len(families))
    if failed:
        write_suite(run / HUNT_FOLDER / REGRESSIONS, (c for family in failed for c, _ in family))
    scored = sum(summary.verdicts[label] for label in SCORED)
    hunt = Hunt(
        budget=budget,
        ran_dry=budget - len(outcomes) >= CASES_A_FAMILY,
        calls=len(outcomes),
        failures=sum(is_failure(result) for _, result in outcomes),
        failed_families=len(failed),
        suite_calls=summary.keyed_cases * summary.repeats,
        suite_failures=scored - summary.verdicts["correct"],
        weak_spots=tuple(islice(_weak_spots(families, failed, weakness), _SPOTS_SHOWN)),
    )
    write_text(run / HUNT, hunt.model_dump_json(indent=2) + "\n")


def _store_as_run(path: Path, info: RunInfo, outcomes: Sequence[Outcome], families: int) -> None:
    lines = [json_line(case) for case, _ in outcomes]
    digest = hashlib.sha256(b"".join(lines)).hexdigest()
    suite = SuiteInfo(source=None, digest=digest, cases=len(lines), families=families)
    settings = info.settings.model_copy(update={"repeats": 1})
    info = info.model_copy(update={"suite": suite, "settings": settings})
    with writing(path) as folder:
        folder.start(info, lines)
        summary = folder.store_results(info, outcomes)
        folder.finish(info, summary.model_copy(update={"notes": (_NOTE,)}))


def _weak_spots(
    families: list[list[Outcome]], failed: list[list[Outcome]], weakness: Weakness
) -> Iterator[WeakSpot]:
    """In turn, the trait that best accounts for the failed families that are left."""
    names = {id_: n[0] for family in failed for c, _ in family for id_, n in c.names.items() if n}
    seen = Counter(trait for family in families for trait in _traits(family))
    of_failed = list(map(_traits, failed))
    failures = Counter(trait for traits in of_failed for trait in traits)
    suspects = weakness.suspects()
    while True:
        left = Counter(trait for traits in of_failed for trait in traits)
        shared = (trait for trait in suspects if left[trait] >= _FEWEST_FAILED)
        worst = max(shared, key=lambda trait: left[trait] * weakness.weight(trait), default=None)
        if worst is None:
            return
        of_failed = [traits for traits in of_failed if worst not in traits]
        name = names[worst.id] if worst.kind in ("entity", "relation") else worst.id
        yield WeakSpot(kind=worst.kind, name=name, families=seen[worst], failed=failures[worst])


def _traits(family: list[Outcome]) -> frozenset[Trait]:
    return traits_of([case for case, _ in family])
