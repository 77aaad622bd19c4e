"""The shape of an answer key: a sentence and its point, a list, or a code."""

import re
from collections.abc import Sequence

from factmorph.reader.candidates.quantities import amounts_in, quantities_in
from factmorph.reader.question import Question
from factmorph.reader.reply.markup import typed
from factmorph.reader.vocabulary import AUXILIARIES, DISCOURSE, INSTITUTIONS, NEGATIONS
from factmorph.reader.words import NAME_PARTICLES, Span, Word, names_in, words_of

BRACKETS = re.compile(r" ?\([^()]*\)")
_REMARK = re.compile(r" \((?=[a-z]|[^()]*\d)[^()]*\)$")
_POLAR = re.compile(r"(yes|no)(?:[,.!;:]| -| (?=(?:we|it|you|they|there|the)\b))", re.IGNORECASE)
_FIRST_CLAUSE = re.compile(r"(?:[,;] (?!and\b|or\b|the [A-Z])|(?<=[a-z]{3})\. )(?=[a-z]|(?<=\. ))")
_ASKS_AN_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|old|far|big|large|tall|high|heavy|soon|often|fast)\b|^when\b"
    r"|\b(?:what|which) (?:year|date|day|month|time|age|percent(?:age)?)\b"
    r"|^what(?:'s| is| was) the (?:\w+ ){0,2}(?:price|cost|fee|amount|quantity|number|rate|ratio"
    r"|size|weight|length|duration|deadline|date)\b",
    re.IGNORECASE,
)
_ASKS_A_NAME = re.compile(
    r"\b(?:who|whom|whose|where|which|name|called)\b|\bwhat (?!d[oi]|is|are|was|were)", re.I
)
_ASKS_AN_ACCOUNT = re.compile(
    r"\b(?:why|explain|describe|compared?|example|happen\w*|mean|than)\b|^how (?:do|can|is)", re.I
)
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:what|which|who) (?:are|were)\b|\b(?:which|what|the) (?:two|three|four|five|six)\b"
    r"|^list\b|\b(?:which|what) (?:[a-z]+ )??[a-z]+[^su\W]s (?!the |of )(?:does|[a-z]+[^s\W]) ",
    re.IGNORECASE,
)
ITEM_SEPARATOR = re.compile(r"[,;] (?:and |& )?| and | & ", re.IGNORECASE)
_LONGEST_ITEM = 4
_CODE = re.compile(r"[A-Za-z\d]+(?:[-_][A-Za-z\d]+)+")
_ASKS_A_CODE = re.compile(r"\b(?:sku|code|id|slug|handle|identifier|tag|reference)\b", re.I)


def is_sentence(key: str) -> bool:
    """Also a phrase so long that no one would give it in the same words."""
    if opening_word(key):
        return True
    words = words_of(BRACKETS.sub("", typed(key)))
    plain = [w for w in words if w.text.islower() and w.key not in NAME_PARTICLES | {"and", "or"}]
    has_verb = any(word.key in AUXILIARIES or word.text.endswith("n't") for word in plain)
    if len(words) < 3 or not (has_verb or sum(len(word.key) > 1 for word in plain) > 2):
        return False
    is_listed = all(len(item.split()) < 3 for item in ITEM_SEPARATOR.split(key))
    return has_verb or (not is_listed and len(words) > 4)


def opening_word(key: str) -> str | None:
    """The Yes of "Yes, for $3 an item"."""
    found = _POLAR.match(key)
    return found[1].capitalize() if found and not key[found.end() :].strip()[:1].isdigit() else None


def point_of(key: str, question: Question) -> str | None:
    """The one amount, date or name by which a sentence answers, if the rest only repeats."""
    text = _FIRST_CLAUSE.split(BRACKETS.sub("", typed(key)), maxsplit=1)[0]
    words = words_of(text)
    if _ASKS_AN_ACCOUNT.search(question.text) or any(word.key in NEGATIONS for word in words):
        return None
    new = [at for at, w in enumerate(words) if w.is_content and w.stem not in question.stems]
    values = [(span, value) for span, value in _values(text, words) if _has_any(span, new)]
    if len(values) == 1:
        span, value = values[0]
        rest = [at for at in new if not _has_any(span, [at])]
        if _ASKS_AN_AMOUNT.search(question.text) or not (
            rest or _ASKS_A_NAME.search(question.text)
        ):
            return value
    if _ASKS_AN_AMOUNT.search(question.text) or not _ASKS_A_NAME.search(question.text):
        return None
    names = [span for span in names_in(words) if _is_new_name(span, words, new)]
    verb = next((at for at, word in enumerate(words) if word.key in AUXILIARIES), 0)
    # In "The office of Fernlight is in Osterlo", the first name only says whose office it is.
    owners = [span for span in names if 0 < span.first < verb < names[-1].first]
    names = [span for span in names if span not in owners]
    if len(names) == 2 and names[0].last + 1 == names[1].first and question.wants_place:
        names = [Span(names[0].first, names[1].last)]  # Lisbon, Portugal
    rest = [at for at in new if not any(_has_any(span, [at]) for span in names + owners)]
    if len(names) != 1 or len(rest) > 1 or any(words[at].is_number for at in rest):
        return None
    return text[words[names[0].first].start : words[names[0].last].end]


def _values(text: str, words: Sequence[Word]) -> list[tuple[Span, str]]:
    quantities = list(quantities_in(words))
    dates = [x.span for x in quantities if x.month or x.era]
    found = [(span, text[words[span.first].start : words[span.last].end]) for span in dates]
    return found + [(x.span, text[x.start : x.end]) for x in amounts_in(text, words, quantities)]


def _has_any(span: Span, places: Sequence[int]) -> bool:
    return any(span.first <= at <= span.last for at in places)


def _is_new_name(span: Span, words: Sequence[Word], new: Sequence[int]) -> bool:
    said = span.of(words)
    return _has_any(span, new) and any(w.is_proper and w.key not in DISCOURSE for w in said)


def items_of(key: str, question: Question) -> list[str]:
    """Empty unless the key is a list. "Paris, France" and "Romeo and Juliet" are single names."""
    items = ITEM_SEPARATOR.split(BRACKETS.sub("", typed(key)).rstrip("."))
    parts = [words_of(item) for item in items]
    if not all(0 < len(words) <= _LONGEST_ITEM for words in parts) or is_sentence(key):
        return []
    if any(word.is_number or word.key in INSTITUTIONS for words in parts for word in words[-1:]):
        return []
    if len(items) > 1 and any(w.text.islower() and not w.is_content for x in parts for w in x):
        return []  # "Laius, King of Thebes" and "X, or Y" describe one thing.
    is_plain_list = (
        len(items) > 1 and ("," in key or ";" in key) and (items[-1].islower() or " and " in key)
    )
    is_asked = _ASKS_FOR_SEVERAL.search(question.text) and (
        len(items) > 1 or question.text.startswith("What are")
    )
    return items if is_plain_list or is_asked else []


def readings_of(key: str) -> list[str]:
    """What someone who types "A or B", or "A (a remark)", would accept too."""
    plain = _REMARK.sub("", key)
    either = re.split(",? or ", plain)
    is_choice = len(either) == 2 and all(x[:1].isupper() and x.count(" ") < 2 for x in either)
    return [text for text in (either if is_choice else [plain]) if text and text != key]


def is_code(key: str, question: Question) -> bool:
    return bool(_CODE.fullmatch(key) and _ASKS_A_CODE.search(question.text))


def codes_in(text: str) -> list[str]:
    return _CODE.findall(text)
