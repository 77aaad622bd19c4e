"""The reply that a row of a log holds, with the contexts that were retrieved for it."""

import json

from factmorph.records.cases import Case
from factmorph.records.replies import Reply, read_contexts
from factmorph.suites.entries import Entry
from factmorph.suites.layouts import DATA

_NOTHING = frozenset(map(str.lower, (*DATA["missing"], *DATA["placeholders"], *DATA["no_reply"])))


def logged_reply(row: Entry, case: Case) -> Reply:
    """What a program wrote in place of a reply is made empty, or it could pass for a refusal."""
    text = _text(row)
    could_be_meant = text.lower() in map(str.lower, (*case.right_answers, *case.options))
    # To an open question, None is an answer like any other.
    is_none = text == "None" and (case.unanswerable or not (case.answer and case.is_free_text))
    if (text.lower() in _NOTHING or is_none) and not could_be_meant:
        text = ""
    try:
        return Reply(text=text, contexts=read_contexts(_contexts(row)))
    except ValueError as error:
        raise row.problem(f"{error}.") from None


def _text(row: Entry) -> str:
    """That of a chat message is its content. An error stays whole, for the reader to see."""
    said = row.cells.get("reply")
    if isinstance(said, list) and len(said) <= 1:
        said = said[0] if said else None
    if isinstance(said, dict) and said.get("error"):
        return json.dumps({"error": said["error"]}, ensure_ascii=False)
    if isinstance(said, dict) and ("content" in said or not said):
        said = said.get("content")
    if isinstance(said, list | dict):
        raise row.problem("reply is not a text. Name its part, as in --column reply=output.text.")
    return row.with_cells(reply=said).text("reply")


def _contexts(row: Entry) -> object:
    if isinstance(retrieved := row.value("contexts"), list | dict):
        return retrieved
    text = row.text("contexts")
    return None if text.lower() in ("", "none", *_NOTHING) else text
