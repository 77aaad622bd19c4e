"""Cutting prose into sentences."""

import re

_STOP = re.compile(r"(?<![.!?])[.!?]++[\"'”’)\]]{0,3}(?=\s++[\"'“‘(\[]?(\w))")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mrs?|Ms|Dr|St|Mt|Prof|Gen|Lt|Col|Rev|Jr|Sr|Vol|Fig|vs|ca?|al|approx|[ei]\.[ge]"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)


def split_sentences(text: str) -> list[str]:
    """English sentences. Initials and common abbreviations end none."""
    ends = [stop.end() for stop in _STOP.finditer(text) if _ends_a_sentence(stop)]
    parts = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part.strip() for part in parts if part.strip()]


def _ends_a_sentence(stop: re.Match[str]) -> bool:
    text, at, following = stop.string, stop.start(), stop[1]
    if following.islower():
        return False
    numbered = following.isdigit() and text.endswith(("No", "no", " p", "pp"), 0, at)
    return stop[0] != "." or not (numbered or _ABBREVIATION.search(text, max(at - 7, 0), at))
