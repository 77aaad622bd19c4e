"""How sound, how guessable and how many the cases from a Wikidata graph are.

python -m perf.suite_quality DB guess [--seed 0] [--difficulty hard]
python -m perf.suite_quality DB count [--families 60000] [--difficulty hard]
python -m perf.suite_quality DB sound --known-false FILE
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from factmorph.api.generating import generate
from factmorph.api.worlds import load_world
from factmorph.facts.base import fact_base_in_memory, open_fact_base
from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.sources.files import read_files
from factmorph.facts.world import World, build_world
from factmorph.facts.world.classes import PAST
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.records.cases import REASONING_KINDS, Case, Triple
from factmorph.records.facts import Fact
from factmorph.rules.derivations import Step
from factmorph.rules.engine import Engine
from factmorph.rules.process import start_prolog
from factmorph.text.dates import year_of


def guessable(cases: list[Case]) -> float:
    """A bag-of-words classifier's accuracy on yes/no answers, cross-validated by family."""
    asked = [case for case in cases if case.form == "yes_no"]
    scores = cross_val_score(
        make_pipeline(CountVectorizer(), LogisticRegression(max_iter=1000)),
        [case.question for case in asked],
        [case.answer for case in asked],
        groups=[case.family for case in asked],
        cv=GroupKFold(5),
    )
    return float(scores.mean())


def families_by_relation(world: World, most: int) -> Counter[str]:
    """Comparisons of dates are left out. A relation and its inverse count as one."""
    relations = world.catalogue.relations
    kinds = tuple(kind for kind in REASONING_KINDS if kind != "temporal")
    dated = {
        id_ for id_, r in relations.items() if r.shared and relations[r.shared].value == "year"
    }
    relation_of = {}
    with start_prolog() as prolog:
        sampler = Sampler(prolog, world, None, SuiteSpec(reasoning=kinds))
        claims = ((case.family, case.claim) for case, *_ in sampler.families(10**9))
        undated = ((family, c.relation) for family, c in claims if c and c.relation not in dated)
        for family, id_ in islice(undated, most):
            relation_of[family] = relations[min(id_, relations[id_].inverse or id_)].name
    return Counter(relation_of.values())


def proofs(world: World, facts: Iterable[Triple]) -> Iterator[Step]:
    """The rules' verdict on each fact that a case could ask, where they reach one."""
    with start_prolog() as prolog:
        engine = Engine(prolog, world, None, bool)
        for fact in facts:
            if _could_be_asked(fact, world) and (step := engine.prove(fact)):
                yield step


def _could_be_asked(fact: Triple, world: World) -> bool:
    subject, id_, object_ = fact
    relation = world.catalogue.relations.get(id_)
    if not relation or subject == object_ or not world.profile(subject).is_any(relation.subject):
        return False
    if relation.value == "year":
        # A case asks when a film first came out, which no later release contradicts.
        return year_of(object_) is not None and not relation.earliest
    profile = world.profile(object_)
    return profile.is_any(relation.object) and not (relation.changes and PAST in profile.markers)


def known_false_proved_true(world: World, known_false: Path) -> list[Step]:
    facts = (record[:3] for record in read_files([known_false]) if isinstance(record, Fact))
    return [step for step in proofs(world, facts) if step.holds]


def hidden_proved_false(db: Path, seed: int) -> tuple[World, int, list[Step]]:
    """Hide a tenth of the facts, and try to refute each from the rest."""
    random, kept, hidden = Random(seed), [], []
    with open_fact_base(db) as base:
        for fact in base.facts():
            (hidden if random.random() < 0.1 else kept).append(fact)
        with fact_base_in_memory([*kept, *base.entities()]) as rest:
            world = build_world(rest, load_catalogue())
    return world, len(hidden), [s for s in proofs(world, (f[:3] for f in hidden)) if not s.holds]


def _show(steps: list[Step], world: World) -> None:
    def said(fact: Triple) -> str:
        return f"{world.label(fact[0])} {fact[1]} {world.label(fact[2])}"

    for step in steps:
        sources = dict.fromkeys(said(each.fact) for each in step.steps() if each.rule == "fact")
        print(f"  {said(step.fact)}  <-  {'; '.join(sources)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("measure", choices=["guess", "count", "sound"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--families", type=int, default=60_000)
    parser.add_argument("--known-false", type=Path)
    parser.add_argument("--difficulty")
    args = parser.parse_args()
    if args.measure == "guess":
        cases = generate(
            5000, facts=args.db, seed=args.seed, form="yes_no", difficulty=args.difficulty
        ).cases
        print(f"Guessed from the words alone: {guessable(cases):.1%} of {len(cases):,}")
    elif args.measure == "count" and args.difficulty:
        suite = generate(args.families, facts=args.db, difficulty=args.difficulty)
        counts = suite.families_by("reasoning")
        print(f"{counts.total():,} families:", dict(counts.most_common()))
    elif args.measure == "count":
        counts = families_by_relation(load_world(args.db, None), args.families)
        print(f"{counts.total():,} families;", end=" ")
        print(f"{sum(count >= 100 for count in counts.values())} relations with 100 or more")
        print(", ".join(f"{name} {count:,}" for name, count in counts.most_common()))
    else:
        world = load_world(args.db, None)
        wrong = known_false_proved_true(world, args.known_false)
        print(f"Known to be false, yet proved true: {len(wrong)}")
        _show(wrong, world)
        world, hidden, wrong = hidden_proved_false(args.db, args.seed)
        print(f"Hidden, then proved false: {len(wrong)} of {hidden:,}")
        _show(wrong, world)


if __name__ == "__main__":
    main()
