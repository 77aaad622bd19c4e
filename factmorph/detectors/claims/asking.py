"""Asking the judge: calls whose failure is never taken for a reply, and reading its labels."""

import re
from collections.abc import Callable, Iterable, Sequence

from factmorph.harness import Request
from factmorph.records.claims import Label
from factmorph.records.replies import Reply

Ask = Callable[[Iterable[tuple[int, Request]]], Iterable[tuple[int, Reply]]]

_WORDS: dict[Label, str] = {
    "SUPPORT": r"support(?:s|ed)?",
    "CONTRADICT": r"contradict(?:s|ed|ion)?|refute[sd]",
    "NEI": r"nei|not[ _]enough[ _]info(?:rmation)?|neither|unsupported|not[ ]supported",
}
_ANY = "|".join(f"(?P<{label}>{words})" for label, words in _WORDS.items())
# A label stands apart: "Support for this is weak" and "SUPPORT or CONTRADICT" give none.
_LABEL = re.compile(
    rf"(?:^|\b(?:label|verdict|answer)(?:[ ]is\b|[*\"']{{0,2}}[ ]?:))[\W_]{{0,8}}(?:{_ANY})"
    rf"(?![^\w\n]{{1,4}}(?:or[ ])?(?:{'|'.join(_WORDS.values())})\b)"
    r"(?=[ ]*(?:$|[^\w ?]|\d|(?:by|because|sentence)\b))",
    re.IGNORECASE | re.MULTILINE,
)


def replies_to(groups: Sequence[Sequence[Request]], ask: Ask) -> list[list[Reply]]:
    """Each group's replies, all asked for at once."""
    requests = [request for group in groups for request in group]
    found = dict(ask(enumerate(requests))) if requests else {}
    missing = Reply(finish="error", detail="No reply came.")
    ordered = (found.get(at, missing) for at in range(len(requests)))
    return [[next(ordered) for _ in group] for group in groups]


class CallFailed(str):
    """Stands in for a result, and says why the judge gave no reply."""


def failure(replies: Iterable[Reply]) -> CallFailed | None:
    failed = (reply.detail or "The call failed." for reply in replies if reply.finish == "error")
    return next(map(CallFailed, failed), None)


def read_label(text: str) -> tuple[Label, str] | None:
    """The label, and what follows it. A reply that gives two different ones gives none."""
    found = {
        label: text[match.end() :]
        for match in reversed([*_LABEL.finditer(text)])
        for label in _WORDS
        if match[label]
    }
    return found.popitem() if len(found) == 1 else None
