"""A suite in the layouts that other tools read, as a JSON array or as JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.files import replacing
from factmorph.records.base import Record
from factmorph.records.cases import Case
from factmorph.records.runs import RunSettings
from factmorph.reports.proofs import proof_tree
from factmorph.runs.prompts import INSTRUCTIONS, request_for
from factmorph.settings.asking import DEFAULT_TEMPLATE

_DEFAULTS = RunSettings(model="", prompt_template=DEFAULT_TEMPLATE, instructions=INSTRUCTIONS)
# promptfoo renders variables and assertion values as Nunjucks templates, which can read the
# environment and run code, and it loads any value that starts with `file://` or `package:`.
# This matches one character of each thing that it would act on.
_TRIGGER = re.compile(r"\{(?=[{%#])|(?<=#)\}|^f(?=ile://)|^p(?=ackage:)")
# promptfoo compiles patterns without flags, so JavaScript's \w and \b know only ASCII.
_LETTER = r"0-9a-z\u00c0-\u1fff"
_SLACK = 2
_SLACK_SHARE = 0.25
_ONLY_ANSWERS = "Matching text cannot judge a question that has no answer"
_NO_ANSWER = "unanswerable case"


def _prompt(case: Case) -> str:
    """The prompt that `factmorph run` would send by default."""
    return request_for(case, _DEFAULTS).prompt


def _tags(case: Case) -> dict[str, str]:
    """The fields to group and filter by. Intervals are honest only if clustered by `family`."""
    return {
        "family": case.family,
        "variant": case.variant,
        "form": case.form,
        "category": case.category,
        "reasoning": case.reasoning,
    }


def _inspect_sample(case: Case) -> dict[str, object]:
    """A sample for Inspect AI's `json_dataset`, under the names that it reads by default."""
    # A choice gets no `choices`: its prompt lists them, and Inspect would list them again.
    return {
        "id": case.qid,
        "input": request_for(case, _DEFAULTS).messages if case.history else _prompt(case),
        "target": list(case.right_answers) if case.is_free_text else case.answer,
        "metadata": {**_tags(case), "proof": proof_tree(case)},
    }


def _promptfoo_test(case: Case) -> dict[str, object]:
    return {
        "description": _literal(case.qid),
        "vars": {"question": _literal(_prompt(case))},
        "assert": [_assertion(case)],
        "metadata": {name: _literal(value) for name, value in _tags(case).items()},
    }


def _literal(text: str) -> str:
    """A template that renders as `text`."""
    return _TRIGGER.sub(r'{{ "\g<0>" }}', text)


def _assertion(case: Case) -> dict[str, str]:
    if case.is_choice:
        # Case and the mark after the letter tell "A." from "A cat", and "I" from "I don't know".
        return {"type": "regex", "value": rf"^\W*{case.answer}(?:[.):*]|\s*$|\s*\n)"}
    answers = "|".join(_pattern(answer.lower()) for answer in case.right_answers)
    before = rf"(?:^|[^{_LETTER}])" if case.is_free_text else r"^\W*(?!no idea|no clue)"
    return {
        "type": "regex",
        "transform": "output.toLowerCase()",
        "value": rf"{before}(?:{answers})(?![{_LETTER}])",
    }


def _pattern(text: str) -> str:
    """ASCII punctuation is spelt in hex, so it means nothing to the template or the pattern."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda match: rf"\x{ord(match[0]):02x}", text)


def _drowzee_item(case: Case) -> dict[str, object] | None:
    """Drowzee's ten fields. None unless the case is polar: it can ask and judge no other."""
    if not case.is_polar:
        return None
    return {
        "qid": case.qid,
        "category": case.category,
        "reasoning": case.reasoning,
        "subject": case.subject,
        "predicate": case.predicate,
        "object": case.object,
        "description": case.description,
        "question": case.question,
        "answer": "Yes." if case.expects_yes else "No.",
        "evidence": case.evidence,
    }


def _halueval_rows(cases: Iterable[Case]) -> Iterator[dict[str, object] | None]:
    """HaluEval's QA rows. None for a case with no proved wrong answer of about its key's length."""
    # Rivals lean long or short as a whole, so the nearest for each row would still give hints.
    surplus: Counter[int] = Counter()
    for case in cases:
        length = len(case.answer)
        slack = max(_SLACK, _SLACK_SHARE * length)
        near = [rival for rival in case.rivals if abs(len(rival) - length) <= slack]
        if not case.is_free_text or case.proof is None or not near:
            yield None
            continue
        surplus[length] -= 1
        *_, wrong = min((surplus[len(x)], abs(len(x) - length), at) for at, x in enumerate(near))
        surplus[len(near[wrong])] += 1
        facts = (step.statement for step in case.proof.steps() if step.rule == "fact")
        yield {
            "knowledge": " ".join(dict.fromkeys(filter(None, facts))),
            "question": case.question,
            "right_answer": case.answer,
            "hallucinated_answer": near[wrong],
        }


class Exported(Record):
    cases: int
    left_out: int
    """The cases that the layout cannot hold."""
    holds: str = ""
    """Which cases it can, if not all."""
    other: str = "case"
    """What to call one that it cannot."""


class _Layout(NamedTuple):
    entries: Callable[[Iterable[Case]], Iterable[dict[str, object] | None]]
    suffixes: tuple[str, ...] = (".jsonl", ".json")
    array_suffix: str | None = ".json"
    """Most tools choose their parser by the file's name."""
    holds: str = ""
    other: str = "case"
    forms: str = ""
    """The `--form` that gives cases that it holds."""


_LAYOUTS: dict[str, _Layout] = {
    "inspect": _Layout(partial(map, _inspect_sample), holds=_ONLY_ANSWERS, other=_NO_ANSWER),
    "promptfoo": _Layout(partial(map, _promptfoo_test), holds=_ONLY_ANSWERS, other=_NO_ANSWER),
    "drowzee": _Layout(
        partial(map, _drowzee_item),
        suffixes=(".json",),
        holds="Drowzee's layout holds only Yes or No answers",
        other="open or choice case",
        forms="yes_no,true_false",
    ),
    "halueval": _Layout(
        _halueval_rows,
        array_suffix=None,
        holds="HaluEval's layout needs open questions with a proved wrong answer of like length",
        forms="open",
    ),
}


def write_export(cases: Iterable[Case], tool: str, path: Path) -> Exported:
    if tool not in _LAYOUTS:
        raise InvalidInput(f"There is no export to {tool!r}. Choose from: {', '.join(_LAYOUTS)}.")
    layout = _LAYOUTS[tool]
    suffixes = layout.suffixes
    if path.suffix not in suffixes:
        raise InvalidInput(f"The {tool} export is a {' or '.join(suffixes)} file. Rename {path}.")
    opening, between, closing = (
        ("[\n", ",\n", "\n]\n") if path.suffix == layout.array_suffix else ("", "\n", "\n")
    )
    written = left_out = 0

    def answerable() -> Iterator[Case]:
        nonlocal left_out
        for case in cases:
            if case.history and tool != "inspect":
                raise InvalidInput(
                    f"The {tool} export has no place for the history of case {case.qid}. "
                    "Take out such cases, or export to inspect."
                )
            left_out += bool(case.unanswerable)
            yield from () if case.unanswerable else [case]

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
        for entry in layout.entries(answerable()):
            if entry is None:
                left_out += 1
            else:
                stream.write((between if written else opening) + json.dumps(entry))
                written += 1
        if not written:
            raise Unsatisfiable(_nothing_to_write(layout, left_out))
        stream.write(closing)
    return Exported(cases=written, left_out=left_out, holds=layout.holds, other=layout.other)


def _nothing_to_write(layout: _Layout, left_out: int) -> str:
    if not left_out:
        return "The suite has no cases. Make one with `factmorph generate`."
    if not layout.forms:
        return f"{layout.holds}, and this suite has no others. Name another."
    return f"{layout.holds}, and this suite has none. Generate one with --form {layout.forms}."
