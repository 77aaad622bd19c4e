"""`python:module:function`: a function from a prompt to a reply, sync or async."""

import functools
import importlib
import inspect
import sys
import threading
from collections.abc import Awaitable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.errors import InvalidInput
from factmorph.harness.failures import CallFailed, TimedOut
from factmorph.harness.model import Model, ModelInfo, Request, accept_only
from factmorph.harness.python_outputs import reply_of, unread_fields
from factmorph.harness.redaction import Redactor
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelFunction, ModelOptions

if TYPE_CHECKING:
    import asyncio

_loop_lock = threading.Lock()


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
