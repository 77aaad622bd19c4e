"""What every generated suite is like, on the starter facts."""

import json
import re
from collections import Counter, defaultdict

import pytest

from factmorph.api.generating import generate
from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.facts.base import write_fact_base
from factmorph.records.cases import REASONING_KINDS
from factmorph.records.facts import Entity
from factmorph.records.forms import FORMS
from tests.support import factmorph
from tests.support.worlds import all_cases, fact_base, records


@pytest.fixture(scope="module")
def suite():
    return generate(3000, seed=1)


def families(cases):
    found = defaultdict(list)
    for case in cases:
        found[case.family].append(case)
    return found


def test_every_kind_form_variant_and_way_of_refuting_appears(suite):
    cases = suite.cases
    assert {case.reasoning for case in cases} == set(REASONING_KINDS)
    assert {case.form for case in cases} == set(FORMS)
    assert len({case.category for case in cases}) == 9
    assert {case.variant for case in cases} >= {
        *("base", "false_object", "false_subject", "false_year", "swapped", "true_object"),
        *("negated", "reversed", "reworded", "alias", "distractor", "reordered", "exclusion"),
    }
    negations = (case.proof for case in cases if case.reasoning == "negation")
    ways = {step.rule for proof in negations for step in proof.steps() if not step.holds}
    assert ways >= {"one_value", "disjoint", "sibling", "order", "time", "complete"}


def test_every_temporal_operator_appears():
    cases = generate(2500, reasoning="temporal").cases
    operators = {case.claim.relation for case in cases if case.claim.formula}
    assert operators == {"finally", "globally", "next", "until", "not", "and", "or"}


def test_each_wording_of_a_family_comes_once_with_each_answer(suite):
    for cases in families(suite.cases).values():
        closed = [case for case in cases if case.form in ("yes_no", "true_false")]
        assert len(cases) <= 6
        for first, second in zip(closed[::2], closed[1::2], strict=True):
            assert {first.answer, second.answer} in ({"Yes", "No"}, {"True", "False"})
            assert first.variant in (second.variant, "base")


def test_only_statements_are_negated(suite):
    asked = (case.question for case in suite.cases if case.form == "yes_no")
    assert not [
        text for text in asked if re.search(r" (not(?! necessarily the)|never|neither) ", text)
    ]


def test_kinds_and_positions_are_balanced(suite):
    kinds = suite.families_by("reasoning").values()
    assert max(kinds) <= 1.15 * min(kinds)
    letters = Counter(case.answer for case in suite.cases if len(case.options) == 4)
    assert max(letters.values()) - min(letters.values()) <= 2
    relations = Counter(case.claim.relation for case in suite.cases)
    assert relations.most_common(1)[0][1] < 0.1 * len(suite.cases)


def test_questions_are_unique_and_tidy(suite):
    questions = [case.question for case in suite.cases]
    assert len(set(questions)) == len(questions)
    assert not [
        text for text in questions if re.search(r"[_{}]|\.\.|,[,?.]|  |\bthe [Tt]he\b", text)
    ]


def test_the_same_seed_gives_the_same_bytes_in_another_process(tmp_path):
    for name, hash_seed in (("a", "1"), ("b", "2")):
        factmorph(
            "generate",
            "--seed",
            7,
            "-o",
            tmp_path / f"{name}.jsonl",
            env={"PYTHONHASHSEED": hash_seed},
        )
    for suffix in (".jsonl", ".jsonl.meta.json"):
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()
    assert json.loads((tmp_path / "a.jsonl.meta.json").read_text())["seed"] == 7


def test_another_seed_gives_mostly_other_cases_but_a_fact_keeps_its_family(suite):
    first, second = (generate(400, seed=seed).cases for seed in (7, -7))
    assert len({case.qid for case in first} & {case.qid for case in second}) < 40
    known = {case.claim: case.family for case in suite.cases if case.variant == "base"}
    again = [case for case in first + second if case.variant == "base" and case.claim in known]
    same_role = [case for case in again if case.claim.holds]
    assert same_role
    assert all(known[case.claim] == case.family for case in same_role)


def test_avoid_gives_only_what_was_not_asked(tmp_path):
    old = generate(400, category="health", output=tmp_path / "old.jsonl").cases
    new = generate(400, category="health", avoid=tmp_path / "old.jsonl").cases
    assert len(new) > 300
    for field in ("family", "claim", "question"):
        assert not {getattr(c, field) for c in old} & {getattr(c, field) for c in new}


@pytest.mark.parametrize("form", FORMS)
def test_a_suite_can_be_of_one_form(form):
    cases = generate(120, form=form).cases
    assert len(cases) == 120
    assert {case.form for case in cases} == {form}


@pytest.mark.parametrize("n", [2, 3, 7])
def test_a_tiny_suite_keeps_to_its_size(n):
    assert n - 1 <= len(generate(n).cases) <= n


FATHERS = "Ann | father | Bram\nCleo | father | Dirk\nEve | father | Finn\nBram | father | Gus"


def test_running_dry_is_reported(tmp_path):
    suite = generate(400, facts=fact_base(tmp_path, FATHERS), reasoning="direct,temporal")
    assert "ran out at" in suite.notes[0]
    assert suite.notes[1:] == [
        "These facts give no temporal case.",
        "Ran dry after this many families: direct/people/father (4).",
    ]


def test_an_excluded_fact_supports_nothing_and_is_not_denied(tmp_path):
    (tmp_path / "wrong.csv").write_text("subject,relation,object\nGus,child,Bram\nAnn,father,Zed\n")
    suite = generate(400, facts=fact_base(tmp_path, FATHERS), exclude=tmp_path / "wrong.csv")
    assert not [case for case in suite.cases if "Gus" in case.question]
    assert suite.notes[-1].endswith("Ann / father / Zed")


def test_labels_never_become_prolog_source(tmp_path):
    names = ["a'). :- halt. %", 'Zoë "Z" \\ 😀', "{object}", "X = _", "end_of_file", "/* x"]
    facts = "\n".join(f"{child} | father | Sir {n}th" for n, child in enumerate(names))
    cases = all_cases(tmp_path, facts, form="open")
    assert {case.question for case in cases} == {f"Who was the father of {name}?" for name in names}


def test_popularity_and_recency_choose_subjects(tmp_path):
    facts = records(
        "\n".join(f"Kid{n} | father | Dad{n}\nKid{n} | born | {2000 + n}-06" for n in range(8))
    )
    entities = [Entity(f"Kid{n}", f"Kid{n}", sitelinks=10 * n) for n in range(8)]
    write_fact_base(tmp_path / "facts.db", facts + entities)

    def kids(**options):
        cases = generate(
            400, facts=tmp_path / "facts.db", reasoning="direct", form="open", **options
        ).cases
        return {(case.subject[-1], case.popularity, case.year) for case in cases}

    assert kids(popularity="tail") == {(str(n), "tail", 2000 + n) for n in range(4)}
    assert kids(since="2005-07") == {("6", "head", 2006), ("7", "head", 2007)}


def test_without_sitelinks_the_subjects_with_more_facts_are_the_better_known(tmp_path):
    rows = [f"Kid{n} | born | {2000 + n}" for n in range(8)]
    rows += [f"Kid{n} | P166 | Q{n}{prize}" for n in (1, 5) for prize in range(3)]
    write_fact_base(tmp_path / "facts.db", records("\n".join(rows)))

    def kids(popularity):
        options = {"reasoning": "direct", "form": "open", "popularity": popularity}
        return {c.subject[-1] for c in generate(50, facts=tmp_path / "facts.db", **options).cases}

    assert (kids("head"), kids("tail")) == ({*"15"}, {*"023467"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 1}, "2 or more"),
        ({"reasoning": "transitiv"}, "Choose from direct, transitive"),
        ({"category": "sport"}, "no 'sport'"),
        ({"since": "soon"}, "takes a date"),
        ({"popularity": "rare"}, "head or tail"),
        ({"facts": "missing.db"}, "does not exist"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InvalidInput, match=message):
        generate(**options)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("Q1 | P9999 | Q2", "none of their relations .'P9999'"),
        ("Ann | father | Bo\nAnn | father | Cy", "left out .contradicted: 2"),
        ("Ann | sibling | Bo", 'nothing proves a "No"'),
    ],
)
def test_facts_that_give_no_case_say_why(tmp_path, facts, message):
    with pytest.raises(Unsatisfiable, match=message):
        generate(facts=fact_base(tmp_path, facts), output=tmp_path / "suite.jsonl")
    assert not (tmp_path / "suite.jsonl").exists()


def test_without_prolog_the_message_has_the_install_command(tmp_path):
    nowhere = {"LIBSWIPL_PATH": str(tmp_path / "none.so"), "SWI_HOME_DIR": str(tmp_path)}
    result = factmorph("generate", "-o", tmp_path / "suite.jsonl", env=nowhere)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert "apt-get install swi-prolog-nox" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_recent_death_does_not_make_an_old_year_recent(tmp_path):
    facts = "Ann | born | 1930\nAnn | died | 2020\nBo | born | 1900\nBo | died | 1970"
    cases = all_cases(tmp_path, facts, since="2015")
    assert {(c.subject, c.claim.relation) for c in cases if c.claim.holds} == {("Ann", "P570")}
