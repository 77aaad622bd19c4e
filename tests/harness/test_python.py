import asyncio
import sys
import threading

import pytest

from factmorph import on_this_loop
from factmorph.errors import InvalidInput
from factmorph.harness import Request
from tests.harness import numbered, opened, replies

APP = """
import asyncio, json, sys
def answer(prompt): return prompt.upper()
async def later(prompt): return await asyncio.sleep(0, prompt.upper())
class Bot:
    def ask(self, prompt): return prompt.upper()
bot = Bot()
def two(question, context): ...
def divide(prompt): return 1 / 0
def parse(prompt): return json.loads(prompt)
async def leave(prompt): sys.exit(1)
async def midway(prompt):
    yield "Yes"
    yield {}[0]
"""


@pytest.fixture
def app(tmp_path, monkeypatch):
    (tmp_path / "my_app.py").write_text(APP)
    (tmp_path / "broken_app.py").write_text("import no_such_package")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.delitem(sys.modules, "my_app", raising=False)


@pytest.mark.parametrize("name", ["answer", "later", "bot.ask"])
def test_a_function_in_the_current_folder_gets_the_whole_prompt(app, name):
    with opened(f"python:my_app:{name}") as model:
        (reply,) = replies(model, [Request(prompt="who?", system="be brief")])
    assert reply.text == "BE BRIEF\n\nWHO?"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("my_app", "does not name a function"),
        ("my_app.py:answer", "does not name a function"),
        ("my_app:missing", "has no missing"),
        ("my_app:two", "cannot be called with a prompt"),
        ("my_app:bot", "cannot be called with a prompt"),
        ("broken_app:answer", r"no_such_package.*broken_app.py, line 1"),
    ],
)
def test_a_bad_name_gets_one_message(app, name, message):
    with pytest.raises(InvalidInput, match=message):
        opened(f"python:{name}")


@pytest.mark.parametrize(
    ("name", "detail"),
    [
        ("divide", "ZeroDivisionError: division by zero (my_app.py, line 9)"),
        (
            "parse",
            "JSONDecodeError: Expecting value: line 1 column 1 (char 0) (my_app.py, line 10)",
        ),
        ("leave", "SystemExit: 1 (my_app.py, line 11)"),
        ("midway", "KeyError: 0 (my_app.py, line 14)"),
    ],
)
def test_an_exception_is_an_error_that_shows_the_users_own_line(app, name, detail):
    with opened(f"python:my_app:{name}") as model:
        answered = replies(model, numbered(2))
    assert {(x.finish, x.text, x.detail) for x in answered} == {("error", "", detail)}


def test_async_calls_overlap_on_one_loop():
    together = asyncio.Barrier(4)

    async def answer(prompt):
        if prompt != "Question 0?":
            await together.wait()
        return "Yes"

    with opened(answer) as model:
        assert {reply.text for reply in replies(model, numbered(9), timeout=30, retries=0)} == {
            "Yes"
        }


def test_a_function_that_hangs_is_left_behind():
    release = threading.Event()
    with opened(lambda prompt: release.wait() if prompt == "Hang" else "Yes") as model:
        answered = replies(model, ["Who?", "Hang"], timeout=0.3, retries=0)
    release.set()
    assert answered[1].detail == "no reply within 0.3 s (see --timeout)"


def test_settings_that_cannot_reach_the_function_are_pointed_out():
    with opened(str.upper) as model:
        replies(model, [Request(prompt="Who?", temperature=0.5, logprobs=0)])
    assert model.notes == [
        "A function gets only the prompt, so temperature had no effect.",
        "A function gives no logprobs.",
    ]


def test_an_async_client_can_stay_on_a_notebooks_loop():
    async def notebook():
        loop = asyncio.get_running_loop()

        async def answer(prompt):
            reply = loop.create_future()
            loop.call_later(0.01, reply.set_result, prompt.upper())
            return await reply

        def ask(function):
            with opened(function) as model:
                return replies(model, ["who?"])[0].text, model.info.spec

        for blocked in (answer, on_this_loop(answer)):
            with pytest.raises(InvalidInput, match=r"event loop.*asyncio\.to_thread"):
                ask(blocked)
        return await asyncio.to_thread(ask, on_this_loop(answer))

    text, spec = asyncio.run(notebook())
    assert (text, spec.rpartition(".")[2]) == ("WHO?", "answer")
