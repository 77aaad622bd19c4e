"""Asking the judge: calls whose failure is never taken for a reply, and reading its labels."""

import re
from collections.abc import Callable, Iterable, Sequence

from factmorph.batches import in_one_batch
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
_LEAD_INS = "label|verdict|answer|reply|response|conclusion|classification"
# A label stands apart: "Support for this is weak" and "SUPPORT or CONTRADICT" give none.
_LABEL = re.compile(
    rf"(?:^|\b(?:{_LEAD_INS})(?:[ ]is\b|[*\"']{{0,2}}[ ]?:)"
    rf"|\Athe[ ]claim[ ]is(?!\W+(?:not|un|neither)))[\W_]{{0,8}}(?:{_ANY})"
    rf"(?![^\w\n]{{1,4}}(?:or[ ])?(?:{'|'.join(_WORDS.values())})\b)"
    r"(?=[ ]*(?:$|[^\w ?]|\d|(?:by|because|sentence)\b|(?-i:(?<=[A-Z] )[A-Z][a-z])))",
    re.IGNORECASE | re.MULTILINE,
)
# "Supported: no" names a label only to deny it. After NEI, "none" is the deciding sentence.
_DENIALS = {"SUPPORT": "no|none|false", "CONTRADICT": "no|none"}


def replies_to(groups: Sequence[Sequence[Request]], ask: Ask) -> list[list[Reply]]:
    """Each group's replies, all asked for at once."""
    missing = Reply(finish="error", detail="No reply came.")

    def in_order(requests: list[Request]) -> list[Reply]:
        found = dict(ask(enumerate(requests))) if requests else {}
        return [found.get(at, missing) for at in range(len(requests))]

    return in_one_batch(in_order, groups)


class NoReply(str):
    """Stands in for a result, and says why the judge gave no reply."""


def failure(replies: Iterable[Reply]) -> NoReply | None:
    failed = (reply.detail or "The call failed." for reply in replies if reply.finish == "error")
    return next(map(NoReply, failed), None)


def read_label(text: str) -> tuple[Label, str] | None:
    """The label, and what follows it. A reply that gives two different ones gives none."""
    found = {
        label: text[match.end() :]
        for match in reversed([*_LABEL.finditer(text)])
        for label in _WORDS
        if match[label] and not _denies(label, text[match.end() :])
    }
    return found.popitem() if len(found) == 1 else None


def _denies(label: Label, rest: str) -> bool:
    if label not in _DENIALS:
        return False
    denial = rf"[^\w\n]{{1,6}}(?:(?:{_DENIALS[label]}) *(?:$|[^\w -])|by no(?:ne|thing)?\b)"
    return re.match(denial, rest, re.IGNORECASE) is not None
