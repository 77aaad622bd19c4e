"""Each kind of fault that a hostile reader found in cases from Wikidata, in an invented world."""

import pytest

from factmorph.generators.names import Names
from factmorph.generators.speaker import Speaker
from factmorph.rules.derivations import Step
from tests.support.worlds import all_cases, world_of

ATLAS = """
Q1 | P31 | Q3624078
Q2 | P31 | Q3624078
Q3 | P31 | Q3624078
Q4 | P31 | Q3624078
Q10 | P31 | Q1549591
Q11 | P31 | Q1549591
Q12 | P31 | Q1549591
Q10 | P17 | Q1
Q11 | P17 | Q2
Q12 | P17 | Q1
"""
PLACES = [
    ("Q1", "France", "country in Western Europe"),
    ("Q2", "Japan", "sovereign state in East Asia"),
    ("Q3", "Canada", "sovereign state in North America"),
    ("Q4", "United Kingdom", "country in Western Europe"),
    ("Q10", "Belmont", "city in France"),
    ("Q11", "Kuroshima", "city in Japan"),
    ("Q12", "Auvray", "city"),
]
PERSON = "Q20 | P31 | Q5\n"
SCHOOL = "Q20 | P31 | Q3918\n"
FIRM = "Q20 | P31 | Q4830453\n"


def speaker_of(facts, *entities):
    world = world_of(ATLAS + facts, [*PLACES, *entities])
    return Speaker(world, Names(world))


def is_believed(fact, facts, *entities):
    world = speaker_of(f"{facts}\n{' | '.join(fact)}", *entities).world
    return fact in world.facts[fact[1]]


def called(speaker, id_, relation):
    return speaker.names.phrase(id_, speaker.names.hiding(relation))


@pytest.mark.parametrize(
    ("fact", "facts", "agrees", "disagrees"),
    [
        (("Q20", "P569", "1921-03-04"), PERSON, "poet (1921–1990)", "poet (1922–1990)"),
        (("Q20", "P569", "1921-03-04"), PERSON, "mayor, 1960–1970", "poet (born 1955)"),
        (("Q20", "P569", "1921-03-04"), PERSON, "poet", "poet (c. 1921–1990)"),
        (("Q20", "P570", "1990"), PERSON, "mayor, 1960–1970", "poet (1921-1991)"),
        (("Q20", "P580", "1959"), "Q20 | P31 | Q198", "1959–1975 war", "1964–1975 war"),
        (("Q20", "P569", "1920"), "", "character actor", "fictional character from a novel"),
        (("Q20", "P159", "Q10"), FIRM, "French bank in Belmont", "Japanese bank in Belmont"),
        (("Q20", "P159", "Q10"), FIRM, "bank based in Belmont", "French bank"),
        (("Q20", "P159", "Q10"), SCHOOL, "English-language college", "college in Auvray"),
        (("Q20", "P17", "Q1"), "Q20 | P31 | Q515", "town in France", "town in Japan"),
        (("Q1", "P36", "Q20"), "Q20 | P31 | Q515", "capital of France", "town on a river"),
        (("Q1", "P36", "Q20"), "Q20 | P31 | Q515", "city in France", "de facto capital of France"),
        (("Q21", "P40", "Q20"), PERSON + "Q21 | P31 | Q5", "actor", "adopted son of an actor"),
    ],
)
def test_a_value_that_a_description_disagrees_with_is_left_out(fact, facts, agrees, disagrees):
    assert is_believed(fact, facts, ("Q20", "Orsel", agrees))
    assert not is_believed(fact, facts, ("Q20", "Orsel", disagrees))


def test_a_description_of_the_users_own_is_not_read():
    assert is_believed(("ann", "P569", "1650"), "", ("ann", "Ann", "poet (1660–1700)"))


def test_a_value_that_a_second_route_disagrees_with_is_left_out():
    assert not is_believed(("Q20", "P159", "Q10"), SCHOOL + "Q20 | P17 | Q2")
    assert is_believed(("Q20", "P159", "Q10"), SCHOOL + "Q20 | P17 | Q1")
    town, kind = "Q20 | P31 | Q747074", ("Q747074", "comune of Japan")
    assert is_believed(("Q20", "P17", "Q2"), town, kind)
    assert not is_believed(("Q20", "P17", "Q1"), town, kind)
    capital, town = ("Q1", "P36", "Q10"), "Q20 | P31 | Q515"
    assert is_believed(capital, town, ("Q20", "Orsel", "former capital of France"))
    assert not is_believed(capital, town, ("Q20", "Orsel", "second capital of France"))


def test_an_uncredited_director_is_left_out():
    facts = PERSON + "Q21 | P31 | Q11424"
    for director, believed in (("Ida Marsh", True), ("Tom Reed", False)):
        film = "Q21", "Tides", f"1950 film by {director}"
        assert is_believed(("Q21", "P57", "Q20"), facts, ("Q20", "Ida Marsh"), film) == believed


def test_a_third_parent_casts_doubt_on_all():
    facts = "".join(f"Q{n} | P31 | Q5\n" for n in range(20, 24)) + "Q22 | P40 | Q20\n"
    assert is_believed(("Q21", "P40", "Q20"), facts)
    assert not is_believed(("Q21", "P40", "Q20"), facts + "Q23 | P40 | Q20")


def test_a_bare_year_among_full_dates_needs_the_description():
    facts = PERSON + "".join(f"Q{n} | P31 | Q5\nQ{n} | P569 | 1931-04-05\n" for n in (21, 22))
    assert not is_believed(("Q20", "P569", "1921"), facts, ("Q20", "Orsel", "poet"))
    assert is_believed(("Q20", "P569", "1921"), facts, ("Q20", "Orsel", "poet (1921–1990)"))


def test_nobody_directs_a_film_as_a_baby():
    facts, film = PERSON + "Q21 | P31 | Q11424\nQ21 | P57 | Q20", ("Q21", "Tides", "1984 film")
    assert is_believed(("Q20", "P569", "1954"), facts, film)
    assert not is_believed(("Q20", "P569", "1984"), facts, film)


def test_a_teacher_is_the_elder():
    facts = PERSON + "Q21 | P31 | Q5\nQ20 | P569 | 1909\nQ21 | P569 | 1932"
    assert is_believed(("Q21", "P184", "Q20"), facts)
    assert not is_believed(("Q20", "P184", "Q21"), facts)


@pytest.mark.parametrize(
    ("entity", "relation", "phrase"),
    [
        (("Ida Marsh", "Welsh poet and critic"), "P569", "the Welsh poet Ida Marsh"),
        (("Ida Marsh", "Welsh poet and critic"), "born_within", "the poet Ida Marsh"),
        (("Ida Marsh", "Welsh poet and critic"), "P161", "Ida Marsh"),
        (("Ida Marsh", "mother of a poet"), "P569", None),
        (("Ida Marsh", "", (), "", 150), "P569", "Ida Marsh"),
        (("Ida Marsh", "Queen of Tonga (1900–1965)"), "P569", "Ida Marsh (Queen of Tonga)"),
    ],
)
def test_a_person_who_is_not_famous_is_introduced_or_not_asked(entity, relation, phrase):
    assert called(speaker_of(PERSON, ("Q20", *entity)), "Q20", relation) == phrase


@pytest.mark.parametrize(
    ("class_", "label", "country", "is_clear"),
    [
        ("Q484170", "Vandois", "Q1", False),
        ("Q484170", "Vandois-sur-Aube", "Q1", True),
        ("Q55488", "Kuro Station", "Q2", False),
        ("Q1248784", "Kuro International Airport", "Q2", True),
        ("Q1549591", "Hartley", "Q4", True),
        ("Q1549591", "Hartley", "Q3", False),
    ],
)
def test_nobody_is_asked_where_a_place_is_that_may_have_namesakes(class_, label, country, is_clear):
    speaker = speaker_of(f"Q20 | P31 | {class_}\nQ20 | P17 | {country}", ("Q20", label))
    assert (called(speaker, "Q20", "P131") is not None) == is_clear
    assert called(speaker, "Q20", "P19") == label


def test_no_town_is_denied_to_be_where_its_name_may_have_been_borrowed():
    speaker = speaker_of("")
    assert speaker.may_state(Step("disjoint", ("Q10", "P131", "Q2"), holds=False))
    assert not speaker.may_state(Step("disjoint", ("Q10", "P131", "Q3"), holds=False))
    assert not speaker.may_state(Step("disjoint", ("Q3", "P150", "Q10"), holds=False))


def test_a_compound_name_gives_its_region_away():
    facts = "Q20 | P31 | Q1549591\nQ21 | P31 | Q50337\nQ22 | P31 | Q50337"
    names = {"Q20": "Kitakuroda", "Q21": "Kuroda Prefecture", "Q22": "Aoyama Prefecture"}
    speaker = speaker_of(facts, *names.items())
    assert speaker.ends(("Q20", "P131", "Q21")) is None
    assert speaker.ends(("Q20", "P131", "Q22")) == ("Kitakuroda", "Aoyama Prefecture")


def test_a_regnal_number_gives_descent_away():
    kings = {"Q20": "Otto I of Orsel", "Q21": "Otto II of Orsel", "Q22": "Karl IV of Orsel"}
    speaker = speaker_of("".join(f"{id_} | P31 | Q5\n" for id_ in kings), *kings.items())
    assert speaker.ends(("Q21", "P8810", "Q20")) is None
    assert speaker.ends(("Q22", "P8810", "Q20")) is not None


def test_two_british_towns_are_not_said_to_be_in_the_same_country(tmp_path):
    facts = ATLAS + "".join(f"Q{n} | P31 | Q1549591\nQ{n} | P17 | Q4\n" for n in (20, 21))
    cases = all_cases(tmp_path, facts, [*PLACES, ("Q20", "Hartley"), ("Q21", "Penrhos")])
    alike = [c.claim for c in cases if c.claim.relation == "same_country" and c.claim.holds]
    assert [{claim.subject, claim.object} for claim in alike][:1] == [{"Q10", "Q12"}]
    assert not [claim for claim in alike if claim.subject in ("Q20", "Q21")]


@pytest.mark.parametrize("relation", ["P26", "P451", "P22", "P40", "P3373", "grandparent", "P20"])
def test_nothing_personal_is_invented_for_someone_who_may_be_alive(relation):
    facts = PERSON + "Q21 | P31 | Q5\nQ21 | P570 | 1945\nQ22 | P569 | 2020\n"
    claim = Step("time", ("Q20", relation, "Q21"), holds=False)
    assert not speaker_of(facts).may_state(claim)
    assert speaker_of(facts).may_state(claim._replace(holds=True))
    assert speaker_of(facts + "Q20 | P570 | 1999").may_state(claim)
    assert speaker_of(facts + "Q20 | P569 | 1851").may_state(claim)
    own = Step("time", ("Ann", relation, "Bob"), holds=False)
    assert speaker_of("Ann | instance of | person").may_state(own)


def test_no_year_near_the_start_of_a_war_is_called_false():
    speaker = speaker_of("Q20 | P31 | Q198\nQ20 | P580 | 1939")
    assert not speaker.may_state(Step("one_value", ("Q20", "P580", "1937"), holds=False))
    assert speaker.may_state(Step("one_value", ("Q20", "P580", "1934"), holds=False))


def test_a_common_name_needs_a_year_of_birth_where_that_tells_nothing():
    facts = "".join(f"Q{n} | P31 | Q5\nQ{n} | P569 | 1921\n" for n in (20, 21, 22))
    people = [(f"Q{n}", f"{name} Marsh", "poet") for n, name in enumerate(("Ida", "Al", "Jo"), 20)]
    speaker = speaker_of(facts, *people)
    assert called(speaker, "Q20", "P570") == "the poet Ida Marsh (born 1921)"
    assert [called(speaker, "Q20", id_) for id_ in ("P569", "P19", "P22")] == [None] * 3


def test_descent_rests_on_no_child_who_may_be_adopted():
    def descent(*recorded):
        return Step("implied", ("Q20", "ancestor", "Q21"), True, (Step("fact", recorded, True),))

    assert speaker_of("").may_state(descent("Q20", "P22", "Q21"))
    assert not speaker_of("").may_state(descent("Q21", "P40", "Q20"))


@pytest.mark.parametrize(
    ("aliases", "sitelinks", "is_asked"),
    [((), 20, False), (("Orsell",), 20, True), (("Orsell",), 250, False)],
)
def test_a_town_with_unlisted_names_or_suburbs_is_no_open_answer(
    tmp_path, aliases, sitelinks, is_asked
):
    facts = PERSON + "Q21 | P31 | Q515\nQ20 | P19 | Q21"
    entities = [
        *PLACES,
        ("Q20", "Ida Marsh", "poet"),
        ("Q21", "Orsieĺ", "", aliases, "", sitelinks),
    ]
    cases = all_cases(tmp_path, ATLAS + facts, entities, form="open")
    assert ("Orsieĺ" in [case.answer for case in cases]) == is_asked


def test_a_wording_suits_the_class_of_its_subject():
    speaker = speaker_of("Io | instance of | moon\nradio | instance of | invention")
    assert "discovering" in speaker.worded(("Io", "P61", "Ida")).ask[0]
    assert "inventing" in speaker.worded(("radio", "P61", "Ida")).ask[0]
