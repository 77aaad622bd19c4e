"""Runs a page's shell examples in this process, which is much faster than a new one for each."""

import contextlib
import io
import json
import shlex
import shutil
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
import typer

from factmorph.cli.main import main
from tests.docs.pages import commands
from tests.docs.project import CASES, need_of

# These exit 1 if they find fault with the model, and the scripted one has faults.
_JUDGING = {"gate", "check"}
_SMALLER = {"--limit": "12"}
# Building the command line takes longer than most of the examples.
_get_command = cache(typer.main.get_command)
_generated = {}


class Shell:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        monkeypatch.setattr(typer.main, "get_command", _get_command)

    def run(self, script):
        written = set()
        for words in commands(script):
            if need_of(" ".join(words)):
                continue
            match words:
                case ["factmorph", *arguments]:
                    _make_room(arguments, written)
                    self._factmorph(arguments)
                case ["pytest", *arguments] if list(Path().glob("test_*.py")):
                    _pytest(arguments)

    def _factmorph(self, arguments):
        if arguments[0] == "generate" and "--facts" not in arguments:
            self._generate_once(arguments)
        else:
            self._call(arguments)

    def _generate_once(self, arguments):
        """Several pages start with the same command, and screening the starter facts is slow."""
        suite, key = Path(_value(arguments, "-o")), tuple(arguments)
        if key not in _generated:
            self._call([*arguments, "-n", str(CASES)])
            _generated[key] = {path: path.read_bytes() for path in Path().glob(f"{suite}*")}
        for path, content in _generated[key].items():
            path.write_bytes(content)

    def _call(self, arguments):
        if "QID" in arguments:
            first = Path(arguments[1], "results.jsonl").read_text("utf-8").splitlines()[0]
            arguments = [*arguments[:2], json.loads(first)["qid"]]
        smaller = (_SMALLER.get(flag, word) for flag, word in pairwise(["", *arguments]))
        self._monkeypatch.setattr(sys, "argv", ["factmorph", *smaller])
        with _captured() as output, pytest.raises(SystemExit) as exit_:
            main()
        allowed = (0, 1) if arguments[0] in _JUDGING else (0,)
        assert exit_.value.code in allowed, f"{shlex.join(sys.argv)}\n{output.getvalue()}"


def _value(arguments, flag):
    return arguments[arguments.index(flag) + 1] if flag in arguments else None


def _make_room(arguments, written):
    """Examples reuse folders' names. Only within one block must they not collide."""
    folder = _value(arguments, "-o")
    if arguments[0] == "run" and folder and folder not in written and "--reuse" not in arguments:
        shutil.rmtree(folder, ignore_errors=True)
        written.add(folder)


def _pytest(arguments):
    plugins = ["-p", "factmorph.pytest_plugin", "-p", "no:cacheprovider", "--assert=plain"]
    with _captured() as output, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        code = pytest.main([*plugins, "--capture=sys", "--tb=line", "--basetemp=tmp", *arguments])
    # A family's test fails where the model is wrong. An error is the example's fault.
    text = output.getvalue()
    assert code in (0, 1), text
    assert "error" not in text.splitlines()[-1], text


@contextlib.contextmanager
def _captured():
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        yield output
