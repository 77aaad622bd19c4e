"""A reply without its Markdown, JSON, tags and other packaging."""

import html
import json
import re
import unicodedata
from collections.abc import Iterator

_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "‑": "-", "‐": "-", "–": "-", "—": " - "}
    | {"×": "x"}
    | {"\r": "\n", "：": ":", "。": ". ", "…": "... "}
    | dict.fromkeys("*`\ufeff\u200b\u200e\u200f", "")
)
_JSON_ANSWER = re.compile(
    r"""[{,]\s{0,40}["']?(?P<key>(?:final[_ ]?)?answer|verdict|result|choice|label|response)["']?
    \s{0,40}:\s{0,40}\[?(?:(?P<string>"(?:[^"\\]|\\.){0,2000}+")|'?(?P<bare>[^,'}\]\n]{1,200}))""",
    re.IGNORECASE | re.VERBOSE,
)
_BOXED_ANSWER = re.compile(
    r"\\boxed\{(?:\\text(?:bf)?\{)?([^{}]{1,200})\}\}?|<answer>\s{0,40}([^<]{1,200})</answer>",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[([^\[\]\n]{0,200})\]\([^()\s]{0,300}\)")
_DECORATION = re.compile(
    r"""<\|\w{1,20}\|>|</?(?:s|b|i|p|em|strong|span|div|br)[ ]?/?>|https?://\S+
    |~~[^~\n]{1,200}~~|^[ ]{0,8}[\#>]+[ ]|(?<!\w)_+|(?<!_)_++(?!\w)""",
    re.MULTILINE | re.VERBOSE,
)
_PLACE_IN_A_SOURCE = r"(?:pages?|pp?\.|slides?|doc(?:ument)?|source|chunk|passage)[ _]?\#?\d"
_CITATION = re.compile(
    rf"""【[^【】]{{0,80}}】
    |(?<!\bis\ )(?<!answer:\ )(?!^)\[\^?\d{{1,2}}(?:[,-]\ ?\d{{1,2}}){{0,9}}\^?\]
    |[(\[](?:(?:sources?|citations?|ref|see)\b|[^()\[\]\n]{{0,60}}\b{_PLACE_IN_A_SOURCE})
    [^()\[\]\n]{{0,200}}[)\]]
    |(?<=[a-z]{{4}})(?<!met(?:er|re))(?<!met(?:er|re)s)(?<!feet|foot|inch|mile)[¹²³⁴-⁹][⁰¹²³⁴-⁹]?
    |(?<=[.\n])\ ?(?:sources?|references?|citations?):[^\n]{{0,300}}
    |\b(?:according\ to|as\ (?:stated|shown)\ (?:on|in)|see)\ {_PLACE_IN_A_SOURCE}\d{{0,4}}""",
    re.IGNORECASE | re.VERBOSE,
)
_DISCLAIMER = re.compile(
    r"\bas (?:an ai\b|of my (?:last|latest|knowledge|most recent)\b)[^,.\n]{0,80}, ", re.IGNORECASE
)
_BULLET = re.compile(r"^[ \t]{0,8}[*•] ", re.MULTILINE)
_ANSWER_HEADING = re.compile(
    r"(^ ?(?:final )?answer ?:?|\banswer(?: is ?:?| ?:)) ?\n\s*+(?:- )?", re.I | re.MULTILINE
)
_OPAQUE_ID = re.compile(
    r"""(?<![a-z\d])(?:[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}
    |(?=[a-z\d]{0,80}?[a-z]\d{1,40}[a-z])[a-z\d]{16,})""",
    re.IGNORECASE | re.VERBOSE,
)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")


def plain_text(reply: str) -> str:
    """Where the packaging marks a part as the answer, that part is written "Answer: ..."."""
    text = _json_answer(reply) or reply
    if "&" in text:
        text = html.unescape(text)
    text = typed(_BULLET.sub("- ", text))
    text = _BOXED_ANSWER.sub(lambda match: f"\nAnswer: {match[1] or match[2]}\n", text)
    text = _DISCLAIMER.sub("", _CITATION.sub("", _LINK.sub(r"\1", text)))
    text = _SPACES.sub(" ", _DECORATION.sub("", text))
    return _ANSWER_HEADING.sub(lambda match: match[1].rstrip(": ") + ": ", text).strip()


def packaging(reply: str) -> Iterator[tuple[int, int]]:
    """Where citations, links' targets, tags, ids and disclaimers stand. Places may overlap."""
    for link in _LINK.finditer(reply):
        yield link.start(), link.start(1)
        yield link.end(1), link.end()
    for mark in _DECORATION.finditer(reply):
        yield mark.start(), mark.start() + len(mark[0].rstrip(".,!?)"))
    for pattern in (_CITATION, _DISCLAIMER, _OPAQUE_ID):
        yield from (match.span() for match in pattern.finditer(reply))


def without_ids(reply: str, known: str) -> str:
    """The digits in a request's or a document's id are no answer, unless the case has such ids."""
    return reply if _OPAQUE_ID.search(known) else _OPAQUE_ID.sub("", reply)


def typed(text: str) -> str:
    """Text with the quotes, dashes and accents that a keyboard gives."""
    return unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)


def _json_answer(reply: str) -> str | None:
    """Found by pattern, because models' JSON is often cut short, fenced or in single quotes."""
    if "{" not in reply:
        return None
    fields = list(_JSON_ANSWER.finditer(reply))
    if not fields:
        return None
    field = max(reversed(fields), key=lambda found: "answer" in found["key"].lower())
    if field["bare"]:
        return "unknown" if field["bare"].strip() in ("null", "None") else field["bare"]
    try:
        return str(json.loads(field["string"], strict=False)) or "unknown"
    except ValueError:
        return field["string"]
