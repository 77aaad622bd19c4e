"""Each kind of reasoning asks what it names, and no question stands under two."""

import re
from collections import defaultdict

import pytest

from factmorph import generate
from factmorph.errors import Unsatisfiable
from factmorph.facts.base import write_fact_base
from factmorph.oracles.diagnosis import refutation_of
from factmorph.oracles.metamorphic import checks
from factmorph.records.cases import REASONING_KINDS
from tests.generators.complete_worlds import CompleteWorld

NEGATED = re.compile(r"\b(not|never|cannot)\b")


@pytest.fixture(scope="module")
def negations():
    return generate(600, reasoning="negation").cases


@pytest.fixture(scope="module")
def exclusions(negations):
    """Each with the two statements that open its family."""
    families = defaultdict(list)
    for case in negations:
        families[case.family].append(case)
    found = [family[:3] for family in families.values() if family[2].variant == "exclusion"]
    assert len(found) > 15
    return found


def test_every_case_of_negation_holds_one(negations):
    assert all(case.is_negated and NEGATED.search(case.question) for case in negations)
    assert {case.form for case in negations} == {"true_false", "choice"}


def test_a_negated_statement_counts_as_negation_in_any_family():
    suite = generate(600, reasoning="direct,negation")
    assert {case.reasoning for case in suite.cases if case.variant == "negated"} == {"negation"}
    assert all(case.is_negated == (case.reasoning == "negation") for case in suite.cases)
    families = suite.families_by("reasoning")
    assert abs(families["direct"] - families["negation"]) <= 1
    assert not any(case.is_negated for case in generate(200, reasoning="direct").cases)


def test_negation_says_which_forms_it_needs():
    with pytest.raises(Unsatisfiable, match="only in the forms true_false and choice"):
        generate(50, reasoning="negation", form="yes_no")


def test_an_exclusion_proves_its_key_false_and_each_other_option_true(exclusions):
    for *_, case in exclusions:
        others = [refutation_of(case, x) for x in case.lettered_options if x != case.answer]
        assert not case.proof.holds
        assert len(others) >= 2
        assert all(proof.holds for proof in others)


def test_to_pick_an_option_of_an_exclusion_is_to_deny_its_claim(exclusions):
    def held(denial):
        families = ([(x, denial), (choice, choice.answer)] for x, _, choice in exclusions)
        return {(check.relation, check.holds) for family in families for check in checks(family)}

    assert held("True") == {("choice", True)}
    assert held("False") == {("choice", False)}


def test_no_question_stands_under_two_kinds_whatever_the_seed(tmp_path):
    write_fact_base(tmp_path / "facts.db", CompleteWorld(3).partly_hidden(0.2))
    kinds = defaultdict(set)
    for seed, kind in enumerate(REASONING_KINDS):
        for case in generate(1500, facts=tmp_path / "facts.db", reasoning=kind, seed=seed).cases:
            assert case.reasoning == kind
            kinds[case.question].add(kind)
    assert [question for question, found in kinds.items() if len(found) > 1] == []
