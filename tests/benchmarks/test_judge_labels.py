import json
import re

import pytest

import factmorph
from tests.benchmarks import foreign
from tests.benchmarks.data_sets import write, write_all


class Contrarian:
    """Holds the Tarn to be right, so that its labels cannot be mistaken for the rules'."""

    def __init__(self):
        self.prompts, self.down = [], False

    def __call__(self, prompt):
        if self.down and "town 7" in prompt:
            raise RuntimeError("out of memory")
        self.prompts.append(prompt)
        return "Answer: GIVES" if re.search('"reply": ".*Tarn', prompt) else "Answer: CONTRADICTS"


def test_the_judge_labels_every_answer_once(tmp_path):
    folder, judge = foreign.write_folder(tmp_path), Contrarian()
    [by_rules] = factmorph.evaluate(folder, data_dir=tmp_path / "data")
    for _ in range(2):
        [judged] = factmorph.evaluate(folder, data_dir=tmp_path / "data", judge=judge)
    assert len(judge.prompts) == foreign.SIZE
    assert judged.method("lnpp").auroc.value == pytest.approx(
        1 - by_rules.method("lnpp").auroc.value
    )
    assert judged.labels.startswith("the judge python:")


def test_a_failed_judge_gives_no_figures_and_resumes(tmp_path):
    folder, judge = foreign.write_folder(tmp_path), Contrarian()
    options = {"data_dir": tmp_path / "data", "judge": judge, "limits": factmorph.Limits(retries=0)}
    judge.down = True
    with pytest.raises(factmorph.BrokenRun, match="1 of the 60 answers have no label"):
        factmorph.evaluate(folder, **options)
    assert not (folder / "evaluation_summary.json").exists()
    judge.down = False
    factmorph.evaluate(folder, **options)
    assert len(judge.prompts) == foreign.SIZE


def test_the_judge_sees_the_gold_passages(tmp_path):
    folder, judge = tmp_path / "model" / "hotpotqa" / "bridge", Contrarian()
    row = {"qid": "hotpotqa_b", "main_answer": "Tarn", "detection_score": 1}
    write(folder / "mine.json", json.dumps([row]))
    [found] = factmorph.evaluate(folder, data_dir=write_all(tmp_path / "data"), judge=judge)
    assert "It lies on the Venn." in judge.prompts[0]
    assert found.dataset == "hotpotqa/bridge"
