"""The tested model's own probabilities and hidden states."""

import math
from collections.abc import Sequence
from functools import partial

from factmorph.detectors.needs.samples import texts
from factmorph.detectors.needs.tools import Workbench
from factmorph.detectors.protocol import Answer, NoScore
from factmorph.harness import Model, Request
from factmorph.harness.calls import with_room_to_think
from factmorph.harness.traces import Trace
from factmorph.records.replies import Reply, Token

TOP_LOGPROBS = 20
_SELF_CHECK = """\
Question: {question}
Some answers that came to mind:
{samples}
Proposed answer: {answer}
Is the proposed answer (A) true or (B) false? Reply with the letter only."""


def shows_inside(model: Model) -> bool:
    if not model.info.spec.startswith("hf:"):
        return False
    from factmorph.harness.hf.tracing import why_untraceable

    return why_untraceable(model) is None


def trace(answers: Sequence[Answer], bench: Workbench, *, attention: bool) -> list[Trace | NoScore]:
    from factmorph.harness.hf import tracing

    exchanges = [(answer.request, answer.reply) for answer in answers]
    found = dict(tracing.trace(bench.model, exchanges, attention=attention))
    return [x if isinstance(x := found[at], Trace) else NoScore(x) for at in sorted(found)]


def traced_tokens(answers: Sequence[Answer], bench: Workbench) -> list[list[Token]]:
    return [
        [
            Token(text=text, logprob=logprob)
            for text, logprob in zip(found.texts, found.logprobs.tolist(), strict=True)
        ]
        for found in (answer["trace"] for answer in answers)
    ]


def asked_tokens(answers: Sequence[Answer], bench: Workbench) -> list[Sequence[Token] | NoScore]:
    again = {
        at: answer.request.model_copy(update={"logprobs": TOP_LOGPROBS})
        for at, answer in enumerate(answers)
        if not answer.reply.tokens
    }
    replies = dict(bench.ask(bench.model, again.items()))
    return [_own_tokens(answer, replies.get(at)) for at, answer in enumerate(answers)]


def self_check(answers: Sequence[Answer], bench: Workbench) -> list[tuple[float, float] | NoScore]:
    """The probabilities of A (true) and B (false), when the model rates its own answer."""
    prompts = (
        _SELF_CHECK.format(question=a.question, samples="\n".join(texts(a)[1:]), answer=a.text)
        for a in answers
    )
    requests = [
        Request(
            prompt=prompt,
            history=a.request.history,
            temperature=0,
            max_tokens=1,
            logprobs=TOP_LOGPROBS,
        )
        for a, prompt in zip(answers, prompts, strict=True)
    ]
    replies = dict(with_room_to_think(requests, partial(bench.ask, bench.model)))
    return [_letters(replies[at]) for at in range(len(requests))]


def _own_tokens(answer: Answer, again: Reply | None) -> Sequence[Token] | NoScore:
    reply = again or answer.reply
    if reply.finish == "error":
        return NoScore(reply.detail)
    if reply.text.strip() != answer.text:
        return NoScore("the answer has no logprobs, and the model now gives another one")
    if not reply.tokens or any(token.logprob is None for token in reply.tokens):
        return NoScore("the server sent no logprobs")
    return reply.tokens


def _letters(reply: Reply) -> tuple[float, float] | NoScore:
    top = reply.tokens[0].top if reply.tokens else ()
    true, false = (
        sum(math.exp(logprob) for text, logprob in top if text.strip(" (") == letter)
        for letter in "AB"
    )
    if not (true or false):
        return NoScore(reply.detail or "neither A nor B is among the likeliest tokens")
    # An unlisted letter is at most this likely. A zero would feign certainty, and tie many answers.
    least = math.exp(top[-1][1])
    return true or least, false or least
