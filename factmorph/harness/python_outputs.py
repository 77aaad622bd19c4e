"""What a user's function may return: a string, a `Reply`, or an answer with its contexts."""

from collections.abc import Callable, Iterable, Mapping

from factmorph.harness.failures import Blocked, CallFailed, Rejected
from factmorph.harness.replies import MAX_REPLY_BYTES, build_reply, with_contexts
from factmorph.records.contexts import field_of, shape_of
from factmorph.records.replies import Reply

# Ours come first, then those of LangChain's chains, LlamaIndex and others.
_ANSWER = ("answer", "result", "response")
_CONTEXTS = (
    "contexts", "context", "source_documents", "source_nodes", "retrieved_contexts", "documents",
)  # fmt: skip


def reply_of(output: object, redact: Callable[[str], str]) -> Reply:
    given, contexts = _parts(output, redact)
    if given.finish in ("error", "blocked"):
        kind = Blocked if given.finish == "blocked" else CallFailed
        raise kind(redact(given.detail)[:1000] or "the function gave no reason")
    if len(given.text) > MAX_REPLY_BYTES:
        raise CallFailed(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB")
    reply = build_reply(
        given.text,
        thinking=given.thinking,
        finish=given.finish,
        prompt_tokens=given.prompt_tokens,
        completion_tokens=given.completion_tokens,
    )
    return with_contexts(reply, contexts, redact)


def unread_fields(output: object) -> list[str]:
    """Where contexts may lie under a name that is not looked for."""
    names = output if isinstance(output, Mapping) else ()
    return [str(name) for name in names if name not in (*_ANSWER, *_CONTEXTS, "error")]


def _parts(output: object, redact: Callable[[str], str]) -> tuple[Reply, object]:
    if isinstance(output, Reply):
        return output, output.contexts
    if isinstance(output, str):
        output = {"answer": output}
    elif type(output) is tuple and len(output) == 2 and not isinstance(output[1], str):
        output = {"answer": output[0], "contexts": output[1]}
    if isinstance(output, Mapping):
        if error := output.get("error"):
            raise CallFailed(redact(f"the function returned an error: {error}")[:1000])
        if output.keys().isdisjoint(_ANSWER):
            raise Rejected(
                redact(f"the function returned {shape_of(output)}. ")
                + 'Return a string, or {"answer": ..., "contexts": [...]}.'
            )
    text = _first_field(output, _ANSWER)
    if not isinstance(text, str):
        has_answer = isinstance(output, Mapping) or text is not None
        what = f"an answer that is {shape_of(text)}" if has_answer else shape_of(output)
        raise CallFailed(redact(f"the function returned {what}, not a string"))
    # Half of a surrogate pair would not pass validation, and is mended later.
    return Reply().model_copy(update={"text": text}), _first_field(output, _CONTEXTS)


def _first_field(holder: object, names: Iterable[str]) -> object:
    return next((x for name in names if (x := field_of(holder, name)) is not None), None)
