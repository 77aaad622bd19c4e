import os
import sys
from pathlib import Path

import pytest

from tests.gate.shop import APP, pyproject, words
from tests.runs.quiz import knows_all, quiz_file


@pytest.mark.parametrize(
    "failure",
    [
        ("--model", "python:tests.gate.models:is_down"),
        ("--model", "python:missing_app:answer"),
        ("--model", "python:shop_app:answer", "--system", "missing.txt"),
        ("--model", "python:shop_app:answer", "--no-such-flag"),
    ],
)
def test_a_failed_fresh_run_keeps_the_replies_and_the_gate_refuses_them(shop, command, failure):
    ask = ("run", "suite.jsonl", "-o", "runs/new")
    assert command(*ask, "--model", shop.model).code == 0
    replies = Path("runs/new/results.jsonl").read_bytes()
    assert command(*ask, "--fresh", *failure).code in (2, 3)
    assert Path("runs/new/results.jsonl").read_bytes() == replies
    shown = command("gate", "runs/new", "--min-accuracy", 0.5)
    assert (shown.code, "was to replace" in words(shown.out)) == (3, True)
    assert command("baseline", "runs/new", "-o", "baseline.json").code == 3
    assert command(*ask, "--fresh", "--model", shop.model).code == 0
    assert command("gate", "runs/new", "--min-accuracy", 0.5).code == 0


def test_a_dry_run_leaves_the_run_current(shop, command):
    ask = ("run", "suite.jsonl", "-o", "runs/new", "--model", shop.model)
    command(*ask), command(*ask, "--fresh", "--dry-run")
    assert command("gate", "runs/new", "--min-accuracy", 0.5).code == 0


@pytest.mark.parametrize("moment", ["import", "call"])
def test_a_model_that_changes_the_working_folder_redirects_nothing(shop, command, moment):
    home, elsewhere = shop.folder, shop.folder / "elsewhere"
    elsewhere.mkdir()
    move = f"os.chdir({str(elsewhere)!r})"
    on_call = f"inner = answer\ndef answer(prompt):\n    {move}\n    return inner(prompt)"
    Path("shop_app.py").write_text(f"import os\n{APP}\n{move if moment == 'import' else on_call}")

    def from_home(*arguments):
        os.chdir(home)
        sys.modules.pop("shop_app", None)
        return command(*arguments).code

    ask = ("suite.jsonl", "--model", shop.model)
    assert from_home("run", *ask, "-o", "runs/new") == 0
    assert from_home("test", *ask, "--baseline", "b.json", "--update-baseline") == 0
    shop.says({"Lamp Cc": "$5"})
    assert from_home("run", *ask, "-o", "runs/new", "--fresh") == 0
    assert from_home("gate", "runs/new", "--baseline", "b.json", "--markdown", "gate.md") == 1
    assert from_home("test", *ask, "--baseline", "b.json", "--html", "report.html") == 1
    assert from_home("compare", *ask, "--model", shop.model, "-o", "both") == 0
    assert from_home("detect", "runs/new", "--detectors", "ngram") == 0
    assert not list(elsewhere.iterdir())
    assert all((home / name).exists() for name in ("gate.md", "report.html", "both"))


@pytest.mark.parametrize("mistake", ["flag", "value", "baseline", "pyproject"])
@pytest.mark.parametrize("name", ["gate", "test"])
def test_a_gate_that_exits_2_leaves_no_earlier_pass(shop, check, command, mistake, name):
    def gate(*flags):
        flags = ("--markdown", "summary.md", *flags)
        if name == "test":
            return check(*flags)
        return command("gate", "runs/test", "--baseline", "baseline.json", *flags)

    assert (gate().code, Path("summary.md").exists()) == (0, True)
    if mistake == "baseline":
        Path("baseline.json").unlink()
    if mistake == "pyproject":
        pyproject("min-acuracy = 1")
    flags = {"flag": ["--min-acuracy", 1], "value": ["--alpha", 7]}.get(mistake, [])
    assert (gate(*flags).code, Path("summary.md").exists()) == (2, False)


def test_another_file_named_as_the_summary_is_not_removed(shop, check):
    assert check("--markdown", "baseline.json").code == 2
    assert check("--html", "suite.jsonl").code == 2
    assert check().code == 0


def test_a_test_does_not_replace_the_run_that_is_its_baseline(shop, command):
    command("run", "suite.jsonl", "--model", shop.model, "-o", "runs/test")
    shown = command("test", "suite.jsonl", "--model", shop.model, "--baseline", "runs/test")
    assert (shown.code, "would replace its baseline" in shown.err) == (2, True)


def test_a_nearer_pyproject_without_the_table_hides_no_limit(ask, command, monkeypatch):
    ask("new", lambda prompt: "Yes")
    pyproject("min-accuracy = 0.9")
    Path("service").mkdir()
    Path("service/pyproject.toml").write_text('[project]\nname = "service"\n[tool.ruff]\n')
    monkeypatch.chdir("service")
    assert command("gate", "../new", "--max-unscored", 0.1).code == 1


@pytest.mark.parametrize(
    "table", ["tool.factmorf", "tools.factmorph", "factmorph", "tool.FactMorph", "tool.fact-morph"]
)
def test_a_misspelt_table_is_refused(ask, command, table):
    ask("new")
    Path("pyproject.toml").write_text(f"[{table}]\nmin-accuracy = 0.9\n")
    shown = command("gate", "new", "--max-unscored", 0.1)
    assert (shown.code, f"[{table}]" in shown.err) == (2, True)


def test_other_tables_that_name_factmorph_are_left_alone(ask, command):
    ask("new")
    Path("pyproject.toml").write_text(
        '[dependency-groups]\nfactmorph = ["x"]\n[tool.uv.sources]\nfactmorph = {path = ".."}\n'
    )
    assert command("gate", "new", "--min-accuracy", 0.9).code == 0


def test_reuse_keeps_the_refusal_phrases(command, tmp_path):
    ask = ("run", quiz_file(tmp_path), "--model", f"python:{__name__}:hands_over", "-o", "run")
    first = command(*ask, "--refusal", "Let me pass you on", "--json").out
    assert '"abstained": 12' in first
    assert '"abstained": 12' in command(*ask, "--reuse", "--json").out


def hands_over(prompt):
    return knows_all(prompt) if "True" in prompt else "Let me pass you on."
