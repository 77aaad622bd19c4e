"""Building a `Reply` from raw output: the one place where reasoning is told from the answer."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from factmorph.harness.failures import CallFailed, Rejected
from factmorph.records.replies import Context, Finish, Reply, Token, read_contexts
from factmorph.text.thinking import separate_thinking

MAX_REPLY_BYTES = 16 * 2**20
_PROBE = "\0"
"""Put beside a text, it shows whether that place counts as reasoning."""
# OpenAI and vLLM write -9999 where they mean minus infinity.
_MINUS_INFINITY = -9999
_MARK = re.compile(r"<[^<>]+>|\[[^\[\]]+\]")
_SLACK = 4
"""Tokens that a server may count besides those of the text."""


def build_reply(
    output: str,
    *,
    thinking: str = "",
    finish: Finish = "stop",
    starts_thinking: bool = False,
    tokens: Sequence[Token] | None = None,
    prompt_tokens: int | None = None,
    completion_tokens: int | None = None,
) -> Reply:
    """`starts_thinking` says that the prompt itself opened a reasoning block."""
    said, inline_thinking = separate_thinking("<think>" * starts_thinking + _encodable(output))
    text = said.strip()
    thinking = "\n".join(filter(None, (_encodable(thinking).strip(), inline_thinking)))
    only_thought = thinking and not text
    if tokens and (thinking or said != output):
        tokens = _answer_tokens(tokens, text)
    return Reply(
        text=text,
        thinking=thinking,
        finish=finish,
        detail="the token limit came while thinking" if only_thought and finish == "length" else "",
        tokens=tuple(tokens) if tokens else None,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
    )


def token_counts(prompt: object, completion: object, total: object) -> dict[str, int]:
    """Those that are known. Gemini and Grok count the thinking only in the total, and bill it."""
    if type(prompt) is int and type(total) is int and total > prompt:
        completion = max(total - prompt, completion if type(completion) is int else 0)
    counts = {"prompt_tokens": prompt, "completion_tokens": completion}
    return {name: count for name, count in counts.items() if type(count) is int}


def without_end_token(tokens: Sequence[Token], output: str) -> Sequence[Token]:
    """vLLM lists the token that ended a reply, such as <|im_end|>. llama-server's is empty."""
    last, before = tokens[-1].text, "".join(token.text for token in tokens[:-1])
    is_spelt = before == output or (last.strip() and before.strip() == output.strip())
    # The others do not spell it if they include reasoning, or split a character.
    is_a_mark = _MARK.fullmatch(last) and not output.rstrip().endswith(last)
    return tokens[:-1] if not last or is_spelt or is_a_mark else tokens


def is_spent_on_thinking(reply: Reply) -> bool:
    """Whether reasoning, shown or hidden, left the token limit little or no room for the answer."""
    has_hidden_tokens = (reply.completion_tokens or 0) > len(reply.text.encode()) + _SLACK
    return reply.finish == "length" and bool(reply.thinking or not reply.text or has_hidden_tokens)


def require_within_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise CallFailed(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB")


def with_contexts(reply: Reply, given: object, redact: Callable[[str], str]) -> Reply:
    """`given` is in any shape that `read_contexts` takes. `redact` is for the message if not."""
    try:
        contexts = read_contexts(given)
    except ValueError as error:
        raise Rejected(_encodable(redact(f"{error}."))) from None
    if contexts is None:
        return reply
    if sum(len(context.text) for context in contexts) > MAX_REPLY_BYTES:
        raise CallFailed(f"the contexts are larger than {MAX_REPLY_BYTES >> 20} MiB")
    clean = (Context(**{name: _encodable(x) for name, x in each}) for each in contexts)
    return reply.model_copy(update={"contexts": tuple(clean)})


def opens_thinking(prompt: str) -> bool:
    """Whether a chat template left a reasoning block open for the model to continue."""
    ending = prompt.rstrip()[-len("<|begin_of_thought|>") :]
    return separate_thinking(ending + _PROBE).thinking.endswith(_PROBE)


def closes_unopened_thinking(output: str) -> bool:
    return separate_thinking(_PROBE + output).thinking.startswith(_PROBE)


def build_token(text: str, logprob: float | None, top: Iterable[tuple[str, float | None]]) -> Token:
    usable = [(_encodable(word), value) for word, raw in top if (value := _usable(raw)) is not None]
    return Token(
        text=_encodable(text),
        logprob=_usable(logprob),
        top=tuple(sorted(usable, key=lambda pair: -pair[1])),
    )


def _usable(logprob: float | None) -> float | None:
    if logprob is None or not math.isfinite(logprob) or logprob <= _MINUS_INFINITY:
        return None
    return logprob


def _answer_tokens(tokens: Sequence[Token], text: str) -> tuple[Token, ...] | None:
    """The tokens that spell the answer, which follows the reasoning."""
    start = "".join(token.text for token in tokens).rfind(text)
    if not text or start < 0:
        return None
    kept, offset = [], 0
    for token in tokens:
        if offset + len(token.text) > start and offset < start + len(text):
            kept.append(token)
        offset += len(token.text)
    return tuple(kept)


def _encodable(text: str) -> str:
    """Half of a surrogate pair is valid in JSON and in Python, but cannot be written to a file."""
    return text.encode(errors="replace").decode()
