"""Conversations in a row: a question given as chat messages, and a column of earlier turns."""

import re
from typing import Any

from pydantic import ValidationError

from factmorph.records.cases import Turn
from factmorph.suites.entries import Entry
from factmorph.suites.layouts import DATA

_ROLE = ("role", "type", "from", "speaker")
_CONTENT = ("content", "text", "value", "message")
_SPEAKER = re.compile(r"^(user|human|customer|assistant|ai|bot|agent|system) ?:", re.I | re.M)
_HOW = 'Write a list such as [{"role": "user", "content": "Hello"}].'


def history_of(row: Entry, question: str) -> list[Turn]:
    """The turns before the question, which a log may list among them."""
    if "history" not in row.cells:
        return _earlier_in_chat(row, question)
    turns = _history(row)
    return turns[:-1] if turns[-1:] == [Turn(role="user", content=question)] else turns


def _earlier_in_chat(row: Entry, question: str) -> list[Turn]:
    """A column such as `conversation` may hold only an id, or go on to the question's reply."""
    given = row.value("chat")
    if not (isinstance(given, list) and any(isinstance(x, dict) for x in given)):
        return []
    turns = [turn for item in given for turn in _turns(row, item)]
    asked = (at for at, x in enumerate(turns) if x.role == "user" and question in x.content)
    turns = turns[: max(asked, default=None)]
    return turns if any(turn.role == "assistant" for turn in turns) else []


def _history(row: Entry) -> list[Turn]:
    given = row.value("history")
    if not isinstance(given, list | dict):
        if (text := row.text("history")) in ("", *DATA["missing"]):
            return []
        opening, *parts = _SPEAKER.split(text)  # A transcript, with a speaker in front of a line.
        given = None if opening else _in_pairs(parts)
    elif isinstance(given, list) and all(isinstance(x, str) for x in given):
        given = None if len(given) % 2 else _in_pairs(given)
    if not isinstance(given, list):
        raise row.problem(
            f"history is not a list of turns. {_HOW} If it is no conversation, add "
            "--column history= to leave it out."
        )
    return [turn for item in given for turn in _turns(row, item)]


def _in_pairs(texts: list[str]) -> list[list[str]]:
    return [[x.strip() for x in pair] for pair in zip(texts[::2], texts[1::2], strict=True)]


def conversation(row: Entry, messages: list[Any]) -> tuple[list[Turn], str]:
    """The turns before the question, and the question."""
    turns = [turn for item in messages for turn in _turns(row, item)]
    spoken = [at for at, turn in enumerate(turns) if turn.role != "system"]
    # OpenAI's evals often put the whole task in a system message.
    last = spoken[-1] if spoken else len(turns) - 1
    if turns[last].role == "assistant":
        if turns[-1].role != "system":
            raise row.problem(
                "the last message is the assistant's, so nothing is asked. Remove it."
            )
        last = len(turns) - 1
    return [*turns[:last], *turns[last + 1 :]], turns[last].content


def _turns(row: Entry, item: Any) -> list[Turn]:
    if isinstance(item, list) and len(item) == 2 and all(isinstance(x, str) for x in item):
        try:
            return [Turn(role=item[0], content=item[1])]
        except ValidationError:  # Then it is a question with its reply.
            return [Turn(role="user", content=item[0]), Turn(role="assistant", content=item[1])]
    if not isinstance(item, dict):
        raise row.problem(f"a turn has no role. {_HOW}")
    role, content = (
        next((item[x] for x in names if x in item), None) for names in (_ROLE, _CONTENT)
    )
    if str(item.get("name")).startswith("example_"):  # A worked example in OpenAI's evals.
        role = item["name"].removeprefix("example_")
    if isinstance(content, list):
        content = "\n".join(_text_of(row, part) for part in content)
    if role is None or content is None:
        raise row.problem(f"a turn lacks its role or its content. {_HOW}")
    text = row.with_cells(content=content).text("content")
    try:
        return [Turn.model_validate({"role": str(role).removesuffix("Message"), "content": text})]
    except ValidationError:
        raise row.problem(
            f"a turn has the role {str(role)[:40]!r}. Only system, user and assistant can be sent."
        ) from None


def _text_of(row: Entry, part: Any) -> str:
    text = part.get("text") if isinstance(part, dict) else part
    if not isinstance(text, str):
        raise row.problem("a message holds something other than text, which cannot be sent.")
    return text
