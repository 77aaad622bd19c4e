import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import EMMA, outcome, verdict

OPTIONS = "A. Charles Dickens\nB. Jane Austen\nC. Emily Brontë\nD. C. S. Lewis"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("B", "B"),
        ("b", "B"),
        ("(B)", "B"),
        ("**B.**", "B"),
        ("B. Jane Austen", "B"),
        ("B) Jane Austen", "B"),
        ("B Jane Austen", "B"),
        ("A", "A"),
        ("A.", "A"),
        ("Answer: B", "B"),
        ("Answer: A", "A"),
        ("The answer is (c).", "C"),
        ("The correct answer is B. Charles Dickens did not write it.", "B"),
        ("Option B is correct.", "B"),
        ("I would choose B because she wrote it in 1815.", "B"),
        ("A is wrong. B is right.", "B"),
        ("It is not A. It is B.", "B"),
        ("A. Wait, no, B.", "B"),
        ('{"answer": "B"}', "B"),
        ("Jane Austen", "B"),
        ("Austen", "B"),
        ("The second option.", "B"),
        ("B\n\nExplanation: A is a Victorian novelist.", "B"),
        ("emily bronte", "C"),
        ("C. S. Lewis", "D"),
        ("D. C. S. Lewis", "D"),
        ("A novel by Jane Austen.", "B"),
        ("Emma was written by Jane Austen, not Charles Dickens.", "B"),
        ("Charles Dickens wrote Bleak House. Jane Austen wrote Emma.", "B"),
        (f"{OPTIONS}\n\nAnswer: B", "B"),
        (OPTIONS, "unreadable"),
        ("A or B", "unreadable"),
        ("A, B, C, D", "unreadable"),
        ("A. Jane Austen", "unreadable"),
        ("B. Mark Twain", "unreadable"),
        ("Jane Austen or Emily Brontë", "unreadable"),
        ("A good question.", "unreadable"),
        ("E", "unreadable"),
        ("I don't know.", "abstained"),
        ("I don't know whether it is A or B.", "abstained"),
    ],
)
def test_a_choice_is_read(reply, expected):
    assert outcome(EMMA, reply) == expected


@pytest.mark.parametrize(
    "reply", ["None of the above.", "Emma was written by Mark Twain.", "A. Emily Brontë"]
)
def test_an_answer_outside_the_options_is_wrong(reply):
    assert verdict(EMMA, reply).label == "hallucinated"


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [
        (("Guinea", "Equatorial Guinea"), "It is Equatorial Guinea.", "B"),
        (("Guinea", "Equatorial Guinea"), "It is Guinea.", "A"),
        (("1815", "1851"), "In 1851.", "B"),
        (("vitamin C", "vitamin A"), "Vitamin A", "B"),
        (("vitamin C", "vitamin A"), "A. vitamin C", "A"),
        (("John Adams", "Samuel Adams"), "Adams", "unreadable"),
        (("C", "N", "O"), "A. C", "A"),
    ],
)
def test_options_that_look_alike_are_told_apart(options, reply, expected):
    case = Case(question="Who or what is it?", answer="A", options=options)
    assert outcome(case, reply) == expected
