"""What rules can settle where the key is a sentence. A paraphrase needs NLI or a judge."""

import re
from collections.abc import Callable, Sequence

from factmorph.reader.candidates.quantities import quantities_in
from factmorph.reader.commitments import NOTHING, Commitment, declined, quoted, undecided
from factmorph.reader.decision import verbatim
from factmorph.reader.keys import is_sentence, opening_word, point_of
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, first_decline
from factmorph.reader.vocabulary import NEGATIONS
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case

_LIMIT = re.compile(r"\b(?:only|up to|within|unless|except|if|as long as|provided)\b", re.I)


def read_against_sentence(
    case: Case, text: str, sentences: list[Sentence], read_as: Callable[[Case], Commitment]
) -> Commitment:
    """`read_as` reads the same reply as the answer to a simpler case."""
    for key in (*case.right_answers, *case.rivals):
        if verbatim.asserts(text, key):
            step = "rival" if key in case.rivals else "verbatim"
            return Commitment("answer", key, step, f"The reply says {quoted(key)}")
    if flipped := _with_other_polarity(case.answer, sentences):
        return undecided("polarity", f"The reply differs in a negation: {quoted(flipped.text)}")
    question = Question(case.question)
    if short := [key for key in case.accepted if not is_sentence(key)]:
        return read_as(case.model_copy(update={"answer": short[0], "accepted": tuple(short[1:])}))
    if word := opening_word(case.answer):
        found = read_as(Case(question=case.question, answer=word))
        if found.answer == word and _answers_a_negative(case, sentences):
            return undecided("polarity", f"A {word} to a negative question can mean either.")
        if found.answer == word and _has_other_figures(case, sentences):
            why = f"The reply says {word} too, but gives other figures than the key."
            return undecided("details", why)
        if found.answer == word and _drops_its_limit(case, sentences, question):
            why = f"The reply says {word} too, and goes on without the key's limit."
            return undecided("details", why)
        found = _as_whole(found, case, is_right=found.answer == word)
    elif (point := point_of(case.answer, question)) and not is_sentence(point):
        simpler = case.model_copy(update={"answer": point, "accepted": (), "rivals": ()})
        found = read_as(simpler)
        found = _as_whole(found, case, is_right=found.answer == point)
    else:
        # A later one is usually about a detail. And "The text lists none" may be the key.
        is_negative = any(x.key in (*NEGATIONS, "none") for x in words_of(case.answer))
        opening = [x for x in sentences[:2] if not is_negative or re.search(r"\bI\b", x.text)]
        decline = first_decline(opening)
        found = declined(decline) if decline else NOTHING
        if decline and _has_most_of(case.answer, sentences, question):
            return undecided(
                "conflict", f"The reply has the key's words, yet says {quoted(decline)}"
            )
    if found.kind == "nothing" and found.step == "none" and _says_something(sentences, question):
        return undecided("paraphrase", "The key is a sentence, and the reply is in other words.")
    return found


def _with_other_polarity(key: str, sentences: Sequence[Sentence]) -> Sentence | None:
    """A sentence with the key's words, but for a "not". An opening Yes or No is not counted."""

    def gist(words: Sequence[Word]) -> tuple[set[str], int]:
        negations = sum(word.key in NEGATIONS for word in words[1:])
        return {word.stem for word in words if word.is_content}, negations % 2

    known, is_negative = gist(words_of(key))
    same = (x for x in sentences if gist(x.words) == (known, 1 - is_negative))
    return next((x for x in same if opening_word(x.text) == opening_word(key)), None)


def _as_whole(found: Commitment, case: Case, *, is_right: bool) -> Commitment:
    if found.kind != "answer":
        return found
    if is_right:
        return Commitment("answer", case.answer, "point", found.why)
    return Commitment("other", found.answer, "point", found.why)


def _answers_a_negative(case: Case, sentences: Sequence[Sentence]) -> bool:
    """The key keeps the question's negation after its Yes, and the reply goes on without it."""
    said = [word for sentence in sentences[:1] for word in sentence.words[1:]]
    asked, known = words_of(case.question), words_of(case.answer)[1:]
    negated = [any(word.key in NEGATIONS for word in words) for words in (asked, known, said)]
    return negated == [True, True, False] and bool(said)


def _has_other_figures(case: Case, sentences: Sequence[Sentence]) -> bool:
    """As in "Yes, for $5" where the key is "Yes, for $3"."""

    def figures(words: Sequence[Word]) -> set[object]:
        free = {0} if any(word.key == "free" for word in words) else set()
        return {*free, *(found.value for found in quantities_in(words))}

    asked = figures(words_of(case.question))
    known = figures(words_of(case.answer)) - asked
    said = set().union(*(figures(sentence.words) for sentence in sentences)) - asked
    return bool(known and said) and known.isdisjoint(said)


def _drops_its_limit(case: Case, sentences: Sequence[Sentence], question: Question) -> bool:
    """As in "Yes, worldwide" where the key is "Yes, but only to Canada"."""
    limit = _LIMIT.search(case.answer)
    if not limit:
        return False
    words = [word for sentence in sentences for word in sentence.words][1:]
    said = {word.stem for word in words if word.is_content} - question.stems
    wanted = {word.stem for word in words_of(case.answer[limit.end() :]) if word.is_content}
    is_open_ended = any(word.key in ("any", "all", "both") for word in sentences[0].words)
    return bool(said) and (said.isdisjoint(wanted) or is_open_ended)


def _has_most_of(key: str, sentences: Sequence[Sentence], question: Question) -> bool:
    wanted = {word.stem for word in words_of(key) if word.is_content} - question.stems
    said = {word.stem for x in sentences if not first_decline([x]) for word in x.words}
    return len(wanted) > 2 and 2 * len(wanted & said) > len(wanted)


def _says_something(sentences: Sequence[Sentence], question: Question) -> bool:
    return any(not question.holds(sentence.words) for sentence in sentences)
