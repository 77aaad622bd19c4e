"""The GitHub Actions workflow in docs/ci.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from factmorph.suites import write_suite
from tests.runs.quiz import quiz
from tests.support import unavailable

ROOT = Path(__file__).parents[2]
LINTERS = ROOT / ".services" / "actionlint" / "bin"
WORKFLOW = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.S)[1]
SETTINGS = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.S)[1]
STEPS = {
    step["name"]: step["run"]
    for job in yaml.safe_load(WORKFLOW)["jobs"].values()
    for step in job["steps"]
    if "name" in step
}


def actionlint(workflow):
    command = [LINTERS / "actionlint", "-shellcheck", LINTERS / "shellcheck", "-"]
    return subprocess.run(command, input=workflow, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_actionlint_accepts_the_workflow():
    if not (LINTERS / "actionlint").exists():
        unavailable("needs actionlint: run .ci/services")
    checked = actionlint(WORKFLOW)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    example = ROOT / "examples" / "assistant" / ".github" / "workflows" / "factuality.yml"
    assert actionlint(example.read_text()).returncode == 0
    assert "promotion" in actionlint(WORKFLOW.replace("inputs.promote", "inputs.promotion")).stdout
    assert "SC2086" in actionlint(re.sub(r'"(\$GITHUB_STEP_SUMMARY)"', r"\1", WORKFLOW)).stdout


def test_no_action_runs_on_node_20_which_github_has_removed():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    files = [*ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/.github/workflows/*")]
    used = re.findall(r"uses: actions/(\S+)@v(\d+)", "".join(x.read_text("utf-8") for x in files))
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert all(int(version) >= first_on_node_24[name] for name, version in used)


@pytest.mark.slow
def test_the_steps_promote_a_baseline_and_then_catch_a_broken_fact(tmp_path):
    clone, summary = tmp_path / "clone", tmp_path / "summary.md"
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "PYTHONPATH": str(ROOT),
        "PYTHONDONTWRITEBYTECODE": "1",
        "GITHUB_STEP_SUMMARY": str(summary),
    }

    def shell(*scripts, cwd=clone):
        command = ["bash", "-e", "-c", "\n".join(scripts)]
        return subprocess.run(command, cwd=cwd, env=environment, check=False).returncode

    assert shell("git init --bare origin", "git clone origin clone", cwd=tmp_path) == 0
    write_suite(clone / "evals" / "suite.jsonl", quiz(20))
    (clone / "app.py").write_text("from tests.runs.quiz import knows_all as answer")
    (clone / "pyproject.toml").write_text(SETTINGS)
    assert shell(STEPS["Record"], STEPS["Commit"]) == 0
    assert shell("git show '@{upstream}:evals/baseline.json' | grep -q verdicts") == 0

    (clone / "app.py").write_text("from tests.gate.models import misses_one as answer")
    assert (shell(STEPS["Test"]), shell(STEPS["Summary"])) == (1, 0)
    assert "1 fact broke" in summary.read_text()
