"""`python:module:function`: a function from a prompt to a reply, sync or async."""

import functools
import importlib
import inspect
import sys
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.errors import InvalidInput
from factmorph.harness.failures import Blocked, CallFailed, Rejected, TimedOut
from factmorph.harness.model import Model, ModelInfo, Request, accept_only
from factmorph.harness.redaction import Redactor
from factmorph.harness.replies import MAX_REPLY_BYTES, build_reply, with_contexts
from factmorph.records.replies import Reply, field_of, shape_of
from factmorph.settings.asking import ModelFunction, ModelOptions

if TYPE_CHECKING:
    import asyncio

_loop_lock = threading.Lock()
# Ours come first, then those of LangChain's chains, LlamaIndex and others.
_ANSWER = ("answer", "result", "response")
_CONTEXTS = (
    "contexts", "context", "source_documents", "source_nodes", "retrieved_contexts", "documents",
)  # fmt: skip


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "python")
    return FunctionModel(f"python:{name}", import_named(name))


def wrap_function(function: ModelFunction, options: ModelOptions) -> Model:
    accept_only(options, "python")
    named = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", "builtins")
    return FunctionModel(f"python:{module}:{named.__qualname__}", function)


class FunctionModel(Model):
    gives_contexts = True

    def __init__(self, spec: str, function: ModelFunction) -> None:
        super().__init__(ModelInfo(spec=spec, sends=("system",)))
        _check_signature(spec, function)
        self._function = function
        self.redactor = self._redact = Redactor()

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        self._note_unused(requests[0])
        try:
            output: object = self._function(requests[0].plain_text)
            if inspect.isawaitable(output):
                output = _await(output, timeout)
            reply = reply_of(output, self._redact)  # Lazy contexts run more of the user's code.
        except CallFailed:
            raise
        except BaseException as error:  # Even sys.exit() in the user's code is only a failed call.
            raise CallFailed(self._redact(f"{type(error).__name__}: {error}")[:1000]) from None
        if reply.contexts is None and (unread := unread_fields(output)):
            named = self._redact(", ".join(unread))[:200]
            self.note(f'The function returns no "contexts". These were not read: {named}.')
        return [(0, reply)]

    def _note_unused(self, request: Request) -> None:
        for name in self.info.unsent(request):
            self.note(f"A function gets only the prompt, so {name} had no effect.")
        if request.logprobs is not None:
            self.note("A function gives no logprobs.")


def import_named(name: str) -> ModelFunction:
    module_name, _, path = name.rpartition(":")
    if not module_name or not path or module_name.endswith(".py") or "/" in module_name:
        raise InvalidInput(
            f"python:{name} does not name a function. Write python:MODULE:FUNCTION, with the "
            "module as you would import it: python:app.rag:answer for app/rag.py."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        cause = Redactor()(f"{type(error).__name__}: {error}")
        raise InvalidInput(
            f"{module_name} cannot be imported ({cause}). "
            f"Check that `python -c 'import {module_name}'` works in this folder."
        ) from None
    try:
        function: ModelFunction = functools.reduce(getattr, path.split("."), module)  # type: ignore[assignment]
    except AttributeError:
        raise InvalidInput(f"{module_name} has no {path}. Check the function's name.") from None
    return function


def _check_signature(spec: str, function: ModelFunction) -> None:
    try:
        inspect.signature(function).bind("prompt")
    except TypeError:
        raise InvalidInput(
            f"{spec} cannot be called with a prompt. "
            "Name a function that takes one string and returns one."
        ) from None
    except ValueError:
        pass  # Some compiled functions publish no signature.


def _await(awaitable: Awaitable[object], timeout: float) -> object:
    import asyncio

    async def outcome() -> tuple[object, BaseException | None]:
        try:
            return await awaitable, None
        except (SystemExit, KeyboardInterrupt) as error:  # These would stop the shared loop.
            return None, error

    with _loop_lock:
        loop = _shared_loop()
    future = asyncio.run_coroutine_threadsafe(outcome(), loop)
    try:
        output, error = future.result(timeout)
    except TimeoutError:
        if future.cancel():
            raise TimedOut(timeout) from None
        raise
    if error:
        raise error
    return output


@functools.cache
def _shared_loop() -> "asyncio.AbstractEventLoop":
    """One loop for the whole process: async clients and locks break if they see a second one."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="factmorph-async", daemon=True).start()
    return loop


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
