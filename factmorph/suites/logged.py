"""The reply that a row of a log holds, with the contexts that were retrieved for it."""

import json

from factmorph.records.replies import Reply, read_contexts
from factmorph.suites.entries import Entry
from factmorph.suites.layouts import DATA

_NOTHING = (*DATA["missing"], "NaN", "null", "NULL", "undefined")


def logged_reply(row: Entry) -> Reply:
    try:
        return Reply(text=_text(row), contexts=read_contexts(_contexts(row)))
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
    text = row.with_cells(reply=said).text("reply")
    return "" if text in _NOTHING else text


def _contexts(row: Entry) -> object:
    if isinstance(retrieved := row.value("contexts"), list | dict):
        return retrieved
    text = row.text("contexts")
    return None if text in ("", *_NOTHING) else text
