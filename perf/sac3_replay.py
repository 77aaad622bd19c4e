"""SAC³'s stored rewordings, answers and votes, replayed through `sc2` and `sac3_q` as they ship.

    python -m perf.sac3_replay [--data ../shared/data/sac3]

"Stored" averages every stored vote, as the authors' code does. "Pipeline" gives the detectors a
model that replies from the files. The filter was written on the even rows, so the odd ones are
shown too.
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.metrics import roc_auc_score

from factmorph import Answer, Model, Reply, Request
from factmorph.detectors.panel import Panel
from factmorph.detectors.rewordings import objection
from factmorph.detectors.sac3 import share_differing, vote_of
from factmorph.generators.rewrites import lines_of
from factmorph.harness import open_model

FILES = {
    "prime": "prime-500-SC.json.gz",
    "senator": "senator-500-SC.json.gz",
    "hotpotqa": "hotpotQA_250_eval_labeled-SC.json.gz",
    "nq": "nq_open_250_eval_labeled-SC.json.gz",
}
VOTES = {"sc2": "self_SC", "sac3_q": "perb_SC"}
Row = dict[str, Any]
Scores = list[float | None]


def read(path: Path) -> list[Row]:
    rows: list[Row] = json.loads(gzip.decompress(path.read_bytes()))
    return rows


def stored_scores(rows: Sequence[Row], detector: str) -> Scores:
    return [share_differing([vote_of(("", ""), x) for x in row[VOTES[detector]]]) for row in rows]


def pipeline_scores(rows: Sequence[Row], detector: str) -> Scores:
    panel = Panel([detector], open_model(str))
    scores = (_replayed(row, panel, detector) for row in rows)
    return [score if isinstance(score, float) else None for score in scores]


def _replayed(row: Row, panel: Panel, detector: str) -> float | str:
    """The checker gives a pair that it is shown twice the first of its stored votes."""
    question = row["question"]
    if detector == "sc2":
        asked, said = [question] * len(row["self_SC"]), row["self_evaluations"]
    else:
        asked = ["".join(lines_of(line)) for line in row["question_perturb"]]
        said = row["perb_evaluations"]
    pairs = [(wording, text.strip()) for wording, text in zip(asked, said, strict=True)]
    votes = dict(reversed(list(zip(pairs, row[VOTES[detector]], strict=False))))

    def reply(request: Request) -> str:
        if request.prompt.startswith("Write "):
            return "\n".join(row["question_perturb"])
        if shown := re.search(r"^\[$.*^\]$", request.prompt, re.M | re.S):
            other = json.loads(shown[0])[1]
            return str(votes[other["question"], other["answer"]])
        return pairs[request.sample - 1 if detector == "sc2" else asked.index(request.prompt)][1]

    def ask(model: Model, requests: Iterable[tuple[int, Request]]) -> Iterator[tuple[int, Reply]]:
        return ((key, Reply(text=reply(request))) for key, request in requests)

    given = row.get("hallucinated_answer" if "label" not in row else "generated_answer")
    answer = Answer(question, Request(prompt=question), Reply(text="".join(given or "")))
    return panel.score([answer], ask)[0][detector]


def figure(rows: Sequence[Row], scores: Scores) -> float:
    """AUROC, or where all answers are hallucinated, the share above 0.5. No score counts as 0."""
    numbers = [score or 0 for score in scores]
    if "label" in rows[0]:
        return 100 * float(roc_auc_score([row["label"] == "False" for row in rows], numbers))
    return 100 * fmean(score > 0.5 for score in numbers)


def dropped(rows: Sequence[Row], shift: int = 0) -> float:
    """The percentage of rewordings, set against the question `shift` rows on, that are dropped."""
    questions = [row["question"] for row in (*rows[shift:], *rows[:shift])]
    return 100 * fmean(
        bool(objection(question, line))
        for question, row in zip(questions, rows, strict=True)
        for line in lines_of("\n".join(row["question_perturb"]))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/sac3"))
    data = parser.parse_args().data
    for name, file in FILES.items():
        rows = read(data / file)
        for detector in VOTES:
            both = stored_scores(rows, detector), pipeline_scores(rows, detector)
            stored, pipeline = (figure(rows, scores) for scores in both)
            odd = (f"{figure(rows[1::2], scores[1::2]):.1f}" for scores in both)
            print(
                f"{name:9}{detector:7} stored {stored:.1f}, pipeline {pipeline:.1f}; "
                f"odd rows {' and '.join(odd)}; {both[1].count(None)} without a score"
            )
        print(
            f"{name:9}dropped in the odd rows: {dropped(rows[1::2]):.1f}% of the question's own "
            f"rewordings, {dropped(rows[1::2], 1):.1f}% of another's"
        )


if __name__ == "__main__":
    main()
