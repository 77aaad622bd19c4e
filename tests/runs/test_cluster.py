"""`--scheduler`, on a real Dask cluster of two worker processes."""

import json
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client, LocalCluster, get_task_stream

from factmorph.api.detecting import detect
from factmorph.api.running import dry_run, run
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import cluster as client_side
from factmorph.harness import cluster_worker
from factmorph.runs.folder import load_run
from factmorph.settings.asking import Limits, ModelOptions, Prompting
from factmorph.settings.detectors import DetectorSettings
from tests.runs.logged_model import processes
from tests.runs.quiz import knows_some, quiz, quiz_file, start, stored_replies, verdicts

pytestmark = pytest.mark.slow


def loopback_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    plugins = tmp_path_factory.mktemp("plugins")
    metadata = plugins / "logged-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: logged\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[factmorph.models]\nlogged = tests.runs.logged_model:LoggedModel\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(plugins)
        with loopback_cluster(2) as started:
            yield started


@pytest.fixture
def logged(cluster, tmp_path):
    """The arguments of a run of 80 cases in 20 batches, with the model's log in `tmp_path`."""
    cluster.wait_for_workers(2, timeout=60)
    options = ModelOptions(scheduler=cluster.scheduler_address, batch_size=4)
    model = f"logged:{tmp_path}"
    return {"suite": quiz(20), "model": model, "options": options, "output": tmp_path / "run"}


def test_detectors_use_the_workers_though_the_model_is_a_function(cluster, tmp_path):
    settings = DetectorSettings(samples=2, nli_model="cross-encoder/nli-deberta-v3-xsmall")
    stored = run(quiz(2), model=knows_some, output=tmp_path)
    local = detect(stored, ["nli"], settings=settings, model=knows_some)
    options = ModelOptions(scheduler=cluster.scheduler_address)
    with get_task_stream(client := Client(cluster)) as stream:
        remote = detect(stored, ["nli"], settings=settings, model=knows_some, options=options)
    assert remote["nli"] == pytest.approx(local["nli"], abs=1e-5)
    assert any(task["key"].startswith("score") for task in stream.data)
    assert not any(client.run(lambda: len(cluster_worker._scorers)).values())
    client.close()


@pytest.fixture
def clean(tmp_path):
    return run(quiz(20), model=knows_some, output=tmp_path / "clean")


def test_each_worker_opens_the_model_once_and_frees_it(logged, clean, tmp_path):
    stored = run(**logged)
    assert verdicts(stored) == verdicts(clean)
    assert stored.summary.notes == ("A note from a worker.",)
    workers = sorted(set(processes(tmp_path, "reply")))
    assert len(workers) == 2
    assert sorted(processes(tmp_path, "open")) == sorted(processes(tmp_path, "close")) == workers


def test_killing_a_worker_mid_run_costs_no_result(logged, clean, tmp_path):
    (tmp_path / "kill-one").touch()
    stored = run(**logged)
    [killed] = processes(tmp_path, "killed")
    assert killed in processes(tmp_path, "reply")
    assert stored.summary.complete
    assert verdicts(stored) == verdicts(clean)
    opened = processes(tmp_path, "open")
    assert len(opened) == len(set(opened))


def test_a_run_moves_between_a_cluster_and_one_machine(logged, clean, tmp_path):
    budget = {"limits": Limits(max_calls=30)}
    assert run(**logged, **budget).summary.verdicts["error"] == 50
    assert run(**logged | {"options": None}, **budget).summary.verdicts["error"] == 20
    assert verdicts(run(**logged)) == verdicts(clean)
    assert len(processes(tmp_path, "reply")) == 80


def test_a_killed_command_resumes_and_its_weights_are_freed(logged, cluster, command, tmp_path):
    (tmp_path / "dask.json").write_text(json.dumps({"address": cluster.scheduler_address}))
    arguments = ("run", quiz_file(tmp_path, 20), "--model", logged["model"], "-o", "run")
    arguments += ("--scheduler", "dask.json", "--batch-size", 1, "--concurrency", 4)
    with start(*arguments) as process:
        results = tmp_path / "run" / "results.jsonl"
        while process.poll() is None and not (results.exists() and stored_replies(results.parent)):
            time.sleep(0.01)
        process.kill()
    assert command(*arguments).code == 0
    assert load_run("run").summary.accuracy == 66 / 80
    assert len(processes(tmp_path, "reply")) <= 80 + 4
    assert sorted(processes(tmp_path, "open")) == sorted(processes(tmp_path, "close"))


def test_a_batch_that_raises_is_an_error_until_it_is_asked_again(logged, clean, tmp_path):
    (tmp_path / "raise-once").touch()
    errors = [row.why for row in run(**logged).results() if row.verdict == "error"]
    assert ["RuntimeError: out of memory" in why for why in errors] == [True] * 4
    assert verdicts(run(**logged)) == verdicts(clean)


def test_workers_with_different_weights_are_refused(logged, tmp_path):
    (tmp_path / "differ").touch()
    with pytest.raises(InvalidInput, match="would not answer alike"):
        run(**logged)
    assert len(set(processes(tmp_path, "reply"))) <= 1


def test_a_model_that_the_workers_cannot_open_is_refused(logged, tmp_path):
    with pytest.raises(InvalidInput, match="holds no model"):
        run(**logged | {"model": f"logged:{tmp_path}/missing"})
    assert not logged["output"].exists()


def test_a_dry_run_asks_the_workers_nothing(logged, tmp_path):
    forecast = dry_run(**logged)
    assert (forecast.calls, processes(tmp_path, "reply")) == (80, [])
    assert forecast.first_as_sent.startswith("Is Town 0 in Land 0?")


def test_a_real_model_answers_as_it_does_on_one_machine(cluster, tmp_path):
    def replies(name, **options):
        stored = run(
            quiz(2),
            model="hf:HuggingFaceTB/SmolLM2-135M-Instruct",
            options=ModelOptions(dtype="float32", batch_size=2, **options),
            prompting=Prompting(max_tokens=3),
            output=tmp_path / name,
            cache=False,
        )
        assert stored.summary.complete
        return stored.info.settings, verdicts(stored), stored.summary.usage.prompt_tokens

    assert replies("cluster", scheduler=cluster.scheduler_address) == replies("here")


def test_a_cluster_without_workers_ends_the_run(monkeypatch, tmp_path):
    monkeypatch.setattr(client_side, "_SECONDS_WITHOUT_WORKERS", 0)
    with loopback_cluster(0) as empty, pytest.raises(BrokenRun, match="has no workers"):
        options = ModelOptions(scheduler=empty.scheduler_address)
        run(quiz(), model="hf:any", options=options, output=tmp_path)


def test_a_killed_scheduler_ends_the_run_with_one_message(tmp_path):
    file = tmp_path / "dask.json"
    dask = (sys.executable, "-m", "dask", "scheduler", "--scheduler-file", file, "--port", "0")
    on_loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
    flags = ("--model", "hf:any", "--scheduler", file, "-o", tmp_path / "run")
    with subprocess.Popen([*dask, *on_loopback], stderr=subprocess.PIPE, text=True) as scheduler:
        try:
            while scheduler.poll() is None and not (file.exists() and file.read_text()):
                time.sleep(0.05)
            process = start("run", quiz_file(tmp_path), *flags)
            assert any("Receive client connection" in line for line in scheduler.stderr)
            time.sleep(0.5)
        finally:
            scheduler.kill()
    _, err = process.communicate(timeout=60)
    assert (process.returncode, "Dask scheduler" in err, "Traceback" in err) == (3, True, False)


def test_a_wrong_scheduler_gets_one_message(command, monkeypatch, tmp_path):
    monkeypatch.setattr(client_side, "_SECONDS_TO_CONNECT", 0.2)
    (tmp_path / "other.json").write_text("[]")
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        for scheduler, code, message in [
            (f"127.0.0.1:{never_listening.getsockname()[1]}", 3, "No Dask scheduler answers"),
            ("nonsense://127.0.0.1:1", 2, "not a scheduler's address"),
            ("127.0.0.1:port", 2, "not a scheduler's address"),
            ("other.json", 2, "holds no address"),
        ]:
            flags = ("--model", "hf:any", "--scheduler", scheduler, "-o", "run")
            refused = command("run", quiz_file(tmp_path), *flags)
            assert (refused.code, message in refused.err) == (code, True)
