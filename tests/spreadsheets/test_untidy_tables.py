"""A key needs positive evidence: what does not fit is left out, with a note."""

import csv

import pytest

from factmorph import InvalidInput, generate
from tests.spreadsheets.test_wide_tables import facts_of


@pytest.fixture
def saved(tmp_path):
    def saved(*rows):
        with (tmp_path / "table.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(row.split(";") for row in rows)
        return tmp_path / "table.csv"

    return saved


@pytest.fixture
def asked(saved):
    def asked(*rows, **options):
        return {x.question: x.answer for x in generate(facts=saved(*rows), **options).cases}

    return asked


@pytest.mark.parametrize(
    ("heading", "cell", "key"),
    [
        ("Role", "Ann Lee\nBo Moss", "Ann Lee, Bo Moss"),
        ("Role", "Ann Lee (PER)\nBo Moss (TCD)", "Ann Lee (PER), Bo Moss (TCD)"),
        ("Roles", "Tam\nNico", "Tam, Nico"),
        ("Role", "Ada\nLady Grey", "Ada, Lady Grey"),
        ("Role", "Tam\nNico", None),
        ("Role", "Lady\nGrey", "Lady Grey"),
        ("Role", "Keeper of\nKeys", "Keeper of Keys"),
        ("Role", "Night\nporter", "Night porter"),
        ("Role", "(Tam)", None),
        ("Role", "Tam, Nico,", "Tam, Nico"),
        ("Role", "Who?", "Who?"),
        ("Role", "2nd?", None),
        ("Role", "Herself", None),
        ("Award", "Guild:", None),
        ("Award", "Guild: Gold", "Guild: Gold"),
        ("Class", "Open\ndetails", "Open"),
        ("Class", "B2 details", "B2"),
        ("Class", "Open (more info)", "Open"),
        ("Class", "Open, details", "Open"),
        ("Class", "Open - Learn more", "Open"),
        ("Class", "View details", None),
        ("Class", "Click here", None),
        ("Right", "Edit", "Edit"),
        ("Class", "Ask for details", "Ask for details"),
        ("Site", "Kent\n51°12′N 0°42′E / 51.2°N 0.7°E", "Kent"),
    ],
)
def test_a_cell_is_read_by_its_column(saved, heading, cell, key):
    facts = facts_of(saved(f"Film;{heading}", "Dusk;Ada", "Noon;Lady Grey", f"Dawn;{cell}"))
    assert {value for name, _, value in facts if name == "Dawn"} - {"?"} == ({key} - {None})


def test_a_list_of_names_shows_that_the_lines_beside_it_are_a_list(saved):
    path = saved("Boat;Crew;Flag", "Tern;Ann Lee\nBo Moss;Peru\nChad", "Gull;Cy Day;Mali")
    assert ("Tern", "flag", "Peru, Chad") in facts_of(path)


def test_a_name_keeps_its_wrapped_words_but_not_the_remark_below_it(saved):
    path = saved("Name;Team", "Ann Lee\n28, Leeds;Red", "Kestrel\nPro;Blue")
    assert {name for name, *_ in facts_of(path)} == {"Ann Lee", "Kestrel Pro"}


@pytest.mark.parametrize("last", ["Did not enter;" * 3 + "Cy Day", "Hull;Upcoming;Upcoming;Cy Day"])
def test_a_remark_is_no_score(saved, caplog, last):
    rows = "Year;Venue;Wins;Losses;Coach", "2001;York;3;4;Ann Lee", "2002;Bath;5;2;Bo Moss"
    answers = {value for *_, value in facts_of(saved(*rows, f"2003;{last}"))}
    assert "Cy Day" in answers
    assert answers.isdisjoint({"Did not enter", "Upcoming"})
    assert "do not fit their column (row 4)" in caplog.text


@pytest.mark.parametrize("words", ["Not included", "Custom"])
def test_words_in_place_of_a_plans_numbers_are_kept(saved, words):
    rows = "Plan;Seats;Storage;Support", "Pro;5;9 GB;Email", "Max;9;90 GB;Phone"
    assert ("Solo", "seats", words) in facts_of(saved(*rows, "Solo" + f";{words}" * 3))


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (("Driver;Qual;Points", "Ann Lee;112.1;9", "Bo Moss;110.4;6"), {"points"}),
        (("Product;Torque;Flux", "Drill;40;9", "Driver;25;6"), {"torque", "flux"}),
        (("Player;Date;Club", "Ann Lee;2001-03-04;Hull", "Bo Moss;2002-05-06;York"), {"club"}),
        (("Player;First swap;Second swap;Age", "Ann;Red;Blue;30", "Bo;Blue;Red;41"), {"age"}),
        (("Place;Shooter;Rank;Age", "1;Ann Lee;4;30", "1;Bo Moss;2;41"), {"age"}),
        (("Rank;Airport;Change 2011", "1;Oak;7%", "2;Elm;2%"), {"rank"}),
        (("Rank;Airport;Change", "1;Oak;7%", "2;Elm;-2%"), {"rank", "change"}),
        (("School;2007;City", "Oak Hill;718;York", "Elm Park;640;Hull"), {"city"}),
        (("Product;2007;2008", "Desk;718;720", "Lamp;640;650"), {"2007", "2008"}),
        (("Race name;Round;City", "Spring Cup;May 4;York", "Fall Cup;Oct 9;Hull"), {"city"}),
        (("Year;Junior Cup;Asia;Host", "2001;York;Out;Ann", "2002;Hull;In;Bo"), {"host"}),
        (("Date;Label;Sales", "4 May 2001;Elm;900", "9 May 2002;Oak;700"), {"sales"}),
        (("Date;Event;Room", "4 May 2001;Talk;Elm", "9 May 2002;Quiz;Oak"), {"event", "room"}),
        (("Ward;Incumbent;First elected", "North;Ann;1994", "South;Bo;1986"), {"incumbent"}),
        (("Player;Score;Result", "Ann Lee;104;Won", "Bo Moss;121;Drawn"), {"score"}),
        (("Deal;Owner;Outcome", "Elm;Ann;Won", "Oak;Bo;Lost"), {"owner", "outcome"}),
    ],
)
def test_a_heading_must_say_what_its_values_are(saved, rows, kept):
    assert {relation for _, relation, _ in facts_of(saved(*rows))} == kept


@pytest.mark.parametrize(
    ("heading", "zero", "is_asked"),
    [
        ("Height", "0.0 m (0 in)", False),
        ("Weight (kg)", "0", False),
        ("Weight (kg)", "0.5", True),
        ("Stock", "0", True),
        ("Trial length (days)", "0", True),
    ],
)
def test_a_zero_is_no_height(saved, heading, zero, is_asked):
    other = "2 m" if " m" in zero else "2"
    facts = facts_of(saved(f"Product;{heading}", f"Desk;{other}", f"Lamp;{zero}"))
    assert any(name == "Lamp" and value != "?" for name, _, value in facts) == is_asked


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        (
            ("Speed;Train;Power", "90 km/h (56 mph);Swift;Steam", "99 km/h (62 mph);Hare;Oil"),
            "Swift",
        ),
        (("Band;Song;Label", "The Elms;Dusk;Oak", "The Firs;Noon;Ash"), "Dusk"),
        (("Event;Class;Gold", "Sprint;Open;Ann Lee", "Sprint;Youth;Bo Moss"), "Sprint (Open)"),
        (("Player;Year;Score", "Ann (1/2);2001;104", "Ann (2/2);2003;121"), "Ann (2001)"),
        (("Weight;Price", "250 g (9 oz);$4", "500 g (18 oz);$7"), "250 g (9 oz)"),
    ],
)
def test_a_row_is_named_as_a_person_would_name_it(saved, rows, name):
    assert name in {subject for subject, *_ in facts_of(saved(*rows))}


def test_a_winner_does_not_tell_two_years_apart(saved):
    with pytest.raises(InvalidInput, match="--name-column"):
        facts_of(saved("Year;Junior Cup;Wins", "2001;York;3", "2001;Hull;4", "2002;Bath;5"))


def test_the_parts_of_a_total_count_what_it_counts(asked):
    rows = "Player;Friendlies;Cup goals;Total goals", "Ann;2;3;5", "Bo;4;2;6"
    questions = asked(*rows)
    assert questions["How many goals in friendlies does Ann have?"] == "2"
    assert questions["How many cup goals does Ann have?"] == "3"


def test_the_whole_year_is_no_month(asked):
    rows = "Month;Jan;Feb;Mar;Apr;Year", "Average high °F (°C);37 (3);39 (4);47 (8);57 (14);45 (7)"
    questions = asked(*rows, "Snowfall inches (cm);7 (17);6 (15);3 (8);1 (2);17 (42)")
    assert questions["What is the average high (°F) in Jan?"] == "37 (3)"
    assert not any("Year" in question for question in questions)


def test_a_vague_column_is_named_and_can_be_chosen(asked):
    rows = "Driver;Qual", "Ann Lee;112.1", "Bo Moss;110.4"
    with pytest.raises(InvalidInput, match=r"'Qual' \(the heading does not say what the values"):
        asked(*rows)
    assert asked(*rows, columns="Qual")["What is the qual of Ann Lee?"] == "112.1"


@pytest.mark.parametrize(
    ("rows", "question"),
    [
        (
            ("Date;Opponent;Attendance", "4 May 2001;Hull;900", "9 May 2001;York;750"),
            "What was the attendance at the match on 4 May 2001?",
        ),
        (
            ("Year;Award;Category;Result", "2001;Elm Awards;Song;Won", "2002;Oak Awards;Duo;Won"),
            "What was the category at the 2001 Elm Awards?",
        ),
        (
            ("Date;Surface;Opponent in the final", "4 May 2001;Clay;Ann", "9 May 2001;Hard;Bo"),
            "On which surface was the match on 4 May 2001 played?",
        ),
        (
            ("Date;Festival;City", "4 May 2001;Elm Fest;York", "9 May 2001;Oak Fest;Hull"),
            "What is the city of Elm Fest?",
        ),
        (
            ("Year;Open Cup", "2001;1st round", "2002;Final"),
            "What was the open cup result in 2001?",
        ),
        (
            ("Place;Player;Club", "1;Ann Lee;Hull", "T2;Bo Moss;York", "T2;Cy Day;Bath"),
            "What is the finishing position of Ann Lee?",
        ),
    ],
)
def test_a_question_says_what_the_table_is_about(asked, rows, question):
    assert question in asked(*rows)


def test_a_short_form_with_two_meanings_is_not_spelt_out(asked):
    found = asked("Plan;Price;Apps", "Basic;$4;3", "Pro;$9;12", "Max;$19;40")
    assert found["How many apps does Pro have?"] == "12"


def test_a_column_with_two_numbers_under_two_headings_is_not_asked(saved):
    facts = facts_of(saved("Player;Wins (majors);Points", "Ada;5 (2);40", "Bo;1;30"))
    assert {value for _, _, value in facts} & {"5 (2)", "5", "1", "40"} == {"40"}
