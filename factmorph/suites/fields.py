"""A row that a user or another tool wrote, as the fields of a case."""

import re
from typing import Any

from factmorph.records.base import short_hash
from factmorph.records.cases import LEVELS, UNANSWERABLE_KINDS, Turn
from factmorph.suites.assertions import with_asserted_answers
from factmorph.suites.choices import letter_at, letter_of, options_of, with_options_apart
from factmorph.suites.entries import Entry
from factmorph.suites.keys import Keys
from factmorph.suites.layouts import DATA, DROWZEE_TEMPORAL
from factmorph.suites.turns import conversation, history_of
from factmorph.terminal import clipped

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
_TOLD_TO_SAY_WHICH = re.compile(r"""\b(y|yes)["']? ?(or|/) ?["']?(n|no)\b""", re.IGNORECASE)
_NO = ("", "no", "n", "false", "0")
_YES = ("yes", "y", "true", "1")


def case_fields(row: Entry, keys: Keys) -> dict[str, Any]:
    if row.header.layout is DROWZEE_TEMPORAL:
        answer = {"true": "Yes", "false": "No"}.get(row.text("res").lower(), row.text("res"))
        question = _question(row)[1]
        return {"question": question, "answer": answer, "form": "yes_no", "reasoning": "temporal"}
    earlier, question = _question(row)
    fields = {
        "question": question,
        "passage": "\n\n".join(row.one_or_several("passage")),
        "history": [*history_of(row, question), *earlier],
        "columns": row.cells.get("others", {}),
        **_descriptive_fields(row),
    }
    fields |= _answer_fields(row, question, earlier, keys)
    if "entityid" in row.cells and "qid" in row.cells:
        # Drowzee's numbers start again in each file, and a few questions have several.
        fields["family"] = short_hash(question)
        fields["qid"] = f"{row.text('qid')}-{fields['family'][:8]}"
    for column in ("category", "reasoning"):
        fields[column] = _DROWZEE_NAMES.get(row.text(column), row.text(column))
    return fields


def in_plain_cells(row: Entry) -> Entry:
    """With its key under `answer` or `index`, and its options under `options`."""
    return with_options_apart(with_asserted_answers(row))


def answers_of(row: Entry) -> tuple[str, ...]:
    """Without what only stands in for a missing key. In a list or a choice, TBD is meant."""
    answers = row.one_or_several("answer")
    if len(answers) == 1 and not isinstance(row.value("answer"), list | dict):
        is_missing = answers[0] in DATA["missing"] or answers[0].lower() in DATA["placeholders"]
        if is_missing and not options_of(row):
            return ()
    return tuple(answer for answer in answers if answer not in row.tool.no_key)


def has_key(row: Entry) -> bool:
    return bool(answers_of(row) or row.tool.no_answer or "index" in row.cells)


def _question(row: Entry) -> tuple[list[Turn], str]:
    """With the turns before it, if it is given as messages."""
    given, earlier = row.cells.get("question"), list[Turn]()
    if isinstance(given, str) and re.match(r"""\s*\[\s*\{\s*["'](role|content|type)""", given):
        given = row.value("question")
    if isinstance(given, list) and given:
        if all(isinstance(x, str) for x in given):
            raise row.problem("question is a list of texts. Give each question a row of its own.")
        earlier, question = conversation(row, given)
    else:
        question = row.text("question")
    if not question:
        raise row.problem("question is empty. Fill it in, or remove the row.")
    if "assertions" in row.cells and question.startswith("file://"):
        raise row.problem(f"the question is in {clipped(question, 60)}. Write it out in the row.")
    parts = (row.text("prefix"), re.sub("\r\n?", "\n", question), row.text("suffix"))
    return earlier, " ".join(filter(None, parts))


def _answer_fields(row: Entry, question: str, earlier: list[Turn], keys: Keys) -> dict[str, Any]:
    options, unanswerable = options_of(row), _unanswerable(row)
    answers = (letter_at(row, options),) if "index" in row.cells else answers_of(row)
    if not answers and row.tool.no_answer:
        answers, unanswerable = (row.tool.no_answer,), unanswerable or "nonexistent"
    if not answers and "answer" in row.header.layout.required:
        if held := row.one_or_several("answer"):
            raise row.problem(
                f"the answer {held[0]} stands for a missing one. Fill it in, or remove the row. "
                f'If it is meant, write ["{held[0]}"].'
            )
        raise row.problem("answer is empty. Fill it in, or remove the row.")
    if options and len(answers) > 1:
        raise row.problem("a choice has one right option, but answer lists several.")
    answer, accepted = answers[0] if answers else "", answers[1:] + row.texts("accepted")
    if row.tool.name:  # These list the best answer among the others.
        accepted = tuple(text for text in dict.fromkeys(accepted) if text != answer)
    right = {text.casefold() for text in (answer, *accepted)}
    rivals = [text for text in row.texts("rivals") if text.casefold() not in right]
    form = "open" if unanswerable else re.sub(r"[-/ ]+", "_", row.text("form").lower())
    if options and answer and "index" not in row.cells:
        answer = letter_of(row, answer, options, keys.ways)
    elif form == "yes_no" or (
        not form and not rivals and _wants_yes_or_no(question, earlier, answer)
    ):
        answer = _as_yes_or_no(answer)
    return {
        "answer": answer,
        "accepted": accepted,
        "options": tuple(options.values()),
        "rivals": rivals,
        "form": form,
        "unanswerable": unanswerable,
    }


def _wants_yes_or_no(question: str, earlier: list[Turn], answer: str) -> bool:
    told = (question, *(turn.content for turn in earlier if turn.role == "system"))
    is_told = answer.upper() in ("Y", "N") and any(map(_TOLD_TO_SAY_WHICH.search, told))
    return is_told or bool(_ASKS_YES_OR_NO.fullmatch(question))


def _as_yes_or_no(answer: str) -> str:
    """Taken for an open answer, "N" or "No, it is not." would match no right reply."""
    spelt = _YES_OR_NO.fullmatch(answer)
    return spelt.lastgroup if spelt and spelt.lastgroup else answer


def _descriptive_fields(row: Entry) -> dict[str, Any]:
    """Users have columns with these names too, so a value of another shape is not ours."""
    cells = row.cells
    fields: dict[str, Any] = {x: text for x in _TEXTS if x in cells and (text := row.text(x))}
    several = isinstance(cells.get("description"), list)
    fields["description"] = (
        "\n".join(row.texts("description")) if several else row.text("description")
    )
    fields |= {
        key: cells[key] for key in ("claim", "proof", "names") if type(cells.get(key)) is dict
    }
    if isinstance(evidence := cells.get("evidence"), list) and all(map(_is_triple, evidence)):
        fields["evidence"] = evidence
    if (level := str(cells.get("difficulty")).strip().casefold()) in LEVELS:
        fields["difficulty"] = level
    if cells.get("popularity") in ("head", "tail"):
        fields["popularity"] = cells["popularity"]
    if "year" in cells and re.fullmatch(r"-?\d{1,4}(\.0)?", str(cells["year"]).strip()):
        fields["year"] = row.integer("year")
    return fields


def _unanswerable(row: Entry) -> str | None:
    if (marked := row.text("false_premise").lower()) in _YES:
        return "false_premise"
    if marked not in _NO:
        raise row.problem("false_premise is true, false or empty.")
    said = re.sub(r"[- ]+", "_", row.text("unanswerable").lower())
    if said in _NO:
        return None
    if said not in (*UNANSWERABLE_KINDS, *_YES):
        raise row.problem("unanswerable is nonexistent, false premise, or empty.")
    return "false_premise" if said == "false_premise" else "nonexistent"


def _is_triple(given: Any) -> bool:
    return isinstance(given, list) and [type(part) for part in given] == [str, str, str]
