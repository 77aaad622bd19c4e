"""Whether a reply that names the key does so only in passing, and means something else."""

import re
from collections.abc import Sequence

from factmorph.reader.candidates import RELEVANT, Candidate, Exchange, is_labelled, relevance
from factmorph.reader.decision import explains
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses, clauses_of
from factmorph.reader.vocabulary import NEGATIONS, PREPOSITIONS, WORDS
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

_DEMOTED_BY_WHAT_PRECEDES = re.compile(
    r"\b(followed by|second to|next to|behind|ahead of|away from|km from|miles from|reporting to"
    r"|before|either \w+(?: \w+)? or|from \w+ to) (?:the )?$",
    re.IGNORECASE,
)
_SUPERLATIVE = re.compile(r"\bthe (?:most|least|\w{2,}est)\b")
DEMOTED_BY_WHAT_FOLLOWS = re.compile(
    r"(-(?:free|look|like|style|effect)|'s [a-z]+| (?:is|was|comes) (?:the )?(?:second|third|next)"
    r"| (?:is|are) (?:no longer|coming soon|a common (?:guess|mistake))| used to be"
    r"| was (?:\w+ ){1,3}until)\b"
)


def speaks_otherwise(
    mine: Sequence[Candidate], offered: Sequence[Candidate], exchange: Exchange
) -> Sentence | None:
    """The clause that demotes the key, or that answers the question better without it."""
    question = exchange.question
    firm = [c for c in mine if not (_is_demoted(c, question) or _compares_otherwise(c, question))]
    if not firm:
        return mine[0].clause
    sentences, first = exchange.sentences, firm[0]
    if ahead := _picked_ahead(first, offered, exchange):
        return ahead
    if question.wants_place or any(_is_tied(c, sentences[c.sentence], question) for c in firm):
        return None
    # The key's clauses have none of the question's words, and another one has them all.
    others = list(clauses_of(sentences[: first.sentence]))
    others += (c.clause for c in offered if c.sentence == first.sentence and not c.fit)
    telling = (
        x for x in others if question.relevance(x.words) == 1 and 0 < _news_in(x, question) < 3
    )
    found = next((x for x in telling if not _names_a_step(x, offered, exchange.case)), None)
    return found or (Sentence(exchange.decline) if exchange.decline and question.subject else None)


def _news_in(clause: Sentence, question: Question) -> int:
    """A clause that answers has few words besides the question's. With more it gives background."""
    return sum(word.is_content and word.stem not in question.stems for word in clause.words)


def _picked_ahead(
    key: Candidate, offered: Sequence[Candidate], exchange: Exchange
) -> Sentence | None:
    """The top of a ranking, or the question's other alternative, where the key comes after it."""
    question = exchange.question
    if key.clause.listed and _SUPERLATIVE.search(question.text):
        above = (c.clause for c in offered if c.clause.listed and c.sentence < key.sentence)
        return next(above, None)
    joiner = next((at for at, word in enumerate(question.words) if word.key == "or"), 0)
    sides = {word.key for word in question.words[joiner - 1 : joiner + 2 : 2]} if joiner else set()
    ours = {word.key for word in key.words}
    opening = next(asserted_clauses(exchange.sentences[0]), key.clause)
    said = {word.key for word in opening.words}
    is_other = sides & ours and said & (sides - ours) and said.isdisjoint(sides & ours | NEGATIONS)
    return opening if is_other and key.sentence == 0 else None


def _names_a_step(clause: Sentence, offered: Sequence[Candidate], case: Case) -> bool:
    return any(c.clause.text == clause.text and _is_step_of_the_proof(c, case) for c in offered)


def _is_demoted(found: Candidate, question: Question) -> bool:
    """As in "Devices, followed by Cloud" or "Shelley's husband", unless the question says so."""
    text, start = found.clause.text, found.words[0].start
    end = found.words[-1].end - 2 * found.words[-1].text.endswith("'s")
    mark = _DEMOTED_BY_WHAT_PRECEDES.search(text, max(start - 40, 0), start)
    mark = mark or DEMOTED_BY_WHAT_FOLLOWS.match(text, end)
    is_agent = text[:start].endswith((" by ", " is ", " was ")) or not found.span.first
    if not mark or (mark[1].startswith("'s") and not (question.wants_person and is_agent)):
        return False
    return max(words_of(mark[1]), key=lambda word: len(word.text)).stem not in question.stems


def _is_tied(found: Candidate, sentence: Sentence, question: Question) -> bool:
    """Its clause takes up the question, says nothing else, or goes on from what came before."""
    telling = [sum(x.is_content for x in words) for words in (found.clause.words, found.words)]
    goes_on = sentence.words[0].key in {*WORDS["subject_pronouns"], "this", "that", "these"}
    return goes_on or telling[0] <= telling[1] or question.relevance(found.clause.words) > 0


def outranks(earlier: Candidate, best: Candidate, first: Candidate, exchange: Exchange) -> bool:
    """Whether the reply has already answered with something else."""
    question = exchange.question
    theirs, ours = relevance(earlier, question), relevance(best, question)
    if earlier.answer is not None:
        return theirs >= ours and earlier.clause is not best.clause
    if _is_step_of_the_proof(earlier, exchange.case) or earlier.text in question.whole:
        return False
    if is_labelled(earlier, question) and earlier.clause is not first.clause:
        return theirs >= ours or earlier.sentence == first.sentence
    before = earlier.clause.words[: earlier.span.first]
    if question.wants_person and before and before[-1].key in PREPOSITIONS - {"by", "to"}:
        return False  # "At the Olympics" names no one.
    if earlier.clause is first.clause or earlier.fit or "(" in earlier.words[0].gap:
        return False
    if explains(first, earlier, question):
        return False
    is_bare = len(earlier.words) == len(earlier.clause.words)
    if (
        ((question.wants_one and question.subject) or is_bare)
        and theirs == 1
        and earlier.sentence == 0 < first.sentence
    ):
        return True
    is_comparable = any(word.is_proper for word in best.words) and (
        _news_in(earlier.clause, question) < len(earlier.words) + 3
    )
    return is_comparable and theirs >= RELEVANT and theirs > ours


def _is_step_of_the_proof(found: Candidate, case: Case) -> bool:
    """Asked where a painting's creator was born, a reply may well name the painter first."""
    said = {word.key for word in found.words}
    names = (name for spellings in case.names.values() for name in spellings)
    return any(said <= {word.key for word in words_of(name)} for name in names)


def _compares_otherwise(best: Candidate, question: Question) -> bool:
    """To "Which is older, A or B?", the reply "B is younger than A" names B and means A."""
    words = best.clause.words
    than = next((at for at, word in enumerate(words) if word.key == "than"), 0)
    if not than or not any(word.key == "or" for word in question.words):
        return False
    return any(word.stem not in question.stems for word in words[best.span.last + 2 : than])
