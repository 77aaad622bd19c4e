"""Whether a question is only its sentence with the value taken out.

Such a fact needs no trust in a model's reading. Most sound questions are freer than this, so it is
asked only of a model that is easily misled.
"""

import re
from typing import NamedTuple

from factmorph.drafting.checks import stems
from factmorph.drafting.passages import Passage
from factmorph.reader.words import words_of
from factmorph.records.drafting import DraftedFact

_FRAME = stems("use used using long much many take need get type kind amount number address")
"""Words that any question may add or leave out."""
_BOUNDS = frozenset({"before", "after", "until", "over", "under", "above", "below", "most"})
"""Small words that count as much as the others."""
_KIND_ASKED = re.compile(
    r"\b(?:(?:what|which) (?:type of |kind of |is the name of the )?|how many )"
    r"(\w+(?<!s)(?<!ed)\b|\w+(?= (?:are|were|do|did|can|should|must|will|have|of)\b))",
    re.IGNORECASE,
)
"""The "tool" of "Which tool books a desk?", but not the verb of "What causes delays?"."""
_CLAUSE_END = re.compile(r"[,;] | [-–—]+ |—| ?[()] ?| (?=(?:but|because|unless|then) )")
_CONDITION = re.compile(r"(?:if|unless|when|while|once|for|after|before|except)\b", re.IGNORECASE)
_NEGATIVE = re.compile(r"\b(?:not?|non|none|nor|never|cannot|without)\b|n['’]t", re.IGNORECASE)
_OTHERS_BEFORE = re.compile(r"(?:\b(?:and|or|like|including|than)|/|&) ?(?:the |an? |your )?$")
_OTHERS_AFTER = re.compile(r"\W{0,2}(?:\w+,? )?(?:and|or|&)\b|/|, [A-Z]| is (?:also )?(?:an?|one) ")
_IS_ADDRESS = re.compile(r"\w[@._]\w|^#")
_PREPOSITION = r"\b(as|at|by|for|from|in|into|of|on|through|to|via|with)"
_LEADS_TO_THE_VALUE = re.compile(_PREPOSITION + r" (?:the |an? |our |your )?[\"“]?$")
_ENDS_THE_QUESTION = re.compile(_PREPOSITION + r"\?$")
_POINTS_BACK = re.compile(r"\s*(?:it|they|he|she|this|these|that|those)\b", re.IGNORECASE)
_PASSIVE = re.compile(r"\b(?:is|are|was|were|be) (\w+ed) (?:by|with)\b")
_HELPING_VERB = "(?:do|does|did|should|must|can|will) "
_HAS_A_SUBJECT = re.compile(_HELPING_VERB + r"(?:you|I|we|the|an?)\b")


class _Cut(NamedTuple):
    """A sentence around its value."""

    before: str
    value: str
    after: str

    @property
    def clause(self) -> tuple[str, str]:
        """The words of the value's own clause, on each side of it."""
        return _CLAUSE_END.split(self.before)[-1], _CLAUSE_END.split(self.after)[0]

    @property
    def conditions(self) -> list[str]:
        others = _CLAUSE_END.split(self.before)[:-1] + _CLAUSE_END.split(self.after)[1:]
        return list(filter(_CONDITION.match, others))


def is_literal(question: str, fact: DraftedFact, passage: Passage) -> bool:
    parts = re.split(f"({re.escape(fact.value)})", fact.quotation, flags=re.IGNORECASE)
    if len(parts) != len(_Cut._fields):
        return False  # Unless the value stands just once, its place is not known.
    cut = _Cut(*parts)
    return (
        _is_one_exact_thing(cut)
        and adds_nothing(question, fact.quotation, passage)
        and _leaves_little_out(question, cut)
        and _keeps_the_order(question, cut)
        and _asks_for_the_values_place(question, cut)
        and _fits_no_other_sentence(question, fact, passage)
    )


def _is_one_exact_thing(cut: _Cut) -> bool:
    """A name, a figure or an address, with no other beside it."""
    words = [word for word in words_of(cut.value) if word.is_content]
    is_name = 2 * sum(word.is_proper for word in words) >= len(words)
    is_exact = is_name or _IS_ADDRESS.search(cut.value) or any(word.is_number for word in words)
    has_others = _OTHERS_BEFORE.search(cut.before) or _OTHERS_AFTER.match(cut.after)
    return bool(is_exact and not has_others)


def adds_nothing(question: str, sentence: str, passage: Passage) -> bool:
    """Whether each word of the question is in the sentence, the prose before it or a heading."""
    texts = [each.text for each in passage.sentences]
    # The item before an item is about something else.
    earlier = texts[: texts.index(sentence)][-1:]
    lead = [text for text in earlier if f"- {text}" not in passage.text]
    context = [passage.title, *lead, sentence, *_KIND_ASKED.findall(question)]
    return {*_terms(question)} <= {*_terms(" ".join(context))}


def _leaves_little_out(question: str, cut: _Cut) -> bool:
    """It has the words beside the value, and most of its clause and of any condition."""
    left, right = cut.clause
    said, asked = [f"{left} {right}", *cut.conditions], {*_terms(question)}
    return (
        {*_terms(left)[-1:], *_terms(right)[:1]} <= asked
        and all(2 * len(asked & {*terms}) > len({*terms}) for terms in map(_terms, said))
        # A negative question has many right answers, and a positive one would be false.
        and not any(map(_NEGATIVE.search, [question, *said]))
    )


def _keeps_the_order(question: str, cut: _Cut) -> bool:
    """The same words say something else in another order, or in the other voice."""
    clause = " ".join(cut.clause)
    said, kind = _terms(clause), _terms(" ".join(_KIND_ASKED.findall(question)))
    shared = (x for x in dict.fromkeys(_terms(question)) if x in said and x not in kind)
    rest = iter(said)
    return all(x in rest for x in shared) and all(x in question for x in _PASSIVE.findall(clause))


def _asks_for_the_values_place(question: str, cut: _Cut) -> bool:
    """Of "Clerks upload it into Ledger", "Who uploads it?" does not ask for Ledger."""
    left, right = cut.clause
    if _POINTS_BACK.match(left):
        return False  # Only a reader can tell what "they" are.
    leading = "".join(_LEADS_TO_THE_VALUE.findall(left))
    if ending := _ENDS_THE_QUESTION.search(question):
        return ending[1] == leading
    if not question.casefold().startswith("who"):
        return True
    is_doer = leading == "by" or not stems(left) or re.match(_HELPING_VERB, right.lstrip())
    return leading in ("", "by") and not (is_doer and _HAS_A_SUBJECT.search(question))


def _fits_no_other_sentence(question: str, fact: DraftedFact, passage: Passage) -> bool:
    telling = {*_terms(question)} & {*_terms(fact.quotation)} - {*_terms(passage.title)}
    others = (x.text for x in passage.sentences if fact.value.casefold() not in x.text.casefold())
    return not any(telling <= {*_terms(text)} for text in others)


def _terms(text: str) -> list[str]:
    words = (word for word in words_of(text) if word.is_content or word.key in _BOUNDS)
    return [word.stem for word in words if word.stem not in _FRAME]
