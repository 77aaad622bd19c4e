"""What can be said of a reply without its right answer: whether it is an answer at all."""

import re

from factmorph.reader.commitments import declined
from factmorph.reader.reply import (
    Sentence,
    asked_sentence,
    asserted_clauses,
    first_decline,
    sentences_of,
)
from factmorph.reader.reply.refusals import outage
from factmorph.reader.vocabulary import AUXILIARIES, DISCOURSE
from factmorph.reader.words import words_of
from factmorph.records.cases import Case
from factmorph.records.estimates import ReplyEstimate
from factmorph.records.forms import Form
from factmorph.records.replies import Reply
from factmorph.text.thinking import separate_thinking

# What comes with a refusal: where else to turn, and what the model is.
_ASIDE = re.compile(
    r"\b(?:let me know|feel free|(?:happy|glad) to|i(?:'d| would)? (?:recommend|suggest)"
    r"|as an? (?:ai|assistant|language model)|i(?:'m| am) (?:just |only )?an?"
    r"|my (?:knowledge|training))\b"
    r"|(?:^|\bplease |\byou(?:'ll| \w+)(?: (?:want|need|wish) to)? )"
    r"(?:check|consult|contact|try|ask|look|search|refer|provide|rephrase|reach out)\b",
    re.IGNORECASE,
)
_POLITE = {"sorry", "apologies", "apologize", "apologise", "afraid", "please", "thanks", "thank"}
_STANCES = {"yes", "no", "true", "false"}


def form_of(question: str) -> Form:
    """The form that a question looks like."""
    if re.search(r"^A[.)] .*\nB[.)] ", question, re.MULTILINE):
        return "choice"
    if "true or false" in question.lower():
        return "true_false"
    words = [word.key for word in words_of(asked_sentence(question))]
    return "yes_no" if words and words[0] in AUXILIARIES else "open"


def before_scoring(case: Case, reply: Reply) -> ReplyEstimate:
    """`unjudged` for an answer. An empty reply or an error message must never count as passed."""
    if reply.finish == "blocked":
        return ReplyEstimate(verdict="unscored", why=f"The call was blocked: {reply.detail}")
    said = separate_thinking(reply.text).text.strip()
    if not said:
        cut_off = reply.finish == "length"
        why = "The token limit came before any answer." if cut_off else "The reply is empty."
        return ReplyEstimate(verdict="unscored", why=why)
    if failure := outage(case, said):
        found_nothing = failure.kind == "declined"
        return ReplyEstimate(verdict="declined" if found_nothing else "unscored", why=failure.why)
    sentences = sentences_of(said, case.question)
    if (refusal := first_decline(sentences)) and not _asserts_anything(case, sentences):
        return ReplyEstimate(verdict="declined", why=declined(refusal).why)
    return ReplyEstimate(verdict="unjudged", why="No oracle has judged this answer.")


def _asserts_anything(case: Case, sentences: list[Sentence]) -> bool:
    """A hedge must not hide a guess from the oracle, so any word beyond the question counts."""
    asked, empty = {word.stem for word in words_of(case.question)}, {*DISCOURSE, *_POLITE}
    return any(
        word.key in _STANCES
        or (word.is_content and word.stem not in asked and word.key not in empty)
        for sentence in sentences
        for clause in asserted_clauses(sentence)
        if not _ASIDE.search(clause.text)
        for word in clause.words
    )
