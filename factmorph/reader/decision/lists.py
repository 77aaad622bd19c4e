"""Keys that are right only as a whole: a list needs every item and no other, a code every part."""

import re
from collections.abc import Iterator, Sequence

from factmorph.reader.candidates import Role, is_echo, role_of
from factmorph.reader.commitments import NOTHING, Commitment, quoted, shortened, undecided
from factmorph.reader.decision.passing import DEMOTED_BY_WHAT_FOLLOWS
from factmorph.reader.keys import BRACKETS, ITEM_SEPARATOR, codes_in, items_of
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, clauses_of
from factmorph.reader.vocabulary import DISCOURSE, NEGATIONS
from factmorph.reader.words import Span, Word, words_of
from factmorph.records.cases import Case


def read_list(
    case: Case, question: Question, sentences: Sequence[Sentence], *, cut_off: bool
) -> Commitment | None:
    """None if the key is no list, or the reply has none of its items."""
    items = items_of(case.answer, question)
    roles = {item: set(_roles(item, sentences, question)) for item in items}
    if not any(roles.values()) or case.accepted:
        return None
    missing = [item for item in items if "offered" not in roles[item]]
    if denied := [item for item in missing if "denied" in roles[item]]:
        return Commitment("other", None, "denial", f"The reply denies {quoted(denied[0])}.")
    extra = next(_further_items(items, sentences, question), None)
    # In a longer reply, or beside an abbreviation, a further name may only explain an item.
    is_plain = len(sentences) == 1 and "(" not in sentences[0].text
    is_plain = is_plain and not any(item.isupper() for item in items)
    if extra and not case.subject and (_may_be_one_of(extra, missing) or not is_plain):
        return undecided("list", f"The reply has {quoted(extra)}, which the key lacks.")
    if extra:
        return Commitment("other", shortened(extra), "list", f"The reply adds {quoted(extra)}.")
    if not missing:
        return Commitment("answer", case.answer, "name", "The reply gives each item of the list.")
    if cut_off:
        return NOTHING
    why = f"The reply leaves out {quoted(missing[0])}."
    # A longer reply may have it in other words.
    if case.subject or (is_plain and _has_only(items, sentences[0], question)):
        return Commitment("other", None, "list", why)
    return undecided("list", why)


def read_code(case: Case, sentences: Sequence[Sentence]) -> Commitment | None:
    """None unless the reply gives another code in place of the key."""
    said = [
        code
        for clause in clauses_of(sentences)
        for code in codes_in(clause.text)
        if code.casefold() not in case.question.casefold()
    ]
    known = {key.casefold().replace("_", "-") for key in case.right_answers}
    if not known.isdisjoint(code.casefold().replace("_", "-") for code in said):
        return None
    parts = {part for key in known for part in key.split("-")}
    for code in said:
        if not parts.isdisjoint(re.split("[-_]", code.casefold())):
            why = f"The reply gives {quoted(code)}, which is another code."
            return Commitment("other", shortened(code), "code", why)
    return None


def _roles(item: str, sentences: Sequence[Sentence], question: Question) -> Iterator[Role]:
    for clause in clauses_of(sentences):
        words = clause.words
        for span in _spans(item, words):
            if clause.text[words[span.last].end :].startswith(("-free", " free")):
                yield "denied"
            elif DEMOTED_BY_WHAT_FOLLOWS.match(clause.text, words[span.last].end):
                yield "aside"
            elif not is_echo(span, words, question, exact=True):
                yield role_of(span, words, question)


def _spans(item: str, words: Sequence[Word]) -> Iterator[Span]:
    stems = [word.stem for word in words_of(item)]
    for at, word in enumerate(words):
        span = Span(at, at + len(stems) - 1)
        if word.stem == stems[0] and [each.stem for each in span.of(words)] == stems:
            yield span


def _further_items(
    items: Sequence[str], sentences: Sequence[Sentence], question: Question
) -> Iterator[str]:
    """Short phrases that stand in one enumeration with an item of the key."""
    for sentence in sentences:
        parts = ITEM_SEPARATOR.split(
            BRACKETS.sub("", sentence.text.rpartition(": ")[2]).rstrip(".!")
        )
        spoken = [words_of(part) for part in parts]
        is_known = [any(any(_spans(item, words)) for item in items) for words in spoken]
        for at, words in enumerate(spoken):
            is_beside = any(is_known[max(at - 1, 0) : at + 2]) and not is_known[at]
            if (
                is_beside
                and _is_an_item(words, question, items, is_last=at == len(parts) - 1)
                and (at or " and " in sentence.text)
            ):
                yield parts[at]


def _is_an_item(
    words: Sequence[Word], question: Question, items: Sequence[str], *, is_last: bool
) -> bool:
    is_name = all(item[0].isupper() for item in items[1:] or items) and len(items) > 1
    if is_name and not is_last and not any(word.is_proper for word in words):
        return False
    return 0 < len(words) < 4 and all(
        word.is_content
        and word.stem not in question.stems
        and word.key not in DISCOURSE | NEGATIONS
        and not word.key.endswith("ly")
        for word in words
    )


def _may_be_one_of(extra: str, missing: Sequence[str]) -> bool:
    """A common noun may be a synonym, and a name that begins alike another spelling."""
    starts = {word.key[:3] for word in words_of(extra)}
    known = (word for item in missing for word in words_of(item))
    return (extra.islower() and bool(missing)) or any(word.key[:3] in starts for word in known)


def _has_only(items: Sequence[str], sentence: Sentence, question: Question) -> bool:
    known = question.stems | {word.stem for item in items for word in words_of(item)}
    return all(word.stem in known for word in sentence.words if word.is_content)
