"""Reading suites, generated or a user's own, and writing them as JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from pydantic import ValidationError

from factmorph.errors import InvalidInput
from factmorph.files import write_lines
from factmorph.records.base import first_problem, short_hash
from factmorph.records.cases import SUITE_FORMAT, Case
from factmorph.tables import is_json, read_table
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Layout, Row

_OPTION_COLUMNS = {f"option {letter}": letter for letter in ascii_uppercase[:8]}
_QUESTIONS = Layout(
    "questions",
    required=("question", "answer"),
    optional=(
        *(f for f in Case.model_fields if f not in ("question", "answer")),
        *_OPTION_COLUMNS,
        "entityid",
    ),
    synonyms={
        "question": ("prompt", "input", "query"),
        "answer": (
            *("answers", "expected", "expected answer", "expected output", "correct answer"),
            *("gold", "gold answer", "ground truth", "reference answer", "target"),
        ),
        "qid": ("id", "question id"),
        "accepted": ("accepted answers", "aliases"),
        "options": ("choices",),
        **{column: (letter, f"choice {letter}") for column, letter in _OPTION_COLUMNS.items()},
    },
)
# Its `events` are left out: in over half of the published cases they are not those asked about.
_DROWZEE_TEMPORAL = Layout("questions", required=("question", "res", "query"))
SUITE_LAYOUTS = (_QUESTIONS, _DROWZEE_TEMPORAL)
_KEYLESS_LAYOUTS = (
    _DROWZEE_TEMPORAL,
    replace(_QUESTIONS, required=("question",), optional=("answer", *_QUESTIONS.optional)),
)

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


def read_suite(path: Path, *, encoding: str = "utf-8", keyless: bool = False) -> Iterator[Case]:
    """Stream the cases of a suite, each with a qid of its own. There is at least one.

    With `keyless`, a row may lack its answer.
    """
    rows = read_table(path, _KEYLESS_LAYOUTS if keyless else SUITE_LAYOUTS, encoding=encoding)
    with closing(FirstSeen()) as questions, closing(FirstSeen()) as answers:
        for row in rows:
            if _is_in_our_format(row):
                case = _validated(row, row.cells)
                if not (case.answer or keyless):
                    raise row.problem("answer is empty. Fill it in, or remove the row.")
            else:
                case = _validated(row, _fields(row))
                _refuse_contradiction(row, case, answers)
            if unique := _with_own_qid(case, questions):
                yield unique


def write_suite(path: Path, cases: Iterable[Case]) -> None:
    if not is_json(path):
        raise InvalidInput(f"A suite is written as JSON Lines. Name it .jsonl, not {path.name}.")
    write_lines(path, (case.model_dump_json(exclude_none=True) for case in cases))


def _is_in_our_format(row: Row) -> bool:
    version = row.cells.get("format")
    if type(version) is int and version > SUITE_FORMAT:
        raise row.problem(f"suite format {version} needs a newer factmorph. Upgrade to read it.")
    return type(version) is int and "variant" in row.cells


def _validated(row: Row, fields: dict[str, Any]) -> Case:
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        raise row.problem(first_problem(error)) from None


def _fields(row: Row) -> dict[str, Any]:
    question = re.sub("\r\n?", "\n", row.text("question"))
    if row.header.layout is _DROWZEE_TEMPORAL:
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
        options = [row.text(column) for column in _OPTION_COLUMNS]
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
    if cells.get("popularity") in ("head", "tail"):
        fields["popularity"] = cells["popularity"]
    if re.fullmatch(r"-?\d{1,4}(\.0)?", str(cells.get("year")).strip()):
        fields["year"] = row.integer("year")
    return fields


def _is_triple(given: Any) -> bool:
    return isinstance(given, list) and [type(part) for part in given] == [str, str, str]


def _refuse_contradiction(row: Row, case: Case, answers: FirstSeen) -> None:
    if case.answer and case.form in ("yes_no", "true_false"):
        answer = "Yes" if case.answer in ("Yes", "True") else "No"
        earlier = answers.earlier(case.question, f"{answer} {row.number}")
        if earlier and not earlier.startswith(answer):
            place = f"{row.header.where.rpartition(' ')[2]} {earlier.split()[1]}"
            raise row.problem(f"{place} has this question with the opposite answer. Remove one.")


def _with_own_qid(case: Case, questions: FirstSeen) -> Case | None:
    """The case, renamed if another has its qid. None if it only repeats an earlier line."""
    content = short_hash(case.question, case.options, case.answer)
    qid = case.qid
    for attempt in count(1):
        earlier = questions.earlier(qid, content)
        if earlier in (None, content):
            break
        qid = f"{case.qid}-{short_hash(content, attempt)[:8]}"
    if earlier == content:
        return None
    if qid == case.qid:
        return case
    family = qid if case.family == case.qid else case.family
    return case.model_copy(update={"qid": qid, "family": family})
