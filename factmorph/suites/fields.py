"""A row that a user or Drowzee wrote, as the fields of a case."""

import re
from string import ascii_uppercase
from typing import Any

from factmorph.records.base import short_hash
from factmorph.records.cases import UNANSWERABLE_KINDS
from factmorph.suites.layouts import DROWZEE_TEMPORAL, OPTION_COLUMNS
from factmorph.tables.rows import Row

_DROWZEE_NAMES = {
    "Culture and the Arts": "culture",
    "Geography and Places": "geography",
    "Health and Fitness": "health",
    "History and Events": "history",
    "Mathematics and Logic": "math",
    "Natural and Physical Sciences": "nature",
    "People and Self": "people",
    "Society and Social Sciences": "society",
    "Technology and Applied Sciences": "technology",
    "Inference Chain": "composite",
    "Inverse Function Inference": "inverse",
    "Negation Inference": "negation",
    "Transitive Inference": "transitive",
}
_TEXTS = ("qid", "family", "variant", "category", "reasoning", "subject", "predicate", "object")

# "Can you name ..." and "Is it A or B?" open in the same way, and want another answer.
_ASKS_YES_OR_NO = re.compile(
    r"(?!.* or )(is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|may|must)"
    r" (?!you ).*\?",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"(?P<Yes>y|1|yes[,.;:!] .*)|(?P<No>n|0|no[,.;:!] \D.*)", re.I | re.S)


def case_fields(row: Row) -> dict[str, Any]:
    question = re.sub("\r\n?", "\n", row.text("question"))
    if row.header.layout is DROWZEE_TEMPORAL:
        answer = {"true": "Yes", "false": "No"}.get(row.text("res").lower(), row.text("res"))
        return {"question": question, "answer": answer, "form": "yes_no", "reasoning": "temporal"}
    fields = {"question": question, **_answer_fields(row), **_descriptive_fields(row)}
    if "entityid" in row.cells and "qid" in row.cells:
        # Drowzee's numbers start again in each file, and a few questions have several.
        fields["family"] = short_hash(question)
        fields["qid"] = f"{row.text('qid')}-{fields['family'][:8]}"
    for column in ("category", "reasoning"):
        fields[column] = _DROWZEE_NAMES.get(row.text(column), row.text(column))
    return fields


def _answer_fields(row: Row) -> dict[str, Any]:
    listed = isinstance(row.cells.get("answer"), list)
    answers = row.texts("answer") if listed else (row.text("answer"),)
    if not answers:
        raise row.problem("answer is an empty list. Fill it in, or remove the row.")
    options = _options(row)
    if options and len(answers) > 1:
        raise row.problem("a choice has one right option, but answer lists several.")
    form = re.sub(r"[-/ ]+", "_", row.text("form").lower())
    answer = answers[0]
    if options and answer:
        answer = _letter(row, answer, options)
    elif form == "yes_no" or (not form and _ASKS_YES_OR_NO.fullmatch(row.text("question"))):
        answer = _as_yes_or_no(answer)
    return {
        "answer": answer,
        "accepted": answers[1:] + row.texts("accepted"),
        "options": options,
        "rivals": row.texts("rivals"),
        "form": form,
    }


def _as_yes_or_no(answer: str) -> str:
    """Taken for an open answer, "N" or "No, it is not." would match no right reply."""
    spelt = _YES_OR_NO.fullmatch(answer)
    return spelt.lastgroup if spelt and spelt.lastgroup else answer


def _options(row: Row) -> tuple[str, ...]:
    given = row.cells.get("options")
    options = list(given) if isinstance(given, list) else row.text("options").split("|")
    if options in ([], [""]):
        options = [row.text(column) for column in OPTION_COLUMNS]
    while options and options[-1] == "":
        options.pop()
    texts = row._replace(cells={"options": options}).texts("options")
    # Closing a gap would move the letters of the options after it.
    if len(texts) < len(options):
        raise row.problem("an option is empty, though a later one is not. Fill it in.")
    if len(texts) == 1:
        raise row.problem("a choice needs two options or more. Join them with |.")
    return texts


def _letter(row: Row, answer: str, options: tuple[str, ...]) -> str:
    letters = dict(zip(ascii_uppercase, options, strict=False))
    named = [letter for letter, text in letters.items() if text.casefold() == answer.casefold()]
    if (letter := answer.strip("().").upper()) in letters:
        if named and letter not in named:
            raise row.problem(
                f"the answer {answer} is both a letter and the text of option {named[0]}. "
                f"Write ({letter}) or ({named[0]})."
            )
        return letter
    if len(named) != 1:
        raise row.problem("the answer to a choice is the letter or the text of one of its options.")
    return named[0]


def _descriptive_fields(row: Row) -> dict[str, Any]:
    """Users have columns with these names too, so a value of another shape is not ours."""
    cells = row.cells
    fields: dict[str, Any] = {column: text for column in _TEXTS if (text := row.text(column))}
    several = isinstance(cells.get("description"), list)
    fields["description"] = (
        "\n".join(row.texts("description")) if several else row.text("description")
    )
    fields |= {
        key: cells[key] for key in ("claim", "proof", "names") if type(cells.get(key)) is dict
    }
    if isinstance(evidence := cells.get("evidence"), list) and all(map(_is_triple, evidence)):
        fields["evidence"] = evidence
    if kind := _unanswerable(row):
        fields |= {"unanswerable": kind, "form": "open"}
    if cells.get("popularity") in ("head", "tail"):
        fields["popularity"] = cells["popularity"]
    if re.fullmatch(r"-?\d{1,4}(\.0)?", str(cells.get("year")).strip()):
        fields["year"] = row.integer("year")
    return fields


def _unanswerable(row: Row) -> str | None:
    said = re.sub(r"[- ]+", "_", row.text("unanswerable").lower())
    if said in ("", "no", "n", "false", "0"):
        return None
    if said not in (*UNANSWERABLE_KINDS, "yes", "y", "true", "1"):
        raise row.problem("unanswerable is nonexistent, false premise, or empty.")
    return "false_premise" if said == "false_premise" else "nonexistent"


def _is_triple(given: Any) -> bool:
    return isinstance(given, list) and [type(part) for part in given] == [str, str, str]
