"""The option that a reply picks, by its letter or its text."""

import re
from itertools import pairwise

from factmorph.reader.candidates import RELEVANT, relevance
from factmorph.reader.commitments import (
    NOTHING,
    Commitment,
    conflict,
    declined,
    quoted,
    shortened,
    undecided,
)
from factmorph.reader.decision.mentions import SUMS_UP, ChoiceReply, Mention, Rank, head_of
from factmorph.reader.decision.odd_one import read_exclusion
from factmorph.reader.decision.unfound import unfound
from factmorph.reader.reply import CONCLUSION, Sentence
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

_NONE = re.compile(r"\b(?:none|neither|all) of (?:the(?:se|m)?|those)\b", re.IGNORECASE)
_JOINER = re.compile(r"\W*+(?:(and|or)(?: maybe| possibly| perhaps)?\W++)?(?:option\W++)?", re.I)


def read_choice(case: Case, sentences: list[Sentence], *, cut_off: bool) -> Commitment:
    reply = ChoiceReply(case, sentences, cut_off=cut_off)
    pick = _read_pick(reply)
    return read_exclusion(reply, pick) if case.is_negated else pick


def _read_pick(reply: ChoiceReply) -> Commitment:
    best = max((mention.rank for mention in reply.mentions), default=Rank.REVIEWED)
    picks = [mention for mention in reply.mentions if mention.rank == best]
    if best < Rank.CONCLUDED:
        return _without_a_pick(reply, picks if best else [])
    pick = picks[-1] if best == Rank.ANNOUNCED else picks[0]
    # An unannounced pick yields only to a conclusion, and an opening one then stands against it.
    for other in reply.mentions if best < Rank.ANNOUNCED else ():
        if other.rank >= Rank.CONCLUDED and other.sentence > pick.sentence:
            text = reply.sentences[other.sentence].text
            concludes = CONCLUSION.search(text) or SUMS_UP.match(text)
            if concludes and pick.rank == Rank.CONCLUDED:
                pick = other
            elif other.letter != pick.letter and (concludes or pick.rank == Rank.CONCLUDED):
                return _torn(pick, other)
    return _commitment(reply, pick)


def _without_a_pick(reply: ChoiceReply, mentioned: list[Mention]) -> Commitment:
    """Nothing is announced or concluded, so the reply must speak of one option above the rest."""
    is_reviewed = any(mention.rank == Rank.REVIEWED for mention in reply.mentions)
    if mentioned and not is_reviewed:
        pick = max(mentioned, key=lambda mention: _weight(reply, mention))
        rivals = [other for other in mentioned if other.letter != pick.letter]
        lines = [
            m for m in mentioned if len(reply.sentences[m.sentence].text) < m.end - m.start + 2
        ]
        if len({line.letter for line in lines}) > 1:
            return conflict(lines[0].letter, lines[-1].letter)
        is_ahead = all(_weight(reply, other) < _weight(reply, pick) for other in rivals)
        is_ahead = is_ahead and not any(_is_set_against(reply, pick, other) for other in rivals)
        is_brief = len(reply.sentences) <= 3 or pick.sentence == 0
        if not rivals or (is_brief and (is_ahead or _is_a_list(reply, pick))):
            return _commitment(reply, pick)
        return _torn(pick, rivals[0])
    if reply.exchange.decline and not mentioned:
        return declined(reply.exchange.decline)
    if none := next((found.text for found in reply.sentences if _NONE.search(found.text)), None):
        return Commitment("other", None, "denial", f"The reply picks no one option: {quoted(none)}")
    if all(head_of(s) and len(reply.without_options(s.text)) < 5 for s in reply.sentences):
        return NOTHING
    strangers = (c for c in reply.offered if not c.fit and len(c.text) > 1)
    other = next((c for c in strangers if relevance(c, reply.question) >= RELEVANT), None)
    if other is None or reply.cut_off or is_reviewed or len(reply.sentences) > 3:
        return unfound(reply.case, reply.sentences, cut_off=reply.cut_off)
    why = f"The reply gives {quoted(other.text)}, which is none of the options."
    return Commitment("other", shortened(other.text), "mismatch", why)


def _is_set_against(reply: ChoiceReply, pick: Mention, other: Mention) -> bool:
    """In "A causes rickets, while scurvy comes from B", each has a part of the question."""
    if not (pick.candidate and other.candidate):
        return False
    ours, theirs = ({w.stem for w in x.clause.words} for x in (pick.candidate, other.candidate))
    return bool(reply.question.predicate & theirs - ours)


def _is_a_list(reply: ChoiceReply, pick: Mention) -> bool:
    return len(reply.sentences) == 1 and len(_joined(reply, pick)) > 1


def _weight(reply: ChoiceReply, mention: Mention) -> float:
    """A letter outweighs a name, which counts by how much of the question its clause repeats."""
    return relevance(mention.candidate, reply.question) if mention.candidate else 2


def _torn(one: Mention, other: Mention) -> Commitment:
    why = f"The reply speaks of {one.letter} and {other.letter}, and no rule can tell its pick."
    return undecided("none", why)


def _joined(reply: ChoiceReply, pick: Mention) -> list[tuple[str, str]]:
    """The options that are listed with a pick, each with the word that joins it on."""
    text = reply.sentences[pick.sentence].text
    beside = [mention for mention in reply.mentions if mention.sentence == pick.sentence]
    letters = [mention for mention in beside if mention.candidate is None]
    beside = letters if len(letters) > 1 or len(beside) == len(letters) else beside
    group = [beside[0]]
    joiners = {beside[0].letter: ""}
    for one, other in pairwise(beside):
        gap = reply.without_options(text[one.end : other.start])
        joiner = _JOINER.fullmatch(gap)
        is_label = bool(one.candidate) != bool(other.candidate) and joiner and not joiner[1]
        if joiner and not re.match(r"\)?\. ", gap[-2:]):
            group.append(other)
            if not is_label:
                joiners.setdefault(other.letter, (joiner[1] or "").lower())
        elif any(mention.letter == pick.letter for mention in group):
            break
        else:
            group, joiners = [other], {other.letter: ""}
    return list(joiners.items())


def _commitment(reply: ChoiceReply, pick: Mention) -> Commitment:
    text = reply.sentences[pick.sentence].text
    if (listed := _joined(reply, pick))[1:]:
        (first, _), (last, joiner) = listed[0], listed[-1]
        if joiner != "and" or pick.rank < Rank.CONCLUDED:
            return conflict(first, last)
        why = f"The reply calls both {first} and {last} right, and only one is: {quoted(text)}"
        return Commitment("other", None, "letter", why)
    if pick.candidate:
        labels = (m for m in reply.mentions if m.sentence == pick.sentence and not m.candidate)
        label = next((m for m in labels if 0 < pick.start - m.end < 8), None)
        if label is None:
            why = f"The reply names option {pick.letter}: {quoted(pick.candidate.text)}."
            return Commitment("answer", pick.letter, "option", why)
        pick = label
    return _by_letter(reply, pick)


def _by_letter(reply: ChoiceReply, pick: Mention) -> Commitment:
    text, option = reply.sentences[pick.sentence].text, reply.options[pick.letter]
    label = text[pick.end :].lstrip('.):- ("').removeprefix("the ")
    beside = [c for c in reply.offered if c.sentence == pick.sentence and c.text != pick.letter]
    named = next((c.answer for c in beside if label.startswith(c.text)), None)
    is_its_own = named == pick.letter or label.lower().startswith(option.lower().rstrip("."))
    # After "The answer is B." comes a new sentence, which may be about another option.
    is_remark = text[pick.end :].startswith(". ") and any(map(str.islower, label.split()[1:]))
    is_remark = is_remark and pick.start > 1
    if is_its_own or is_remark or not (named or _names_another(label, option)):
        start = 0 if pick.end < 60 else text.rfind(" ", 0, pick.start - 30) + 1
        return Commitment(
            "answer", pick.letter, "letter", f"The reply picks {quoted(text[start:])}"
        )
    if reply.case.answer in (pick.letter, named):
        return conflict(pick.letter, label)
    why = f"The letter and the text of {quoted(text)} differ, and both are wrong."
    return Commitment("other", None, "letter", why)


def _names_another(label: str, option: str) -> bool:
    """Whether the text after a letter is a name that has nothing to do with that option."""
    words = words_of(label)
    if not words or label.isupper() or not all(w.is_proper or w.is_number for w in words):
        return False
    known = words_of(option)
    stems = {word.stem[:4] for word in known if not word.is_number or len(known) == 1}
    return not any(
        word.stem[:4] in stems or word.key in ("correct", "explanation") for word in words
    )
