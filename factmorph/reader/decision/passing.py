"""Whether a reply that names the key does so only in passing, and means something else."""

import re
from collections.abc import Sequence

from factmorph.reader.candidates import RELEVANT, Candidate, Exchange, is_labelled, relevance
from factmorph.reader.decision import explains, listed_with
from factmorph.reader.decision.exclusion import is_near
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses, clauses_of
from factmorph.reader.vocabulary import NATIONALITIES, NEGATIONS, PREPOSITIONS, WORDS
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
    r"| lacks| lost to| (?:is|are) (?:no longer|coming soon|a common (?:guess|mistake))| used to be"
    r"| was (?:\w+ ){1,3}until)\b"
)
_WITHIN = re.compile(r"(?:, [A-Z][\w ]*)*(?:,|,? in)(?: the)? ")
_COPULAS = frozenset({"is", "was", "are", "were"})
_FEW_WORDS = 3
"""In a longer question, a name stands beside some word of it by chance."""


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
    other = _in_the_keys_place(firm, offered, question)
    if other and not _is_step_of_the_proof(other, exchange.case):
        return other.clause
    if all(_is_an_afterthought(c, sentences[c.sentence], question) for c in firm):
        return first.clause
    if question.wants_place or any(_is_tied(c, sentences[c.sentence], question) for c in firm):
        return None
    # The key's clauses have none of the question's words, and another one has them all.
    ours = {c.clause.text for c in mine}
    others = [x for x in clauses_of(sentences[: first.sentence + 1]) if x.text not in ours]
    others += (c.clause for c in offered if c.sentence == first.sentence and not c.fit)
    telling = (
        x for x in others if question.relevance(x.words) == 1 and 0 < _news_in(x, question) < 3
    )
    found = next((x for x in telling if not _names_a_step(x, offered, exchange.case)), None)
    return found or (Sentence(exchange.decline) if exchange.decline and question.subject else None)


def stands_alone(key: Candidate, offered: Sequence[Candidate], exchange: Exchange) -> bool:
    """Whether the key's clause takes up the question, with no other name in or before it."""
    question = exchange.question
    others = (c for c in offered if c.sentence <= key.sentence and c.answer != key.answer)
    is_tied = _is_tied(key, exchange.sentences[key.sentence], question)
    return is_tied and not any(_is_new_name(other, question) for other in others)


def _in_the_keys_place(
    mine: Sequence[Candidate], offered: Sequence[Candidate], question: Question
) -> Candidate | None:
    """A name that stands beside what is asked, or acts on the key: "Croatia beat France"."""
    asked = question.predicate or question.subject
    ours = [c for key in mine for c in listed_with(key, offered)[0]]
    is_placed = any(_follows_a_copula(c) or _neighbours(c, question) & asked for c in ours)
    for other in offered:
        if other.sentence != mine[0].sentence or other in ours or not _is_new_name(other, question):
            continue
        if question.wants_place and any(_lies_within(other, key) for key in mine):
            continue
        is_beside = len(asked) <= _FEW_WORDS and _neighbours(other, question) & asked
        if (is_beside and not is_placed) or all(_acts_on(other, key, question) for key in mine):
            return other
    return None


def _lies_within(place: Candidate, key: Candidate) -> bool:
    """As in "Leiden in the Netherlands"."""
    between = key.clause.text[place.words[-1].end : key.words[0].start]
    return place.clause is key.clause and bool(_WITHIN.fullmatch(between))


def _is_an_afterthought(found: Candidate, sentence: Sentence, question: Question) -> bool:
    """As in "A approves it, and B gets a copy", to "Who approves it?"."""
    joint = re.search(rf", and (?:\w+ )?{re.escape(found.text)}", sentence.text)
    if not joint or not question.wants_person:
        return False
    before = {word.stem for word in sentence.words if word.end <= joint.start()}
    after = {word.stem for word in found.clause.words[found.span.last + 1 :] if word.is_content}
    return bool(before & question.predicate and after) and after.isdisjoint(question.stems)


def _is_new_name(found: Candidate, question: Question) -> bool:
    asked = (is_near(word, other) for word in found.words for other in question.words)
    is_known = any(word.key in NATIONALITIES for word in found.words) or any(asked)
    return not (found.fit or is_known) and any(word.is_proper for word in found.words)


def _follows_a_copula(found: Candidate) -> bool:
    return any(w.key in _COPULAS for w in found.clause.words[: found.span.first][-2:])


def _neighbours(found: Candidate, question: Question) -> set[str]:
    """The word on each side of a name, past an "is" or the "by" or "in" that was asked for."""
    links = _COPULAS | ({"in", "at"} if question.wants_place else set())
    if not any(word.key in _COPULAS for word in question.words):
        links |= {"by"}  # "Who was knighted?" does not ask by whom.
    words, stems = found.clause_words, set[str]()
    for step, edge in ((-1, found.span.first), (1, found.span.last)):
        for at in range(edge + step, len(words) if step > 0 else -1, step):
            if words[max(at, at - step)].gap.strip(' "'):
                break
            if words[at].key not in links:
                stems.add(words[at].stem)
                break
    return stems


def _acts_on(actor: Candidate, key: Candidate, question: Question) -> bool:
    between = key.clause.words[actor.span.last + 1 : key.span.first]
    if actor.clause is not key.clause or actor.span.first or len(between) != 1:
        return False
    verb = between[0]
    is_verb = verb.gap == key.words[0].gap == " " and verb.text.endswith(("ed", "beat"))
    return is_verb and verb.stem not in question.stems and not question.wants_place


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
    if not mark and (noun := found.clause.words[found.span.last + 1 : found.span.last + 2]):
        mark = (
            DEMOTED_BY_WHAT_FOLLOWS.match(text, noun[0].end)
            if noun[0].key in question.sorts
            else None
        )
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
