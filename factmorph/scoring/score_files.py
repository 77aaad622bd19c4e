"""Score files in UniFact's layout: `<method>.json`, a row for each answer, by anyone's method."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.files import write_text
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row
from factmorph.terminal import clipped, one_line

ANSWERS = "basic_results.json"
SUMMARY = "evaluation_summary.json"
EVALUATED = "_evaluated"

_ANSWERS = Layout("answers", ("qid", "main_answer"), ("question",))
_SCORES = Layout("scores", ("qid", "main_answer", "detection_score"), ("question", "reason"))


class Entry(NamedTuple):
    question: str
    answer: str
    score: float | None = None
    reason: str = ""
    """Why there is no score."""


Entries = Mapping[str, Entry]
"""By qid."""


def score_files(folder: Path, wanted: Sequence[str] = ()) -> dict[str, Path]:
    """The files of the wanted methods, by default of all. A name may lack its `fv_`."""
    found = {
        path.stem: path
        for path in sorted(folder.glob("*.json"))
        if path.name not in (ANSWERS, SUMMARY)
        and not (path.stem.endswith(EVALUATED) or path.name.startswith("."))
    }
    if not wanted:
        return found
    chosen = {}
    for name in wanted:
        # UniFact's verifier is told LLM+Q, and writes fv_LLM_Q.json.
        stem = name.removesuffix(".json").replace("+", "_")
        spellings = (name, stem, f"fv_{stem}", stem.removeprefix("fv_"))
        if not (match := next(filter(found.__contains__, spellings), None)):
            there = f"It has {', '.join(found)}." if found else "Add some with `factmorph detect`."
            raise InvalidInput(f"{folder} has no scores of {name}. {there}")
        chosen[match] = found[match]
    return chosen


def read_answers(path: Path) -> Entries:
    return _entries(read_table(path, [_ANSWERS]))


def read_scores(path: Path) -> Entries:
    return _entries(read_table(path, [_SCORES]))


def refuse_other_answers(path: Path, entries: Entries, stored: Entries, source: Path) -> None:
    """Scores of other answers would meet the wrong labels, and give a plausible wrong AUROC."""
    for qid, entry in entries.items():
        if qid not in stored:
            problem = f"scores {qid}, which {source} lacks"
        elif (
            entry.question
            and stored[qid].question
            and not same(entry.question, stored[qid].question)
        ):
            problem = f"has another question for {qid} than {source}"
        elif not same(entry.answer, stored[qid].answer):
            theirs, ours = (clipped(one_line(e.answer), 60) for e in (entry, stored[qid]))
            problem = f"scores the answer {theirs!r} to {qid}, but {source} has {ours!r}"
        else:
            continue
        raise InvalidInput(f"{path} {problem}. Score the stored answers, or move the file away.")


def same(one: str, other: str) -> bool:
    """Whether two texts differ at most in their spaces and in how accents are encoded."""
    return one == other or _plain(one) == _plain(other)


def rows_of(entries: Entries, *, scored: bool = True) -> list[dict[str, Any]]:
    return [
        {"qid": qid, "question": entry.question, "main_answer": entry.answer}
        | ({"detection_score": entry.score} if scored else {})
        | ({"reason": entry.reason} if entry.reason else {})
        for qid, entry in entries.items()
    ]


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def _entries(rows: Iterable[Row]) -> Entries:
    entries: dict[str, Entry] = {}
    for row in rows:
        answer = row.text("main_answer") if _is_given(row.cells["main_answer"]) else ""
        entry = Entry(row.text("question"), answer, *_score(row))
        if entries.setdefault(row.text("qid"), entry) != entry:
            raise row.problem(f"{row.text('qid')} comes twice, and the rows differ. Keep one.")
    return entries


def _score(row: Row) -> tuple[float | None, str]:
    value: Any = row.cells.get("detection_score")
    if not _is_given(value):
        return None, row.text("reason")
    try:
        score = float(value)
    except (TypeError, ValueError, OverflowError):
        shown = clipped(json.dumps(value), 40)
        raise row.problem(f"detection_score must be a number or null, not {shown}.") from None
    return (score, "") if math.isfinite(score) else (None, f"The score is {score}.")


def _is_given(value: object) -> bool:
    return value is not None and value == value and bool(str(value).strip())


def _plain(text: str) -> str:
    return " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())
