import pytest

from factmorph.generators.english import with_article
from factmorph.generators.names import Names
from factmorph.generators.speaker import Speaker, say
from tests.support.worlds import world_of

FACTS = """
Q1 | P31 | Q47168
Q2 | P31 | Q47168
Q3 | P31 | Q35657
Q4 | P31 | Q35657
Q5 | P31 | Q3624078
Q6 | P31 | Q3624078
Q7 | P31 | Q11424
Q8 | P31 | Q11424
Q9 | P31 | Q5
Q10 | P31 | Q515
Q11 | P31 | Q515
Q1 | P131 | Q3
Q2 | P131 | Q4
Q7 | P577 | 1985-02-20
Q7 | P57 | Q9
Q9 | P570 | 2001
"""
LABELS = {
    **{"Q1": "Lake County", "Q2": "Lake County", "Q3": "Oregon", "Q4": "Georgia", "Q5": "Georgia"},
    **{"Q6": "Brazil", "Q7": "Brazil", "Q8": "Undated", "Q9": "Ida Marsh", "Q10": "Oregon City"},
    "Q11": "Category:Towns",
}


@pytest.fixture(scope="module")
def speaker():
    world = world_of(FACTS, [*LABELS.items(), ("Q9", "Ida Marsh", "Welsh film director")])
    return Speaker(world, Names(world))


@pytest.mark.parametrize(
    ("entity", "relation", "phrase"),
    [
        ("Q1", "P19", "Lake County, Oregon,"),
        ("Q1", "P131", None),
        ("Q4", "P131", "the state of Georgia"),
        ("Q5", "P131", "the country of Georgia"),
        ("Q6", "P131", "Brazil"),
        ("Q7", "P57", 'the 1985 film "Brazil"'),
        ("Q7", "came_out_before", 'Ida Marsh\'s film "Brazil"'),
        ("Q8", "P57", None),
        ("Q11", "P131", None),
        ("Q12", "P131", None),
    ],
)
def test_a_name_is_unambiguous_and_gives_nothing_away_or_is_dropped(
    speaker, entity, relation, phrase
):
    assert speaker.names.phrase(entity, speaker.names.hiding(relation)) == phrase


def test_a_question_never_holds_its_answer(speaker):
    assert speaker.ends(("Q10", "P131", "Q3")) is None


def test_commas_and_tense(speaker):
    fact = ("Q9", "P19", "Q1")
    born, birthplace, _ = speaker.world.catalogue.relations["P19"].wordings
    assert say(born, "question", speaker.ends(fact)) == (
        "was the film director Ida Marsh born in Lake County, Oregon"
    )
    past = speaker.is_past(birthplace, [fact])
    assert say(birthplace, "negation", speaker.ends(fact), past=past) == (
        "Lake County, Oregon, was not the birthplace of the film director Ida Marsh"
    )


@pytest.mark.parametrize(
    "name", ["Netherlands", "United Kingdom", "University of Oslo", "Faroe Islands"]
)
def test_names_that_take_an_article(name):
    assert with_article(name) == f"the {name}"


@pytest.mark.parametrize(
    "name",
    ["France", "The Hague", "Kyoto University", "Kansas City", "river blindness", "John of Gaunt"],
)
def test_names_that_take_none(name):
    assert with_article(name) == name
