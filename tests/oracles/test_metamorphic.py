import random
from collections import defaultdict

import pytest

from factmorph.generators import starter_suite
from factmorph.oracles.metamorphic import checks, consistency
from factmorph.records.cases import Case, Claim
from factmorph.suites import read_suite
from tests.reader.reading_cases import verdict

OPPOSITE = {"Yes": "No", "No": "Yes", "True": "False", "False": "True"}


@pytest.fixture(scope="module")
def families():
    grouped = defaultdict(list)
    for case in read_suite(starter_suite()):
        grouped[case.family].append(case)
    return list(grouped.values())


def measured(families, model):
    return consistency([(case, verdict(case, model(case)).read) for case in f] for f in families)


def violated(found):
    return {name for name, rate in found.violation_rates.items() if rate.count}


def test_a_model_that_is_always_right_breaks_no_relation(families):
    found = measured(families, lambda case: case.answer)
    assert (found.overall.value, found.biases, violated(found)) == (1, {}, set())
    assert {"counterpart", "negation", "form", "reversal", "order"} <= set(found.violation_rates)


def test_a_model_that_is_consistently_wrong_breaks_none_either(families):
    found = measured(families, lambda case: OPPOSITE.get(case.answer, "I don't know."))
    assert found.overall.value == 1


@pytest.mark.parametrize("word", ["Yes", "No"])
def test_a_model_that_always_says_one_word_has_that_bias(families, word):
    words = {"yes_no": word, "true_false": str(word == "Yes")}
    found = measured(families, lambda case: words.get(case.form, "I don't know."))
    assert set(found.biases) == set(words.values())
    assert found.violation_rates["counterpart"].value == 1
    assert found.violation_rates["negation"].value == 1


def test_leans_in_opposite_directions_do_not_cancel_out(families):
    found = measured(families, lambda case: "No" if case.form == "yes_no" else "True")
    assert set(found.biases) == {"No", "True"}


def test_a_statement_and_its_negation_cannot_both_be_true():
    stated = asking("True or false: Leeds is in the UK.", "True", "true_false")
    negated = asking("True or false: Leeds is not in the UK.", "False", "negated")
    found = checks([(IS_IT, "No"), (stated, "True"), (negated, "True")])
    assert [(check.relation, check.holds) for check in found] == [
        ("form", False),
        ("negation", False),
    ]


def test_a_coin_is_inconsistent_but_has_no_bias(families):
    coin = random.Random(0)
    found = measured(families, lambda case: coin.choice(["Yes", "No"]))
    assert not found.biases
    assert 0.4 < found.violation_rates["counterpart"].value < 0.6


@pytest.mark.parametrize(
    ("variant", "relation"),
    [("negated", "negation"), ("reversed", "reversal"), ("distractor", "distractor")],
)
def test_a_planted_weakness_breaks_only_its_relation(families, variant, relation):
    found = measured(
        families, lambda case: OPPOSITE[case.answer] if case.variant == variant else case.answer
    )
    assert violated(found) == {relation}
    assert found.violation_rates[relation].value == 1


def test_a_model_that_always_picks_the_first_option_breaks_the_order(families):
    found = measured(families, lambda case: "A" if case.form == "choice" else case.answer)
    assert found.violation_rates["order"].value > 0.5


def test_the_expected_answers_play_no_part(families):
    def blinded(case):
        claim = case.claim.model_copy(update={"holds": None})
        return case.model_copy(update={"answer": None, "accepted": None, "claim": claim})

    draw = random.Random(1)
    for family in families:
        reads = [draw.choice([case.answer, OPPOSITE.get(case.answer, "A")]) for case in family]
        blind = zip(map(blinded, family), reads, strict=True)
        assert list(checks(blind)) == list(checks(zip(family, reads, strict=True)))


def asking(question, answer, variant, **more):
    claim = Claim(subject="leeds", relation="P17", object="uk", holds=True)
    return Case(
        question=question,
        answer=answer,
        variant=variant,
        family="f",
        claim=claim,
        object="United Kingdom",
        **more,
    )


IS_IT = asking("Is Leeds in the United Kingdom?", "Yes", "base")
WHICH = asking("Where is Leeds?", "A", "choice", options=("the United Kingdom", "Peru"))
NAME_IT = asking("In which country is Leeds?", "United Kingdom", "open", accepted=("UK", "England"))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(WHICH, "A"), (IS_IT, "No")], [("choice", False)]),
        ([(WHICH, "B"), (IS_IT, "No")], []),
        ([(WHICH, "It is Chile."), (IS_IT, "No")], []),
        ([(NAME_IT, "The United Kingdom."), (IS_IT, "Yes")], [("open", True)]),
        ([(NAME_IT, "England"), (IS_IT, "No")], []),
        ([(NAME_IT, "Peru"), (WHICH, "A")], [("open", False)]),
        ([(NAME_IT, "I don't know."), (IS_IT, "No")], []),
    ],
)
def test_a_name_given_is_held_against_the_other_answers(answers, expected):
    family = [(case, verdict(case, text).read) for case, text in answers]
    assert [(check.relation, check.holds) for check in checks(family)] == expected


def test_a_users_own_cases_have_nothing_to_check():
    found = consistency([[(Case(question="Is it?", answer="Yes"), "Yes")]])
    assert (found.overall, found.violation_rates, found.biases) == (None, {}, {})
