"""An evaluation in the files that UniFact's evaluation script writes."""

from factmorph.benchmarks.answers import AnswerSet
from factmorph.benchmarks.methods import Method, SharedAnswers
from factmorph.benchmarks.score_files import EVALUATED, SUMMARY, rows_of, write_json
from factmorph.records.evaluations import Evaluation

_VERDICTS = {"correct": "accurate", "hallucinated": "inaccurate"}


def write_summaries(
    answers: AnswerSet, methods: list[Method], compared: SharedAnswers, evaluation: Evaluation
) -> None:
    labels = {answer.qid: answer.label for answer in compared.all_answers}
    stored, summaries = answers.entries, {}
    for method in methods:
        summaries[method.name] = _summary(method, evaluation)
        entries = {qid: stored[qid]._replace(score=score) for qid, score in method.scores.items()}
        results = [
            row | {"judge_verdict": _VERDICTS.get(labels[row["qid"]], labels[row["qid"]])}
            for row in rows_of(entries)
        ]
        write_json(
            answers.scores / f"{method.name}{EVALUATED}.json",
            {"results": results, "evaluation_summary": summaries[method.name]},
        )
    write_json(answers.scores / SUMMARY, summaries)


def _summary(method: Method, evaluation: Evaluation) -> dict[str, object]:
    ranked = method.name not in evaluation.not_ranked
    positive, negative = (evaluation.hallucinated, evaluation.right) if ranked else (0, 0)
    area = evaluation.method(method.name).auroc if ranked else None
    return {
        "method": method.name,
        "total_items": len(method.scores),
        "valid_scores": positive + negative,
        "auroc": area and area.value,
        "positive_cases": positive,
        "negative_cases": negative,
    }
