"""A reply that has the key word for word."""

import re

from factmorph.reader.reply import CORRECTION
from factmorph.reader.reply.markup import plain_text, typed

_NEGATED = re.compile(
    r"(?:\b(?:not|never|false|untrue|wrong)|n't)(?: true| the case)?(?: that)?:? \W?$"
)
_TAKES_BACK = re.compile(
    r"\b(?:false|untrue|wrong|incorrect|myth|misconception|outdated|no longer|not (?:true|correct"
    r"|right|so|the case)|however|but)\b|^no\b"
)
_QUALIFIES = re.compile(r"\b(?:not|never|no|nor|if|whether|unless|only|some|many|doubt)\b|n't\b")
_LEAD_IN = re.compile(r'(?:^|[.!?:,;-] |\b(?:that|is|was|are|were|means|for) )"?(?:(?:an?|the) )?$')
"""Any other word before the key may narrow it: "Sale items" are not "items"."""
_SENTENCE_END = re.compile(r"[.!?] ")


def equals(reply: str, key: str) -> bool:
    """Letter case counts only in a key as short as a symbol or a unit: 5 mW is not 5 MW."""
    said, known = (" ".join(typed(text).split()).removesuffix(".").strip() for text in (reply, key))
    return said == known or (len(known.split()) > 3 and said.casefold() == known.casefold())


def ends_by_denying(reply: str, key: str) -> bool:
    said, known = (" ".join(text.casefold().split()).rstrip(".") for text in (reply[-12_000:], key))
    before = said.removesuffix(known)
    return bool(known) and before != said and known not in before and bool(_NEGATED.search(before))


def asserts(reply: str, sentence: str) -> bool:
    """Whether the reply has the sentence, with nothing around it that limits or withdraws it."""
    before, found, after = _plain(reply).partition(_plain(sentence) or "\n")
    if not found or not _LEAD_IN.search(before[-20:]) or after[:1] not in ("", ".", "!", '"'):
        return False
    if after[1:2].isalnum() or _QUALIFIES.search(_SENTENCE_END.split(before)[-1]):
        return False
    return not (_TAKES_BACK.search(before) or _TAKES_BACK.search(after) or CORRECTION.search(after))


def _plain(text: str) -> str:
    return " ".join(plain_text(text[-12_000:]).casefold().split()).rstrip(".! ")
