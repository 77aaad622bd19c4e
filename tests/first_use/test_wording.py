import factmorph
from factmorph.records.summaries import RetrievalCounts
from factmorph.reports.proofs import proof_tree
from factmorph.reports.retrieval import retrieval_remarks


def test_a_spreadsheet_is_spoken_of_in_plain_words(products):
    suite = factmorph.generate(facts=products)
    proofs = [proof_tree(case) for case in suite.cases if "cheaper" in case.question]

    assert proofs
    assert all("[compared]" in proof for proof in proofs)
    assert any("Your columns" in note for note in suite.notes)


def test_a_failure_is_not_called_unclear_when_only_its_retrieval_is():
    counts = RetrievalCounts.model_construct(
        reported=3,
        unreported=0,
        empty=0,
        facts={"retrieved": 0, "unclear": 3},
        failures={"unclear": 3},
    )
    assert dict(retrieval_remarks(counts))["Failures"] == "3 may or may not have had the facts"
