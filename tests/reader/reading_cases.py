"""Cases and a shorthand for the tests of reading."""

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.replies import Reply

KYOTO = Case(question="Is Kyoto in Japan?", answer="Yes")
LYON = Case(question="True or false: Lyon is not in Spain.", answer="True")
CANBERRA = Case(
    question="What is the capital of Australia?", answer="Canberra", rivals=("Sydney", "Perth")
)
EMMA = Case(
    question="Who wrote Emma?\nA. Charles Dickens\nB. Jane Austen\nC. Emily Brontë\nD. C. S. Lewis",
    answer="B",
    options=("Charles Dickens", "Jane Austen", "Emily Brontë", "C. S. Lewis"),
)


def verdict(case, text, finish="stop"):
    return verdict_by_rules(case, Reply(text=text, finish=finish))


def outcome(case, text, finish="stop"):
    """The answer read, or the label where there is none."""
    found = verdict(case, text, finish)
    return found.read if found.label in ("correct", "hallucinated") else found.label
