"""The story in examples/assistant/README.md, with the real retriever and model."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "assistant"


@pytest.mark.slow
def test_the_gate_catches_a_broken_retriever_an_invented_guarantee_and_a_stale_price(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "assistant")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}

    def follow(block):
        """What each command printed, by its first two words."""
        printed = {}
        for line in block.splitlines():
            done = subprocess.run(
                ["bash", "-c", line],
                cwd=folder,
                env=environment | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
                capture_output=True,
                text=True,
            )
            assert done.returncode == line.endswith("# exit 1"), line + done.stdout + done.stderr
            printed[" ".join(line.split()[:2])] = " ".join(done.stdout.split())
        return printed

    def cases():
        return {c["qid"]: c for c in map(json.loads, (folder / "suite.jsonl").open())}

    record, break_it, invent, reprice, mend = re.findall(
        r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S
    )
    follow(record)
    baseline = (folder / "baseline.json").read_text()
    totals = json.loads(baseline)["totals"]
    assert totals["correct"] > 0.7 * sum(totals.values())
    before = cases()
    assert {case.get("unanswerable") for case in before.values()} > {None, "nonexistent"}

    assert "Retrieval is to blame" in follow(break_it)["factmorph test"]

    ending = follow(invent)["factmorph test"].partition("FAILED: ")[2]
    assert ending.startswith("The estimated share of replies with claims")
    assert 'say "Every order has a lifetime guarantee."' in ending

    printed = follow(reprice)
    after = cases()
    gone = [before[qid] for qid in before.keys() - after.keys()]
    assert "$89" in {case["answer"] for case in gone}
    assert "$94" in {case["answer"] for case in after.values()}
    assert "The Ember Stove costs $89" in printed["factmorph generate"]
    assert len(before.keys() & after.keys()) > 0.8 * len(before)
    assert (
        "FAILED: 1 fact broke. The price of Ember Stove: expected $94" in printed["factmorph test"]
    )
    assert "PASSED" in follow(mend)["factmorph test"]
    assert (folder / "baseline.json").read_text() == baseline
