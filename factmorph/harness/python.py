"""`python:module:function`: a function from a prompt to a reply, sync or async."""

import functools
import importlib
import inspect
import os
import re
import sys
import threading
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from factmorph.errors import InvalidInput
from factmorph.harness.failures import CallFailed, Rejected, TimedOut
from factmorph.harness.joining import Joiner
from factmorph.harness.model import Model, ModelInfo, Request, accept_only
from factmorph.harness.redaction import Redactor
from factmorph.harness.replies import require_within_size
from factmorph.harness.returned import PieceStream, Returned, reply_of, unread_fields
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelFunction, ModelOptions

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")

_loop_lock = threading.Lock()
_CONVERSATION = ("history", "chat_history", "messages")
_BYTES_OF_AN_EVENT = 128
_LOOP = "factmorph_loop"
_ANOTHER_LOOP = re.compile(r"different (event )?loop|should be used inside a task")
_TO_THREAD = (
    "In a notebook, write: "
    "await asyncio.to_thread(factmorph.run, suite, model=factmorph.on_this_loop(answer), ...)"
)
_OUR_FOLDER = f"{Path(__file__).parents[1]}{os.sep}"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "python")
    return FunctionModel(f"python:{name}", import_named(name))


def wrap_function(function: ModelFunction, options: ModelOptions) -> Model:
    accept_only(options, "python")
    named = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", "builtins")
    return FunctionModel(f"python:{module}:{named.__qualname__}", function)


def on_this_loop(function: ModelFunction) -> ModelFunction:
    """Tie an async model to the running event loop, such as a notebook's, which its client needs.

    That loop must stay free, so start the work with `await asyncio.to_thread(factmorph.run, ...)`.
    """
    if (loop := _running_loop()) is None:
        raise InvalidInput("on_this_loop needs a running event loop. Pass the function as it is.")

    @functools.wraps(function)
    def tied(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **named)

    vars(tied)[_LOOP] = loop
    return tied


class FunctionModel(Model):
    gives_contexts = True

    def __init__(self, spec: str, function: ModelFunction) -> None:
        super().__init__(ModelInfo(spec=spec, sends=("system",)))
        self._function = function
        self._parameters = _Parameters.of(spec, function)
        self.takes_history = self._parameters.takes_history
        self.redactor = self._redact = Redactor()
        self._joiner = Joiner(ends_alike=False)
        self._loop = vars(function).get(_LOOP) if inspect.isfunction(function) else None
        if self._loop and self._loop is _running_loop():
            raise InvalidInput(f"{spec} needs the event loop that this call blocks. {_TO_THREAD}")

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        self._note_unused(requests[0])
        first, named = self._parameters.arguments(requests[0])
        wait = _Wait(timeout, self._loop)
        try:
            output = self._function(first, **named)
            if inspect.isawaitable(output):
                output = wait.result_of(output)
            # Streams and lazy contexts run more of the user's code.
            reply = reply_of(output, wait.pieces_of, self._joiner, self._note_masked)
        except CallFailed as failure:
            failure.args = (self._shown(str(failure)),)
            raise
        except BaseException as error:  # Even sys.exit() in the user's code is only a failed call.
            cause = self._shown(_described(error)) + _place_of(error)
            if isinstance(error, RuntimeError) and _ANOTHER_LOOP.search(str(error)):
                advice = f"Its client belongs to another event loop. {_TO_THREAD}"
                raise Rejected(f"{cause}. {advice}") from None
            raise CallFailed(cause) from None
        if reply.contexts is None and (unread := unread_fields(output)):
            fields = self._redact(", ".join(unread))[:200]
            self.note(f'The function returns no "contexts". These were not read: {fields}.')
        return [(0, reply)]

    def history_advice(self) -> str:
        return "Give the function a parameter named history, or name its first one messages."

    def _shown(self, message: str) -> str:
        return self._redact(message)[:1000]

    def _note_masked(self, text: str) -> None:
        self.note(self._shown(text))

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
        cause = Redactor()(_described(error)) + _place_of(error)
        raise InvalidInput(
            f"{module_name} cannot be imported: {cause}. "
            f"Check that `python -c 'import {module_name}'` works in this folder."
        ) from None
    try:
        function: ModelFunction = functools.reduce(getattr, path.split("."), module)  # type: ignore[assignment]
    except AttributeError:
        raise InvalidInput(f"{module_name} has no {path}. Check the function's name.") from None
    return function


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _place_of(error: BaseException) -> str:
    """The last line of the user's own code that an exception passed, or else of a library's."""
    places = [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(("<frozen", _OUR_FOLDER))
        if not _is_standard(frame.f_globals.get("__name__"))
    ]
    own = [x for x in places if _LIBRARY_FOLDERS.isdisjoint(x[0].parts)]
    if not places:
        return ""
    file, line = (own or places)[-1]
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file.name
    return f" ({shown}, line {line})"


def _is_standard(module: object) -> bool:
    return str(module).partition(".")[0] in sys.stdlib_module_names


class _Parameters(NamedTuple):
    """A function asks for the conversation by the names of its parameters."""

    first: str = ""
    others: Mapping[str, bool] = {}
    """Those for the conversation, and whether each is required."""

    @classmethod
    def of(cls, spec: str, function: ModelFunction) -> Self:
        try:
            signature = inspect.signature(function)
            rest = list(signature.parameters.values())[1:]
            others = {x.name: x.default is x.empty for x in rest if x.name in _CONVERSATION}
            signature.bind("prompt", **others)
        except TypeError:
            raise InvalidInput(
                f"{spec} cannot be called with a prompt. "
                "Name a function that takes one string, and a history if it wants one."
            ) from None
        except ValueError:
            return cls()  # Some compiled functions publish no signature.
        return cls(next(iter(signature.parameters)), others)

    @property
    def takes_history(self) -> bool:
        return self.first == "messages" or bool(self.others)

    def arguments(self, request: Request) -> tuple[Any, dict[str, Any]]:
        named = {
            name: request.messages if name == "messages" else request.earlier_messages
            for name, is_required in self.others.items()
            if is_required or request.history
        }
        return request.messages if self.first == "messages" else request.plain_text, named


class _Wait:
    """Waits for the parts of one call, all within its time-out."""

    def __init__(self, timeout: float, loop: "asyncio.AbstractEventLoop | None") -> None:
        self._loop = loop
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        self._size = 0

    def pieces_of(self, stream: PieceStream) -> list[Returned]:
        async def gathered(pieces: AsyncIterator[object]) -> list[Returned]:
            return [self._counted(piece) async for piece in pieces]

        if isinstance(stream, AsyncIterator):
            return self.result_of(gathered(stream))
        return list(map(self._counted, stream))

    def _counted(self, value: object) -> Returned:
        piece = Returned(value)
        # What a server's event would take, so that an endless stream cannot fill the memory.
        self._size += _BYTES_OF_AN_EVENT + len(piece.text or "")
        require_within_size(self._size)
        if time.monotonic() > self._deadline:
            raise TimedOut(self._timeout)
        return piece

    def result_of(self, awaitable: Awaitable[T]) -> T:
        import asyncio

        async def outcome() -> T | SystemExit | KeyboardInterrupt:
            try:
                return await awaitable
            except (SystemExit, KeyboardInterrupt) as error:  # These would stop the shared loop.
                return error

        with _loop_lock:
            loop = self._loop or _shared_loop()
        future = asyncio.run_coroutine_threadsafe(outcome(), loop)
        try:
            output = future.result(self._deadline - time.monotonic())
        except TimeoutError:
            if future.cancel():
                raise TimedOut(self._timeout) from None
            raise
        if isinstance(output, SystemExit | KeyboardInterrupt):
            raise output
        return output


def _running_loop() -> "asyncio.AbstractEventLoop | None":
    import asyncio

    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None


@functools.cache
def _shared_loop() -> "asyncio.AbstractEventLoop":
    """One loop for the whole process: async clients and locks break if they see a second one."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="factmorph-async", daemon=True).start()
    return loop
