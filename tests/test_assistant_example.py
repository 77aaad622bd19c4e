"""The story in examples/assistant/README.md, with the real retriever and model."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "assistant"
BLOCKS = re.findall(r"```sh\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.S)


def follow_in(folder, block):
    """What each command printed, by its first two words."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}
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


@pytest.mark.slow
def test_the_gate_catches_a_broken_retriever_an_invented_guarantee_and_a_stale_price(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "assistant")
    follow = partial(follow_in, folder)

    def cases():
        return {c["qid"]: c for c in map(json.loads, (folder / "suite.jsonl").open())}

    record, break_it, invent, reprice, mend = BLOCKS[:5]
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


@pytest.mark.slow
def test_the_gate_names_an_edited_page_that_the_assistant_has_not_indexed(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "assistant")
    *story, reindex, retest = BLOCKS[5].splitlines()
    printed = follow_in(folder, "\n".join(story))
    assert (
        'its quotation is gone from returns.md: "Handling fee: $4"' in printed["factmorph verify"]
    )
    assert "Families kept: 5 (5 cases), stale: 1, added: 0" in printed["factmorph generate"]
    assert "fee of Returns in returns.md: expected $7" in printed["factmorph test"]
    assert "Stale documents: Returns has $4" in printed["factmorph test"]
    assert "PASSED" in follow_in(folder, f"{reindex}\n{retest}")["factmorph test"]
