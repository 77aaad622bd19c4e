"""How sound, how guessable and how many the cases from a Wikidata graph are.

python -m perf.suite_quality DB guess [--seed 0] [--difficulty hard]
python -m perf.suite_quality DB count [--families 60000] [--difficulty hard]
python -m perf.suite_quality DB sound --known-false FILE
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from random import Random
from statistics import mean

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_val_score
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


def guessable_options(cases: list[Case]) -> dict[str, float]:
    """How often four options give their key away: by their words, their place or their size."""
    asked = [case for case in cases if len(case.options) == 4 and not case.is_negated]
    keys = ["ABCD".index(case.answer) for case in asked]
    scores = cross_val_predict(
        make_pipeline(CountVectorizer(), LogisticRegression(max_iter=1000)),
        [option for case in asked for option in case.options],
        [place == key for key in keys for place in range(4)],
        groups=[case.family for case in asked for _ in range(4)],
        cv=GroupKFold(5),
        method="decision_function",
    )
    years = [case for case in asked if all(map(str.isdecimal, case.options))]
    ranks = [sorted(c.options, key=int).index(c.lettered_options[c.answer]) for c in years]
    return {
        "words": float((scores.reshape(-1, 4).argmax(axis=1) == keys).mean()),
        "the likeliest letter": max(Counter(keys).values()) / len(keys),
        "either middle year": mean(rank in (1, 2) for rank in ranks) / 2,
    }


def never_alive_together(cases: Iterable[Case], world: World) -> tuple[int, int]:
    """Of the false ties between two people whose lives are dated: how many, and of how many."""
    relations = world.catalogue.relations
    proved = (proof for case in cases for proof in (case.proof, *case.refutations) if proof)
    false = {proof.fact for proof in proved if not proof.holds and proof.fact[1] in relations}

    def years(person: str, id_: str) -> list[int]:
        return [year_of(date) or 0 for date in world.values(person, id_)]

    apart = [
        any(
            died < born
            for a, b in ((s, o), (o, s))
            for died, born in product(years(a, "P570"), years(b, "P569"))
        )
        for s, id_, o in false
        if (relations[id_].chain or not relations[id_].sources)
        and years(s, "P569")
        and years(o, "P569")
    ]
    return sum(apart), len(apart)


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


def drawn_false_proved_true(part: World, whole: World, seed: int) -> tuple[int, list[Step]]:
    """Draw false claims from a part of the facts, and try to prove each from all of them."""
    with start_prolog() as prolog:
        families = Sampler(prolog, part, None, SuiteSpec(seed=seed)).families(20_000)
        proved = (p for cases in families for c in cases for p in (c.proof, *c.refutations) if p)
        false = sorted({proof.fact for proof in proved if not proof.holds})
    return len(false), [step for step in proofs(whole, false) if step.holds]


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
        cases = generate(20_000, facts=args.db, seed=args.seed).cases
        for cue, share in guessable_options(cases).items():
            print(f"The key among four options, guessed from {cue}: {share:.1%}")
        apart, ties = never_alive_together(cases, load_world(args.db, None))
        print(f"False ties between people who were never alive together: {apart} of {ties}")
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
        drawn, wrong = drawn_false_proved_true(world, load_world(args.db, None), args.seed)
        print(f"Drawn as false without them, yet true with them: {len(wrong)} of {drawn:,}")
        _show(wrong, world)


if __name__ == "__main__":
    main()
