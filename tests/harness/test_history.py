"""A case's earlier turns and its row's other columns, from the suite to the model."""

import json
from pathlib import Path

import pytest

import factmorph
from factmorph.errors import InvalidInput
from factmorph.harness import Request
from factmorph.oracles import judge
from factmorph.records.cases import Case
from tests.harness import opened, replies
from tests.support.streaming_server import sse, streaming_server

PRICES = {"kettle": "$49", "mug": "$7"}
AWKWARD = 'a"b\\ & c=d#{question} ${HOME}\n'


def turns(thing):
    return [
        {"role": "user", "content": f"Do you sell a {thing}?"},
        {"role": "assistant", "content": "We do."},
    ]


def asked(thing, **more):
    return Case(question="What does it cost?", answer=PRICES[thing], history=turns(thing), **more)


def shop(prompt, history):
    return next(price for thing, price in PRICES.items() if thing in history[0]["content"])


CASES = [asked(thing) for thing in PRICES]
BARE = factmorph.Prompting(template="{question}")
QUESTION = {"role": "user", "content": "What does it cost?"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with streaming_server() as http:
        http.respond = lambda body: sse({"t": "$49"})
        yield http


def described(server, body):
    Path("a.toml").write_text(f'url = "{server.url}"\nreply = "t"\n{body}')
    return "http:a.toml"


def test_each_history_gets_its_own_reply_even_from_the_cache(tmp_path):
    for name, limits in (("first", None), ("second", factmorph.Limits(max_calls=0))):
        run = factmorph.run(CASES, model=shop, output=tmp_path / name, cache=True, limits=limits)
        assert [result.reply for result in run.results()] == ["$49", "$7"]
    assert "History:   user: Do you sell a mug?" in factmorph.explain(run, CASES[1].qid)


@pytest.mark.parametrize(
    ("function", "given"),
    [
        (lambda messages: json.dumps(messages), [*turns("mug"), QUESTION]),
        (lambda text, messages: json.dumps(messages), [*turns("mug"), QUESTION]),
        (lambda text, *, chat_history=None: json.dumps(chat_history), turns("mug")),
    ],
)
def test_a_function_asks_for_the_history_by_a_parameters_name(function, given):
    with opened(function) as model:
        (reply,) = replies(model, [Request(prompt=QUESTION["content"], history=turns("mug"))])
    assert json.loads(reply.text) == given


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        ('m = "{messages}"', {"m": [*turns("mug"), QUESTION]}),
        ('q = "{question}"\nh = "{history}"', {"q": QUESTION["content"], "h": turns("mug")}),
    ],
)
def test_an_endpoint_gets_the_history(server, body, sent):
    factmorph.run(CASES[1:], model=described(server, f"[body]\n{body}"), output="a", prompting=BARE)
    assert server.bodies == [sent]


def test_a_model_that_cannot_take_it_is_refused_before_any_call(server):
    calls, cases = [], [Case(question="Who?", answer="Ada"), *CASES]
    for model, advice in (
        (lambda prompt, **more: calls.append(prompt), "a parameter named history"),
        (described(server, '[body]\nq = "{question}"'), "{messages}"),
    ):
        with pytest.raises(InvalidInput, match=f"{CASES[0].qid}.*cannot take a history.*{advice}"):
            factmorph.run(cases, model=model, output="run")
        with opened(model) as second, pytest.raises(InvalidInput, match="cannot take a history"):
            replies(second, [Request(prompt="Who?", history=turns("mug"))])
    assert (calls, server.bodies) == ([], [])


def test_opening_system_turns_join_the_system_prompt_of_any_model(tmp_path):
    case = Case(question="Who?", answer="Ada", history=[{"role": "system", "content": "Be brief."}])
    prompting = factmorph.Prompting(template="{question}", system="Be kind.")
    run = factmorph.run([case], model=lambda x: x, output=tmp_path, prompting=prompting)
    assert next(run.results()).reply == "Be kind.\n\nBe brief.\n\nWho?"


def test_confirming_asks_carry_the_history(tmp_path):
    heard = []

    def forgetful(prompt, history):
        heard.append(history)
        return "$49"

    before = factmorph.run(CASES, model=shop, output=tmp_path / "before")
    after = factmorph.run(CASES, model=forgetful, output=tmp_path / "after")
    factmorph.gate(after, baseline=before.path)
    assert len(heard) > len(CASES)
    assert heard[-1] == turns("mug")


def test_the_same_words_after_another_history_are_not_held_against_each_other(tmp_path):
    before = factmorph.run(CASES[:1], model=shop, output=tmp_path / "before")
    after = factmorph.run(CASES[1:], model=shop, output=tmp_path / "after")
    with pytest.raises(InvalidInput, match="share no case"):
        factmorph.gate(after, baseline=before.path)


def test_the_judge_sees_what_the_question_refers_to():
    assert "user: Do you sell a mug?" in judge.request_for(CASES[1], "Seven dollars").prompt


@pytest.mark.parametrize(("said", "outcome"), [("It is $7.", "unclear"), ("Yes.", "not_retrieved")])
def test_a_fact_in_the_history_need_not_be_retrieved(tmp_path, said, outcome):
    history = [turns("mug")[0], {"role": "assistant", "content": said}]
    case = Case(question="What was that again?", answer="$7", history=history)
    run = factmorph.run([case], model=lambda messages: ("$9", []), output=tmp_path)
    assert next(run.results()).retrieval.outcome == outcome


def test_an_export_keeps_the_history_or_is_refused(tmp_path):
    suite, output = tmp_path / "suite.jsonl", tmp_path / "out.jsonl"
    suite.write_text(CASES[1].model_dump_json())
    factmorph.export(suite, to="inspect", output=output)
    assert json.loads(output.read_text())["input"][:2] == turns("mug")
    with pytest.raises(InvalidInput, match="no place for the history"):
        factmorph.export(suite, to="promptfoo", output=output)


def write_rows(*cells):
    rows = ({"question": "What is the fee?", "answer": "$49", **each} for each in cells)
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "rows.jsonl"


def test_columns_fill_placeholders_and_no_other_column_is_stored(server):
    suite = write_rows(*({"Shop ID": x, "speed": [1], "email": "a@b.org"} for x in (AWKWARD, "b")))
    body = 'q = "{question}"\nshop = "{shop_id}"\nnote = "At {Shop ID}, {speed}"\nspeed = "{speed}"'
    model, limits = described(server, f"[body]\n{body}"), factmorph.Limits(concurrency=1)
    run = factmorph.run(suite, model=model, output="run", limits=limits, cache=True)
    assert [(x["shop"], x["note"], x["speed"]) for x in server.bodies] == [
        (shop, f"At {shop}, [1]", [1]) for shop in (AWKWARD, "b")
    ]
    assert "a@b.org" not in (run.path / "suite.jsonl").read_text()
    factmorph.run(run.path / "suite.jsonl", model=model, output="again", limits=limits)
    assert server.bodies[2:] == server.bodies[:2]


def test_models_that_take_different_columns_are_compared(server):
    suite = write_rows({"shop": "a"})
    model = described(server, '[body]\nq = "{question}"\nshop = "{shop}"')
    before = factmorph.run(suite, model=lambda prompt: "$49", output="before")
    gate = factmorph.gate(factmorph.run(suite, model=model, output="after"), baseline=before.path)
    assert not any("changed case" in warning for warning in gate.warnings)


@pytest.mark.parametrize(
    ("name", "second", "message"),
    [
        ("shop", {}, "nothing fills it"),
        ("shop", {"shop": ""}, "nothing fills it"),
        ("answer", {"shop": "b"}, "other than the key"),
        ("temprature", {"shop": "b"}, "Write {temperature}"),
    ],
)
def test_a_placeholder_that_nothing_fills_is_refused_before_any_call(server, name, second, message):
    suite = write_rows({"shop": "a"}, {"question": "And the deposit?", **second})
    model = described(server, f'[body]\nq = "{{question}}"\nx = "{{{name}}}"')
    with pytest.raises(InvalidInput, match=message):
        factmorph.run(suite, model=model, output="run")
    assert server.bodies == []


def test_graphql_is_no_placeholder(server):
    query = "query($q: String!) { ask(q: $q) { answer } }"
    model = described(server, f'[body]\nquery = "{query}"\nvariables.q = "{{question}}"')
    factmorph.run(write_rows({}), model=model, output="run")
    assert server.bodies[0]["query"] == query
