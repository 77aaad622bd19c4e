"""Samples for Inspect AI's `json_dataset`, under the field names that it reads by default."""

from factmorph.records.cases import Case
from factmorph.reports.exports.fields import prompt, tags
from factmorph.reports.proofs import proof_tree


def sample(case: Case) -> dict[str, object]:
    # A choice gets no `choices`: its prompt lists them, and Inspect would list them again.
    return {
        "id": case.qid,
        "input": prompt(case),
        "target": list(case.right_answers) if case.is_free_text else case.answer,
        "metadata": {**tags(case), "proof": proof_tree(case)},
    }
