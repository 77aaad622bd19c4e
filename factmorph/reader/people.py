"""A person's name with initials, without middle names, or cut down to the surname."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.spans import NAME_PARTICLES, Match, Span, names_in
from factmorph.reader.vocabulary import DISTINGUISHING, INSTITUTIONS, TITLES
from factmorph.reader.words import Word

_SAME_SOUND = str.maketrans("yjwkz", "iivcs")
_DOUBLED = re.compile(r"(.)\1")


def is_personal_name(name: Sequence[Word]) -> bool:
    return 1 < len(name) < 7 and all(
        (word.text[0].isupper() or word.key in NAME_PARTICLES - {"of"})
        and word.key not in INSTITUTIONS | DISTINGUISHING - TITLES
        and not word.is_number
        and "," not in word.gap
        for word in name
    )


def person_matches(name: Sequence[Word], words: Sequence[Word]) -> Iterator[Match]:
    *given, surname = _parts(name) or [""]
    nicknames = [[word.key] for word in name[1:-1] if '"' in word.gap][:1]
    for span in _with_nicknames(words):
        said = span.of(words)
        is_junior = any(word.key == "jr" for word in words[span.last + 1 : span.last + 2])
        if (cut := next((at for at, word in enumerate(said) if word.key == "of"), 0)) > 0:
            said = said[:cut]
        *said_given, said_surname = _parts(said) or [""]
        if (
            said_surname == surname
            and not is_junior
            and (said_given in nicknames or _agree(given, said_given))
        ):
            yield Match(span, "partial")
        elif said_surname == surname:
            yield Match(span, "lookalike")
        elif given and said_given == given and _respelled(said_surname, surname):
            yield Match(span, "partial")


def _with_nicknames(words: Sequence[Word]) -> list[Span]:
    """Names, with the three runs of Dwayne "The Rock" Johnson as one."""
    spans: list[Span] = []
    for span in names_in(words):
        if spans and spans[-1].last + 1 == span.first and words[span.first].gap in (' "', '" '):
            spans[-1] = Span(spans[-1].first, span.last)
        else:
            spans.append(span)
    return spans


def _parts(name: Sequence[Word]) -> list[str]:
    """The names and single initials, after any titles and without a nickname in quotes."""
    titled = [at for at, word in enumerate(name[:-1]) if word.key in TITLES]
    parts: list[str] = []
    in_quotes = False
    for word in name[titled[-1] + 1 if titled else 0 :]:
        in_quotes ^= bool(parts) and '"' in word.gap
        is_particle = word.key in NAME_PARTICLES and (word.key != "al" or word.text == "al")
        if not in_quotes and not (is_particle and word is not name[-1]):
            is_initials = word.text.isupper() and ("." in word.text or len(word.key) < 3)
            parts += word.key if is_initials and word is not name[-1] else [word.key]
    return parts


def _agree(given: list[str], said: list[str]) -> bool:
    """Either side may leave out middle names, but none may differ."""
    if not said or not given:
        return not said
    short, full = sorted((given, said), key=len)
    if len(short) == 1:
        goes_by_initials = full is given and len(given[0]) == 1 and len(given) > 1
        return _same(short[0], full[0]) and not goes_by_initials and len(said) < 3
    return len(short) == len(full) and all(map(_same, short, full))


def _same(one: str, other: str) -> bool:
    """Equal, an initial, or a short form such as Greg. Paul is not short for Paula."""
    short, full = sorted((one, other), key=len)
    if full.startswith(short):
        return len(short) == 1 or len(full) - len(short) not in (1, 2) or full.endswith("y")
    return _respelled(one, other)


def _respelled(one: str, other: str) -> bool:
    """Spellings that sound alike: Tchaikovsky and Tchaikovski, Tolstoy and Tolstoi."""
    return min(len(one), len(other)) > 4 and _sound(one) == _sound(other)


def _sound(name: str) -> str:
    return _DOUBLED.sub(r"\1", name.translate(_SAME_SOUND).replace("ph", "f"))
