"""The columns that a suite's file may have, and their other names."""

from dataclasses import replace
from string import ascii_uppercase

from factmorph.records.cases import Case
from factmorph.tables.rows import Layout

OPTION_COLUMNS = {f"option {letter}": letter for letter in ascii_uppercase[:8]}
_QUESTIONS = Layout(
    "questions",
    required=("question", "answer"),
    optional=(
        *(f for f in Case.model_fields if f not in ("question", "answer", "columns")),
        *OPTION_COLUMNS,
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
        **{column: (letter, f"choice {letter}") for column, letter in OPTION_COLUMNS.items()},
    },
)
# Its `events` are left out: in over half of the published cases they are not those asked about.
DROWZEE_TEMPORAL = Layout("questions", required=("question", "res", "query"))
SUITE_LAYOUTS = (_QUESTIONS, DROWZEE_TEMPORAL)
KEYLESS_LAYOUTS = (
    DROWZEE_TEMPORAL,
    replace(_QUESTIONS, required=("question",), optional=("answer", *_QUESTIONS.optional)),
)
