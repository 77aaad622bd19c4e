"""Reading a model's rewrites of a question, and rejecting those that change it on the surface."""

import re
from collections.abc import Sequence

_MARKUP = re.compile(
    r"^[\s>#*•–-]*(\(?(\d+|[a-z])[.):]\s+)?((question|rewrite|version)\s*\d*:|q\d*:|q\d+\.)?",
    re.I,
)
_NEGATION = re.compile(
    r"\b(not|no|never|neither|nor|none|cannot|without|false|untrue|incorrect|wrong)\b|n['’]t\b",
    re.I,
)
_AUXILIARY = re.compile(r"(is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b", re.I)
_ASKS_FOR_MORE = re.compile(r"\b(who|whom|whose|what|which|where|when|why|how|or)\b", re.I)
_NAME = re.compile(r"\d[\d,.]*\d|\d|(?<=[\s\"“(])(?!I\b)[^\W\d_a-z][\w-]*")


def lines_of(reply: str) -> list[str]:
    """Each line without its numbering, bullet, emphasis or enclosing quotes."""
    lines = (_MARKUP.sub("", line.replace("**", "")).strip() for line in reply.splitlines())
    return [re.sub(r'^["“](.*\?)["”]$', r"\1", line) for line in lines if line]


def objection(question: str, rewrite: str, entities: Sequence[str] = ()) -> str:
    """Why `rewrite` cannot stand for `question`, or "" if only its meaning is left to check."""
    if not rewrite.endswith("?") or rewrite.count("?") > max(question.count("?"), 1):
        return "not a question"
    if rewrite.casefold() == question.casefold():
        return "unchanged"
    needed = [name for name in (*entities, *_names(question)) if _mentions(question, name)]
    added = [name for name in _names(rewrite) if not _mentions(question, name)]
    if added or not all(_mentions(rewrite, name) for name in needed):
        return "entities changed"
    if len(_NEGATION.findall(question)) != len(_NEGATION.findall(rewrite)):
        return "polarity changed"
    if _is_yes_no(question) != _is_yes_no(rewrite, beyond=question):
        return "kind of question changed"
    return ""


def keeps_order(question: str, rewrite: str, entities: Sequence[str]) -> bool:
    named = [name for name in entities if name in question]
    return sorted(named, key=question.find) == sorted(named, key=rewrite.find)


def _names(text: str) -> list[str]:
    return [name for name in _NAME.findall(text) if not name[0].islower()]


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE) is not None


def _is_yes_no(text: str, beyond: str | None = None) -> bool:
    """ "Can you say where...?" opens like a yes/no question, but brings a new question word."""
    opens = any(_AUXILIARY.match(part) for part in (text, text.partition(", ")[2]))
    known = {word.lower() for word in _ASKS_FOR_MORE.findall(text if beyond is None else beyond)}
    asked = {word.lower() for word in _ASKS_FOR_MORE.findall(text)}
    if beyond is not None and not _is_yes_no(beyond):
        return opens and not asked
    return opens and asked <= known
