from pathlib import Path

import pytest

import factmorph
from factmorph.errors import InvalidInput
from tests.gate.models import right_except
from tests.runs.quiz import knows_all, quiz_file
from tests.support.flaky_server import FlakyServer


def configure(text):
    Path("pyproject.toml").write_text(f"[tool.factmorph]\n{text}\n")


def test_the_table_gives_defaults_and_flags_win(ask, command):
    ask("new", right_except({0, 3, 6}))
    configure("min-accuracy = 0.95")
    assert command("gate", "new").code == 1
    assert command("gate", "new", "--min-accuracy", "0.5").code == 0
    configure('slice_limit = "category=*:min-accuracy=0.5"\nmust-pass = ["town-1", "town-3"]')
    assert command("gate", "new").code == 1
    assert command("gate", "new", "--must-pass", "town-1").code == 0


def test_paths_are_taken_from_the_table_and_not_from_the_current_folder(ask, command, monkeypatch):
    ask("runs/old"), ask("runs/new", right_except(range(9)))
    configure('baseline = "tests/baseline.json"')
    monkeypatch.chdir("runs")
    assert command("baseline", "old").code == 0
    assert Path("../tests/baseline.json").is_file()
    assert command("gate", "new").code == 1


def test_a_server_in_the_table_serves_only_models_of_its_kind(command, tmp_path):
    suite, function = quiz_file(tmp_path, 1), "python:tests.runs.quiz:knows_all"
    with FlakyServer(knows_all) as server:
        configure(f'model = "openai:a"\nbase-url = "{server.url}"\nextra-body = {{top_k = 5}}')
        assert command("run", suite, "-o", "a").code == 0
        assert command("run", suite, "-o", "b", "--model", "openai:b").code == 0
        assert command("run", suite, "-o", "c", "--model", function).code == 0
        assert command("compare", suite, "--model", function, "--model", "openai:d").code == 0
    asked = {(call.body["model"], call.body["top_k"]) for call in server.received}
    assert asked == {("a", 5), ("b", 5), ("d", 5)}


def test_a_key_reaches_only_the_job_that_owns_it(arguments_of):
    configure(
        'rpm = 5000\ncontact = "me@example.org"\njudge = "openai:j"\nnli-model = "mine"\n'
        'temperature = 0.1\nindex = "wiki"\nmodel = "hf:m"\ndevice = "cuda"\nseed = 9'
    )
    tested = arguments_of("test", "test", "suite.jsonl")
    assert (tested["judging"].judge, tested["limits"].rpm) == ("openai:j", 5000)
    assert tested["prompting"].seed == 9
    fetched = arguments_of("fetch_facts", "facts", "fetch", "-o", "facts.db")
    assert (fetched["rpm"], fetched["contact"]) == (180, "me@example.org")
    assert "judge" not in arguments_of("evaluate", "evaluate", "run")
    assert {"judge", "nli_model"}.isdisjoint(
        arguments_of("check_claims", "claims", "check", "a.md")
    )
    assert arguments_of("scifact", "claims", "scifact", "data")["index"] is None
    assert arguments_of("generate", "generate", "-o", "s.jsonl").keys().isdisjoint({"nli"})
    assert arguments_of("tune_nli", "tune", "nli", "x", "-o", "y")["device"] is None
    detected = arguments_of("detect_dataset", "detect", "--detectors", "nli", "--dataset", "nq")
    assert (detected["model"], detected["prompting"].temperature) == ("hf:m", 0.8)
    assert detected["settings"].nli_model != "mine"


@pytest.fixture
def arguments_of(command, monkeypatch):
    def call(function, *words):
        def record(*_, **given):
            found.update(given)
            raise InvalidInput("recorded")

        found = {}
        monkeypatch.setattr(factmorph, function, record)
        assert "recorded" in command(*words).err
        return found

    return call


JUDGED = [
    ("evaluate", "evaluate", "run"),
    ("check_claims", "claims", "check", "a.md"),
    ("scifact", "claims", "scifact", "data"),
    ("make_bert_data", "tune", "bert-data", "run", "--index", "wiki"),
]


@pytest.mark.parametrize("job", JUDGED)
def test_the_tables_server_goes_with_a_typed_judge_of_its_kind(arguments_of, job):
    configure('judge = "openai:j"\njudge-base-url = "http://mine/v1"\njudge-api-key-env = "MINE"')
    options = arguments_of(*job, "--judge", "openai:k")["judge_options"]
    assert (options.base_url, options.api_key_env) == ("http://mine/v1", "MINE")
    assert "judge_options" not in arguments_of(*job, "--judge", "ollama:k")
    assert {"judge", "judge_options"}.isdisjoint(arguments_of(*job))


def test_a_judges_server_in_the_table_waits_for_a_judge(ask, command):
    ask("new")
    configure('judge-base-url = "http://mine/v1"')
    words = "gate", "new", "--min-accuracy", 0.1
    assert command(*words).code == 0
    assert "needs its model" in command(*words, "--judge-base-url", "http://mine/v1").err


@pytest.mark.parametrize(
    "job",
    [
        *JUDGED,
        ("halueval_generate", "halueval", "generate", "--seed-data", "a.json", "--model", "m"),
        ("halueval_filter", "halueval", "filter", "--model", "m"),
    ],
)
def test_the_tables_pace_holds_for_every_model(arguments_of, job):
    configure("rpm = 7\nconcurrency = 2\ntimeout = 3\nretries = 1")
    limits = arguments_of(*job)["limits"]
    assert (limits.rpm, limits.concurrency, limits.timeout, limits.retries) == (7, 2, 3, 1)


def test_a_typed_index_beats_the_key_for_contexts(arguments_of):
    configure('use-contexts = true\nindex = "wiki"')
    job = "detect", "detect", "run", "--detectors", "fv_LLM_Q"
    assert arguments_of(*job)["settings"].use_contexts
    typed = arguments_of(*job, "--index", "mine")["settings"]
    assert (typed.index, typed.use_contexts) == ("mine", False)


def test_a_flag_that_several_jobs_take_serves_them_all(command, monkeypatch):
    def record(*_, **given):
        found.update(given)
        raise InvalidInput("recorded")

    found = {}
    monkeypatch.setattr("factmorph.api.running.run", record)
    shared = ("--seed", 5, "--embedder", "mine", "--detectors", "seu", "--with-reasons")
    command("run", "suite.jsonl", "--model", "hf:m", "-o", "run", *shared)
    assert found["prompting"].seed == 5
    assert (found["reasons"].embedder, found["detector_settings"].embedder) == ("mine", "mine")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("min-acuracy = 0.9", "Did you mean min-accuracy?"),
        ("min-accuracy = 90", "min-accuracy is 90"),
        ('min-accuracy = "0.9"', "should be a valid number"),
        ("min-accuracy = 0.9\nmin_accuracy = 0.8", "twice"),
        ('baseline = ""', "Name a path"),
        ("baseline = 3", "should be a path"),
        ("[tool.factmorph.gate]\nalpha = 0.1", "directly under [tool.factmorph]"),
        ("min-accuracy = 0,9", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_table_is_named(command, text, advice):
    configure(text)
    shown = command("gate", "new")
    assert shown.code == 2
    assert advice in shown.err
