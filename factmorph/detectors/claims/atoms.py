"""Cutting statements into atomic claims with a language model, whose work is checked."""

import re
from collections.abc import Container, Sequence

from factmorph.detectors.claims.evidence import coverage
from factmorph.detectors.claims.judge_verifier import NoReply, failure, grouped_replies
from factmorph.detectors.claims.statements import Statement, statements
from factmorph.generators.rewrites import lines_of
from factmorph.harness import Request
from factmorph.harness.calls import Ask
from factmorph.records.replies import Reply
from factmorph.text.words import lower_words

Spans = Sequence[Container[tuple[int, int]]]

NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|none|cannot|without)\b|n['’]t\b", re.I)

_PROMPT = """\
{context}Sentence: {sentence}

List the separate facts that the sentence states, one a line, each a full sentence with names in \
place of pronouns. Add nothing."""
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_FAITHFUL = 0.6
"""The least share of a claim's terms that its source has, and of a sentence's that claims keep."""


def split_answers(
    answers: Sequence[tuple[str, str]],
    ask: Ask | None,
    max_tokens: int | None = None,
    only: Spans | None = None,
) -> list[list[Statement] | NoReply]:
    """The claims of each (answer, question). Without `ask`, they are its statements."""
    stated = [statements(answer, question) for answer, question in answers]
    sources = [
        [
            (each, _context(question, group, at))
            for at, each in enumerate(group)
            if only is None or each.span in only[number]
        ]
        for number, ((_, question), group) in enumerate(zip(answers, stated, strict=True))
    ]
    if ask is None:
        return [[statement for statement, _ in group] for group in sources]
    return atomic_claims(sources, ask, max_tokens)


def atomic_claims(
    sources: Sequence[Sequence[tuple[Statement, str]]], ask: Ask, max_tokens: int | None
) -> list[list[Statement] | NoReply]:
    """One call for each statement, with the context that names what it is about."""
    requests = [[_request(*source, max_tokens) for source in group] for group in sources]
    return [
        failure(replies)
        or [
            statement._replace(text=claim)
            for (statement, context), reply in zip(group, replies, strict=True)
            for claim in _claims(statement.text, context, reply)
        ]
        for group, replies in zip(sources, grouped_replies(requests, ask), strict=True)
    ]


def _context(question: str, group: Sequence[Statement], at: int) -> str:
    earlier = dict.fromkeys(group[n].text for n in (0, at - 1) if 0 <= n < at)
    return " ".join([question, *earlier]).strip()


def _request(statement: Statement, context: str, max_tokens: int | None) -> Request:
    prompt = _PROMPT.format(context=context and f"Context: {context}\n", sentence=statement.text)
    return Request(prompt=prompt, temperature=0, max_tokens=max_tokens)


def _claims(sentence: str, context: str, reply: Reply) -> list[str]:
    """The sentence stays whole if the model's claims would add to it or lose part of it.

    Otherwise a model that drops or corrects a false detail would raise the score.
    """
    source = f"{context} {sentence}"
    numbers = set(_NUMBER.findall(source))
    claims = [
        line
        for line in dict.fromkeys(lines_of(reply.text))
        if len(line.split()) > 1
        and not line.endswith((":", "?"))
        and not line.startswith(("Context:", "Sentence:"))
        and coverage(line, source) >= _FAITHFUL
        and _adds_to(line, context, sentence)
        and numbers.issuperset(_NUMBER.findall(line))
        and _names(line) <= set(lower_words(source))
    ]
    kept = " ".join(claims)
    faithful = (
        reply.finish == "stop"
        and coverage(sentence, kept) >= _FAITHFUL
        and set(_NUMBER.findall(sentence)).issubset(_NUMBER.findall(kept))
        and _names(sentence) <= set(lower_words(kept))
        and bool(NEGATION.search(sentence)) == bool(NEGATION.search(kept))
    )
    return claims if faithful else [sentence]


def _adds_to(claim: str, context: str, sentence: str) -> bool:
    """A fact copied from the context would be counted twice."""
    return coverage(claim, sentence) >= coverage(claim, context) or coverage(claim, context) < 1


def _names(text: str) -> set[str]:
    """Capitalised words, but not those that may only open a sentence."""
    return {word.casefold() for word in re.findall(r"(?<=[^.?!:] )[A-ZÀ-Þ]\w+", text)}
