from pathlib import Path
from random import Random

import pytest
from sklearn.metrics import roc_auc_score

from factmorph.api.halueval import halueval_evaluate
from factmorph.api.reporting import export
from factmorph.errors import Unsatisfiable
from factmorph.generators import starter_suite
from factmorph.records.cases import Case, Proof
from factmorph.suites import read_suite, write_suite
from tests.halueval.samples import always_no, read

PROOF = Proof(rule="fact", fact=("a", "b", "c"), statement="A is in C.")


def exported(cases):
    write_suite(Path("suite.jsonl"), list(cases))
    return export("suite.jsonl", to="halueval", output="qa.json")


def test_a_generated_suite_gives_rows_whose_wrong_answers_are_its_proved_rivals(command):
    done = command("export", starter_suite(), "--to", "halueval", "-o", "qa_data.json")
    cases, rows = {x.question: x for x in read_suite(starter_suite())}, read("qa_data.json")
    assert done.out.startswith(f"Wrote {len(rows)} cases")
    for row in rows:
        case = cases[row["question"]]
        assert list(row) == ["knowledge", "question", "right_answer", "hallucinated_answer"]
        assert row["right_answer"] == case.answer
        assert row["hallucinated_answer"] in set(case.rivals) - set(case.accepted)
        assert next(case.proof.steps()).statement in row["knowledge"]
    assert halueval_evaluate("qa", "qa_data.json", model=always_no).total == len(rows)


def test_length_gives_nothing_away_even_where_rivals_run_long():
    dice = Random(0)
    exported(
        Case(
            question=f"Where is {n}?",
            answer="a" * (length := dice.randint(6, 12)),
            rivals=["b" * (length + more) for more in (-2, 1, 2, 9)],
            proof=PROOF,
        )
        for n in range(300)
    )
    gaps = [len(row["hallucinated_answer"]) - len(row["right_answer"]) for row in read("qa.json")]
    assert (len(gaps), max(map(abs, gaps))) == (300, 2)
    # The nearest rival is always one character longer, which would give 0.63.
    lengths = [len(row[field]) for row in read("qa.json") for field in list(row)[2:]]
    assert roc_auc_score([0, 1] * 300, lengths) == pytest.approx(0.5, abs=0.04)


def test_a_case_with_no_proof_or_no_rival_of_like_length_is_left_out():
    unproved = Case(question="Where?", answer="Peru", rivals=("Chad",))
    lopsided = Case(question="Whence?", answer="Peru", rivals=("United Kingdom",), proof=PROOF)
    with pytest.raises(Unsatisfiable, match="--form open"):
        exported([unproved, lopsided, Case(question="Is it?", answer="No", proof=PROOF)])
