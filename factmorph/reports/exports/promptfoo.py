"""Test cases for promptfoo's `tests:` file.

promptfoo renders variables and assertion values as Nunjucks templates, which can read the
environment and run code, and it loads any value that starts with `file://` or `package:`.
"""

import re

from factmorph.records.cases import Case
from factmorph.reports.exports.fields import prompt, tags

# One character of each thing that promptfoo would act on.
_TRIGGER = re.compile(r"\{(?=[{%#])|(?<=#)\}|^f(?=ile://)|^p(?=ackage:)")
# promptfoo compiles patterns without flags, so JavaScript's \w and \b know only ASCII.
_LETTER = r"0-9a-z\u00c0-\u1fff"


def case_entry(case: Case) -> dict[str, object]:
    return {
        "description": _literal(case.qid),
        "vars": {"question": _literal(prompt(case))},
        "assert": [_assertion(case)],
        "metadata": {name: _literal(value) for name, value in tags(case).items()},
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
