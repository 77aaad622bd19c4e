import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import EMMA, outcome, verdict

OPTIONS = "A. Charles Dickens\nB. Jane Austen\nC. Emily Brontë\nD. C. S. Lewis"
REVIEW = """A) Charles Dickens: He was a Victorian. He came too late.
B) Jane Austen: She wrote six novels. The date fits.
C) Emily Brontë: She wrote one novel. It is set on the moors."""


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
        (f"{REVIEW}\n\nSo the author is B) Jane Austen.", "B"),
        (f"{REVIEW}\n\nThe most likely author is:\n\nC) Emily Brontë", "C"),
        (f"{REVIEW}\n\nBased on the dates, it was written by Austen (option B).", "B"),
        (f"{REVIEW}\n\nThus Jane Austen is the best fit.", "B"),
        (f"{REVIEW}\n\n**B**", "B"),
        (f"**C. Emily Brontë**\n\n{REVIEW}", "C"),
        (f"**A. Charles Dickens**\n\n{REVIEW}", "A"),
        (f"The answer is B.\n\n{REVIEW}", "B"),
        (REVIEW, "undecided"),
        ("A) Dickens - incorrect\nB) Austen - correct\nC) Brontë - incorrect", "B"),
        ("A) Dickens. This is not the correct answer.\nB) Austen. This is the best answer.", "B"),
        ("A. Charles Dickens\n\nB) Austen died too early.\nC) Brontë wrote one novel.", "A"),
        ("The most likely author is B) Austen. Another possibility is C) Brontë.", "B"),
        ("The answer is B, not A or C.", "B"),
        ("The answer is B, because A is a Victorian.", "B"),
        ("The answer is **Jane Austen** (B), since Emily Brontë wrote only one novel.", "B"),
        ("The answer is not A. I would go with B.", "B"),
        ("We can rule out A, C and D. That leaves B.", "B"),
        ("A and C are wrong, so B.", "B"),
        ("Jane Austen wrote Emma. Charles Dickens and Emily Brontë came later.", "B"),
        ("B. Jane Austen\n\nEmily Brontë is best known for Wuthering Heights.", "B"),
        ("B. Jane Austen\n\nThe most famous Victorian is Charles Dickens.", "B"),
        ("At first, the answer is A. On reflection, it is B.", "B"),
        ("The answer is \\( \\text{B} \\).", "B"),
        ("Jane Austen. Emily Brontë is the most gothic, though.", "B"),
        ("B. Jane Austen\n\nActually, Emily Brontë was not yet born.", "B"),
        ("A common wrong answer is C. The best answer is B.", "B"),
        ("The answer is B. If you meant Wuthering Heights, the answer would be C.", "B"),
        ("The answer is B or C.", "unreadable"),
        ("The answer is Jane Austen or Emily Brontë.", "unreadable"),
        ("Jane Austen\nEmily Brontë", "unreadable"),
        ("It was the woman who also wrote about pride.", "undecided"),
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
    "reply",
    [
        "None of the above.",
        "Emma was written by Mark Twain.",
        "A. Emily Brontë",
        "The correct answers are B and C.",
    ],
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
