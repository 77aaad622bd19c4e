import itertools
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from factmorph.harness import ReplyCache, Request, cache_for
from factmorph.harness.cache import cache_path
from factmorph.records.replies import Reply, Token
from tests.harness import draws, opened, replies
from tests.support.flaky_server import FlakyServer, completion, refusal

WRITER = """
import sys
from factmorph.harness import ReplyCache, Request, open_model
from factmorph.records.replies import Reply
model = open_model(str.upper)
print(flush=True)
sys.stdin.readline()
cache = ReplyCache(model)
for n in range(500):
    for prompt in (f"{sys.argv[1]} {n}", f"both {n}"):
        cache.put(Request(prompt=prompt), Reply(text=prompt))
"""


def ask_with_cache(server, requests, name="m", **options):
    options = {"base_url": server.url, **options}
    with opened(f"openai:{name}", **options) as model, closing(ReplyCache(model)) as cache:
        return replies(model, requests, cache)


def test_only_pinned_weights_are_cached_unless_the_user_asks():
    with opened(str.upper) as model:
        assert cache_for(model) is None
        with closing(cache_for(model, True)) as cache:
            assert isinstance(cache, ReplyCache)


def test_every_field_of_the_request_is_in_the_key():
    changes = {"prompt": "Why?", "system": "Be brief.", "temperature": 0, "top_p": 0.5}
    changes |= {"max_tokens": 5, "seed": 0, "logprobs": 0, "sample": 1}
    changes |= {"history": [{"role": "user", "content": "Hello"}], "columns": {"shop": 1}}
    assert changes.keys() == Request.model_fields.keys() - {"masking"}  # It is never sent.
    stored = Reply(text="Yes", tokens=(Token(text="Yes", logprob=None, top=(("No", -1.0),)),))
    with opened(str.upper) as model, closing(ReplyCache(model)) as cache:
        cache.put(Request(prompt="Who?"), stored)
        assert cache.get(Request(prompt="Who?")) == stored.model_copy(update={"cached": True})
        for field, value in changes.items():
            assert cache.get(Request(**{"prompt": "Who?", field: value})) is None


def test_the_model_its_server_and_its_options_are_in_the_key():
    with FlakyServer() as server, FlakyServer() as other:
        variants = [
            {},
            {"name": "other"},
            {"base_url": other.url},
            {"base_url": f"{server.url}?route=b"},
            {"thinking": False},
            {"extra_body": {"top_k": 1}},
            {"headers": {"X-Route": "a"}},
            {"headers": {"X-Route": "b"}},
        ]
        cached = [ask_with_cache(server, ["Who?"], **options)[0].cached for options in variants * 2]
    assert cached == [False] * len(variants) + [True] * len(variants)


def test_samples_replay_as_the_different_samples_that_they_were():
    count = itertools.count()
    with FlakyServer(lambda _: completion(str(next(count)))) as server:
        first = ask_with_cache(server, draws("Who?", 3))
        second = ask_with_cache(server, draws("Who?", 4))
    assert [reply.text for reply in second] == [*(reply.text for reply in first), "3"]
    assert len({reply.text for reply in second}) == len(server.received) == 4


def test_failures_and_blocks_are_asked_again():
    said = {"A": "Yes", "B": refusal(400, "Bad"), "C": completion("", finish="content_filter")}
    with FlakyServer(said.get) as server:
        ask_with_cache(server, "ABC")
        ask_with_cache(server, "ACB")
    assert server.asked == {"A": 1, "B": 2, "C": 2}


def test_two_processes_fill_one_new_cache_at_once():
    command = [sys.executable, "-W", "error", "-c", WRITER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([*command, "one"], **pipes) as one,
        subprocess.Popen([*command, "two"], **pipes) as two,
    ):
        one.stdout.readline(), two.stdout.readline()
        one.stdin.close(), two.stdin.close()
        assert (one.wait(), two.wait()) == (0, 0)

    prompts = [f"{writer} {n}" for writer in ("one", "two", "both") for n in range(500)]
    with opened(str.upper) as model, closing(ReplyCache(model)) as cache:
        assert [cache.get(Request(prompt=prompt)).text for prompt in prompts] == prompts
    with closing(sqlite3.connect(cache_path())) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_damaged_cache_costs_a_warning_and_not_the_run():
    cache_path().write_bytes(b"not a database" * 100)
    with FlakyServer() as server, pytest.warns(UserWarning, match="cannot be used"):
        assert ask_with_cache(server, ["Who?"])[0].text == "Yes"
