"""The real graph, with its stale, ambiguous and loosely used statements."""

import re
from collections import Counter

import pytest

from factmorph import generate, verify
from factmorph.api.facts import import_facts
from factmorph.api.worlds import load_world
from factmorph.generators.namesakes import Namesakes
from perf.suite_quality import guessable, hidden_proved_false, known_false_proved_true, proofs
from tests.support import shared_data

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path = tmp_path_factory.mktemp("wikidata") / "facts.db"
    import_facts(
        *(shared_data(f"wikidata/{name}.tsv.gz") for name in ("facts", "entities")), output=path
    )
    return path


@pytest.fixture(scope="module")
def world(base):
    return load_world(base, None)


@pytest.fixture(scope="module")
def cases(base):
    return generate(7500, facts=base, output=base.with_name("suite.jsonl")).cases


def test_every_proof_verifies(base, cases):
    found = verify(base.with_name("suite.jsonl"), facts=base)
    assert (found.checked, found.flaws) == (len(cases), [])


def test_every_proof_of_a_hard_suite_verifies(base):
    suite = generate(1000, facts=base, difficulty="hard", output=base.with_name("hard.jsonl"))
    assert len(suite.families_by("reasoning")) == 6
    assert verify(base.with_name("hard.jsonl"), facts=base).flaws == []


def test_words_alone_do_not_predict_the_answer(cases):
    assert guessable(cases) <= 0.53


def test_no_question_holds_an_id_or_a_bare_shared_name(cases, world):
    assert not [case.question for case in cases if re.search(r"_|\b[QP]\d{2,}\b", case.question)]
    places = [e for e in world.entities.values() if "settlement" in world.profile(e.id).classes]
    uses = Counter(place.label for place in places)
    is_famous = Namesakes(world).is_famous
    shared = {place.id for place in places if uses[place.label] > 1 and not is_famous(place.id)}
    named = [(case.subject, case.question) for case in cases if case.claim.subject in shared]
    # An open question asks for its object, and does not name it.
    named += [
        (c.object, c.question) for c in cases if c.claim.object in shared and c.form != "open"
    ]
    assert named
    for name, question in named:
        assert re.search(rf"(of {re.escape(name)}|{re.escape(name)}, )", question)


def test_no_trap_of_naive_rules_is_proved(world):
    ids = {entity.label: entity.id for entity in reversed(world.entities.values())}
    traps = [
        ("Rebecca Hall", "born_within", "Roman Empire"),
        ("London Business School", "P131", "Kingdom of England"),
        ("Harburg", "P131", "West Germany"),
        ("Forest Lawn Memorial Park", "P30", "Asia"),
        ("PopCap Games", "P30", "Oceania"),
        ("Kerala", "P361", "Australia Group"),
        ("2014 Eneco Tour", "P30", "Europe"),
        ("wealth", "P279", "property"),
    ]
    assert not [
        step for step in proofs(world, [(ids[s], r, ids[o]) for s, r, o in traps]) if step.holds
    ]
    true_but_unrecorded = [
        ("Ben Gazzara", "P19", "New York City"),
        ("Ben Gazzara", "P19", "Manhattan"),
    ]
    claims = [(ids[s], r, ids[o]) for s, r, o in true_but_unrecorded]
    assert all(step.holds for step in proofs(world, claims))


def test_the_false_sources_that_a_hostile_reader_found_are_left_out(world):
    found = [
        ("Sri Lanka", "P36", "Colombo"),
        ("Guinea", "P36", "Vilanova y la Geltru"),
        ("Canon Inc.", "P159", "Krefeld"),
        ("Vietnam War", "P580", "1959"),
        ("Michael Corleone", "P569", "1920-10-15"),
        ("Liverpool", "P131", "Lancashire"),
        ("Parma", "P17", "France"),
    ]

    def stated(facts):
        restated = (each for fact in facts for each in world.catalogue.restatements(*fact))
        return {(world.label(s), r, world.label(o)) for s, r, o in restated}

    recorded = (f[:3] for r in world.facts for f in world.recorded.get(r, ()))
    assert stated(recorded) >= {*found}
    assert stated(fact for facts in world.facts.values() for fact in facts).isdisjoint(found)


def test_nothing_known_to_be_false_is_proved(world):
    assert known_false_proved_true(world, shared_data("wikidata/known_false.tsv.gz")) == []


def test_a_hidden_fact_is_refuted_only_where_the_source_gives_two_values_for_one(base):
    world, hidden, refuted = hidden_proved_false(base, seed=0)
    assert hidden > 40_000
    for step in refuted:
        subject, relation, _ = step.fact
        assert world.catalogue.relations[relation].one_value
        assert world.values(subject, relation)
