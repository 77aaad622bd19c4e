"""A model's own contexts as the verifiers' evidence."""

import re
from contextlib import closing
from pathlib import Path

import pytest

import factmorph
from factmorph import DetectorSettings, InvalidInput
from factmorph.detectors.panel import Panel
from factmorph.harness import open_model
from factmorph.suites import write_suite

RAG, READER = (f"python:{__name__}:{name}" for name in ("rag", "reader"))
FLAGS = ("--use-contexts", "--helper", READER)


def question(town):
    return f"Which river runs through town {town}?"


def rag(prompt):
    town = int(re.search(r"\d+", prompt)[0])
    contexts = {0: None, 1: []}.get(town, [f"The Venn runs through town {town}."])
    return {"answer": "Tarn" if town % 3 == 2 else "Venn", "contexts": contexts}


def reader(prompt):
    evidence, answer = re.search(r"Evidence: (.*?)\n.*answer: (\w+)", prompt, re.S).groups()
    return "1" if answer in evidence else "0"


def cases(towns):
    return [factmorph.Case(qid=f"t{n}", question=question(n), answer="Venn") for n in towns]


def test_detect_reads_the_stored_contexts_and_tells_none_from_empty(tmp_path):
    run = factmorph.run(cases(range(4)), model=RAG, output=tmp_path)
    settings = DetectorSettings(use_contexts=True, index="not-opened", helper=READER)
    scores = factmorph.detect(run, ["fv_LLM_Q"], settings=settings)["fv_LLM_Q"]
    assert scores == {"t0": None, "t1": 0.5, "t2": 1, "t3": 0}


def test_check_takes_the_contexts_of_an_answer(command):
    write_suite(Path("suite.jsonl"), cases(range(2, 92)))
    ran = command(
        "run", "suite.jsonl", "--model", RAG, "--detectors", "fv_LLM_Q", *FLAGS, "-o", "r"
    )
    assert (ran.code, command("calibrate", "r").code) == (0, 0), ran.err
    asking = ("check", question(200), "Tarn")
    assert command(*asking, "--context", "The Tarn runs through it.").code == 0
    assert command(*asking, "--context", "The Venn runs through it.").code == 1
    assert "Give them with --context" in command(*asking).err
    assert command("check", question(200)).code == 1


def test_a_model_that_cannot_report_contexts_is_refused_before_any_call():
    options = factmorph.ModelOptions(base_url="http://127.0.0.1:1")
    with (
        closing(open_model("openai:any", options)) as model,
        pytest.raises(InvalidInput, match="reports no contexts"),
    ):
        Panel(["fv_LLM_Q"], model, DetectorSettings(use_contexts=True))
