"""Users' own facts, which are true but seldom tidy or whole."""

import pytest

from factmorph.api.generating import generate
from factmorph.errors import InvalidInput
from tests.support.worlds import all_cases, fact_base, verdicts, world_of


def relations(folder, text):
    (folder / "own.toml").write_text(text)
    return folder / "own.toml"


def accepted(cases):
    return {c.question: {c.answer, *c.accepted} for c in cases if c.form == "open"}


def test_the_inverse_of_a_transitive_relation_reaches_as_far(tmp_path):
    own = relations(
        tmp_path,
        """
        [relations.needs]
        transitive = true
        inverse = "needed by"
        wordings = ["{subject} [needs|does need] {object}"]
        [relations.needed_by]
        complete = true
        wordings = ["{subject} [is] needed by {object}"]
        ask_any = ["What needs {subject}?"]
        """,
    )
    facts = "Borealis | needed by | Atlas\nCinder | needed by | Borealis"
    assert verdicts(facts, ("Cinder", "needed_by", "Atlas"), relations=own) == [True]
    found = accepted(all_cases(tmp_path, facts, relations=own))
    assert found["What needs Cinder?"] == {"Atlas", "Borealis"}


@pytest.mark.parametrize(
    "spellings", [("Priya Nair", "priya  nair"), ("José", "Jose"), ("5", "5.00")]
)
def test_two_spellings_of_one_value_are_no_rivals(spellings):
    world = world_of("Ann | father | {}\nBo | father | {}".format(*spellings))
    assert [found.problem[:17] for found in world.contradictions] == ["several spellings"]
    assert not world.facts["P22"]


def test_no_open_question_would_reject_scotland(tmp_path):
    facts = "Edinburgh | country | United Kingdom\nLyon | country | France"
    assert list(accepted(all_cases(tmp_path, facts)).values()) == [{"France"}]


def test_an_open_question_without_a_level_accepts_what_holds_the_answer(tmp_path):
    own = relations(
        tmp_path,
        """
        [relations.hosted_in]
        one_value = true
        within = "located in"
        wordings = ["{subject} [is] hosted in {object}"]
        ask = ["Where is {subject} hosted?"]
        """,
    )
    cases = all_cases(
        tmp_path, "Atlas | hosted in | Lyon\nLyon | located in | France", relations=own
    )
    assert accepted(cases) == {"Where is Atlas hosted?": {"Lyon", "France"}}


def test_a_place_may_fill_the_one_that_holds_it():
    facts = "Manhattan | located in | New York County"
    assert verdicts(facts, ("New York County", "P131", "Manhattan")) == [None]


def test_a_fact_about_itself_keeps_a_set_from_being_complete():
    world = world_of("Ann | influenced by | Ann\nAnn | influenced by | Bo\nAnn | complete | P737")
    assert not world.is_complete("Ann", "P737")


def test_a_class_can_be_excluded(tmp_path):
    (tmp_path / "wrong.csv").write_text(
        "subject,relation,object\nJapan,instance of,sovereign state"
    )
    suite = generate(1500, category="geography", exclude=tmp_path / "wrong.csv")
    steps = {step.fact for case in suite.cases for step in case.proof.steps()}
    assert ("japan", "P31", "sovereign state") not in steps
    assert not [note for note in suite.notes if "--exclude" in note]


def test_the_fact_base_is_never_the_output(tmp_path):
    base = fact_base(tmp_path, "Ann | father | Bo")
    before = base.read_bytes()
    with pytest.raises(InvalidInput, match="would destroy an input"):
        generate(facts=base, output=base)
    assert base.read_bytes() == before
