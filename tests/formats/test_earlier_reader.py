"""What version 1 of the rules read, through today's command line."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from factmorph import load_run
from factmorph.oracles.verdicts import READER_VERSION
from tests.runs.conftest import command

__all__ = ["command"]

MODEL = ("--model", "python:sample_model:answer")
TEST = ("test", "suite.jsonl", "--baseline", "baseline.json")
APPS = """
import json
from pathlib import Path
from sample_model import CASES

LINES = Path("run/results.jsonl").read_text(encoding="utf-8").splitlines()
ROWS = sorted(map(json.loads, LINES), key=lambda row: -len(row["question"]))

def knows_all(prompt):
    return next(case["answer"] for case in CASES if case["question"] in prompt)

def declines(prompt):
    return "I do not know."

def as_it_was(prompt):
    return next(row["reply"] for row in ROWS if row["question"] in prompt)
"""


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, command):
    shutil.copytree(Path(__file__).with_name("1"), tmp_path, dirs_exist_ok=True)
    Path("old_apps.py").write_text(APPS)
    yield
    for module in ("sample_model", "old_apps"):
        sys.modules.pop(module, None)


def as_version_1(folder):
    path = Path(folder, "run.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"reader": {"version": 1}}))


def test_a_baseline_gates_where_the_rules_cannot_be_the_cause(command):
    assert command(*TEST, "--model", "python:old_apps:knows_all").code == 0
    failed = command(*TEST, "--model", "python:old_apps:declines")
    assert failed.code == 1
    assert "correct -> abstained" in failed.out


@pytest.mark.parametrize("stored", [False, True])
def test_otherwise_it_is_refused_with_the_command_that_renews_it(command, stored):
    model = ("--model", "python:old_apps:as_it_was")
    gating = (*TEST, *model)
    if stored:
        command("run", "suite.jsonl", *model, "-o", "new")
        gating = ("gate", "new", "--baseline", "baseline.json")
    refused = command(*gating)
    assert refused.code == 2
    assert command(*shlex.split(refused.err.partition("renew the file: factmorph")[2])).code == 0
    assert command(*gating).code == 0


def test_a_run_is_reported_and_gated_as_it_was_read(command):
    assert "48.3%" in command("report", "run").out
    gated = command("gate", "run", "--baseline", "baseline.json")
    assert gated.code == 0
    assert "factmorph judge run" in " ".join(gated.out.split())


def test_a_run_as_a_baseline_is_read_again(command):
    command("run", "suite.jsonl", *MODEL, "-o", "new")
    gated = command("gate", "new", "--baseline", "run")
    assert gated.code == 0
    assert "judged again" in " ".join(gated.out.split())


def test_resuming_reads_every_reply_again_and_says_so(command):
    results = Path("run/results.jsonl")
    kept = results.read_text(encoding="utf-8").splitlines(keepends=True)[:40]
    results.write_text("".join(kept).replace('"correct"', '"abstained"'), encoding="utf-8")
    Path("run/summary.json").unlink()
    resumed = command("run", "suite.jsonl", *MODEL, "-o", "run")
    assert (resumed.code, "were read by rules version 1" in resumed.err) == (0, True)
    run = load_run("run")
    assert (run.info.reader.version, run.summary.verdicts["correct"]) == (READER_VERSION, 29)


def test_shards_merge_only_if_one_reader_read_them(command):
    for n in (1, 2):
        command("run", "suite.jsonl", *MODEL, "--shard", f"{n}/2", "-o", f"s{n}")
    as_version_1("s1")
    mixed = command("merge", "s1", "s2", "-o", "whole")
    assert (mixed.code, "factmorph judge" in mixed.err) == (2, True)
    as_version_1("s2")
    assert command("merge", "s1", "s2", "-o", "old").code == 0
    assert load_run("old").info.reader.version == 1
    assert [command("judge", shard).code for shard in ("s1", "s2")] == [0, 0]
    assert command("merge", "s1", "s2", "-o", "whole").code == 0
