"""Talking to the Prolog child process, in terms made of symbols and numbers only."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from factmorph.errors import MissingDependency
from factmorph.rules.child import NO_PROLOG

_BEFORE_FUNCTOR = re.compile(r"\b(?=[a-z]\w*\()")
# So few requests fit in a pipe, so the two processes can never both be waiting to write.
_MOST_UNANSWERED = 8
_ATOM = re.compile(r"\b([a-z]\w*)")


class PrologProblem(Exception):
    """A user's rules could not be read or run. `line` is 0 if no one line is at fault."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def codes(text: str) -> str:
    """Text as a Prolog list of character codes, so that it can never be read as source."""
    return str(list(map(ord, text)))


def text_of(numbers: Iterable[int]) -> str:
    return "".join(map(chr, numbers))


class Prolog:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._unanswered: deque[list[Any]] = deque()

    def ask(self, request: str, clauses: Iterable[str] = ()) -> Any:
        """The reply as nested lists: `f(a, 1)` is `["f", "a", 1]`."""
        return self.order(request, clauses)()

    def order(self, request: str, clauses: Iterable[str] = ()) -> Callable[[], Any]:
        """Set Prolog to work, and return a function that waits for the reply."""
        # A dead child is reported on reading. On Windows its pipe gives no BrokenPipeError.
        with suppress(OSError):
            self._input.write(f"{request}.\n")
            self._input.writelines(clauses)
            self._input.flush()
        reply: list[Any] = []
        self._unanswered.append(reply)
        if len(self._unanswered) > _MOST_UNANSWERED:
            self._unanswered.popleft().append(self._receive())

        def wait() -> Any:
            while not reply:
                self._unanswered.popleft().append(self._receive())
            return reply[0]

        return wait

    def _receive(self) -> Any:
        line = self._output.readline()
        if not line:
            raise self._stopped()
        lists = _BEFORE_FUNCTOR.sub("[", line).replace("(", ",").replace(")", "]")
        reply = json.loads('"'.join(_ATOM.split(lists)))
        match reply:
            case ["problem", line_number, message]:
                raise PrologProblem(line_number, text_of(message))
            case "endless":
                raise PrologProblem(0, "a rule does not end, and was stopped. Bound its recursion")
            case ["crashed", message]:
                raise PrologProblem(0, f"Prolog could not run this: {text_of(message)}")
        return reply

    def load(self, clauses: Iterable[str]) -> None:
        self.ask("load", (line for part in (clauses, ["loaded.\n"]) for line in part))

    def _stopped(self) -> Exception:
        if self._process.wait() == NO_PROLOG:
            return MissingDependency(
                "Deriving cases needs SWI-Prolog, which was not found. Install it with "
                "`apt-get install swi-prolog-nox` or `brew install swi-prolog`."
            )
        return MissingDependency(
            f"SWI-Prolog stopped with status {self._process.returncode}. Check that "
            "`swipl --version` is 9.0 or newer, and that the machine has memory to spare."
        )


@contextmanager
def start_prolog() -> Iterator[Prolog]:
    # -P keeps the user's folder off the path, and its own session keeps Ctrl-C to the parent.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "factmorph.rules.child", str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="ascii",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    try:
        yield Prolog(process)
    finally:
        if sys.platform != "win32" and process.poll() is None:
            # pyswip starts a `swipl` of its own, which would outlive it and print a broken pipe.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        with suppress(OSError):
            process.communicate()
