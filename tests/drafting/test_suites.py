"""From the table to a suite, a baseline and the gate."""

import pytest

import factmorph
from tests.drafting.conftest import Drafter


def assistant_of(book):
    text = " ".join(path.read_text() for path in book.docs.iterdir())
    return lambda prompt: Drafter().reply(f"<passage>{text}</passage>\n1. {prompt}")[3:]


def test_each_row_is_a_family_of_open_questions_labelled_as_drafted(book):
    book.draft()
    cases = book.generate().cases
    assert (len(cases), len({case.family for case in cases})) == (8, 4)
    assert {(case.form, case.reasoning) for case in cases} == {("open", "drafted")}
    assert all(case.quotations[0].drafted and case.page for case in cases)
    assert factmorph.verify(book.suite, facts=book.table).passed
    assert len({case.family for case in book.generate(4).cases}) == 4
    with pytest.raises(factmorph.Unsatisfiable, match="only open questions"):
        book.generate(form="yes_no")


def test_beside_a_spreadsheet_both_are_asked_and_reported_apart(book, tmp_path):
    book.draft()
    sheet = tmp_path / "products.csv"
    sheet.write_text("product,price\nRidge Tent,$90\nEmber Stove,$40\nRill Filter,$25\n")
    alone = book.generate(facts=sheet).cases
    both = book.generate(facts=[sheet, book.table]).cases
    assert [x.qid for x in both if x.reasoning != "drafted"] == [x.qid for x in alone]
    run = factmorph.run(book.suite, model=assistant_of(book), output=tmp_path / "run")
    assert run.summary.slices["reasoning"]["drafted"].accuracy.value == 1
    assert "8 with drafted keys" in " ".join(factmorph.report(run).split())
    few = book.generate(7, facts=[sheet, book.table]).cases
    assert len(few) <= 7
    assert {"direct", "drafted"} <= {case.reasoning for case in few}


def test_an_assistant_on_the_old_page_fails_the_old_baseline(book, tmp_path):
    book.draft()
    old = {case.qid for case in book.generate().cases}
    baseline, stale = tmp_path / "baseline.json", assistant_of(book)
    first = factmorph.run(book.suite, model=stale, output=tmp_path / "a")
    factmorph.save_baseline(first, output=baseline)
    book.change("shipping.md", "$12", "$15")
    book.draft()
    assert len(factmorph.verify(book.suite, facts=book.table).flaws) == 2
    suite = book.generate(update=book.suite)
    assert len(old & {case.qid for case in suite.cases}) == 6
    assert [change.new_answer for change in suite.provenance.changes.stale] == ["$15"]
    for model, name, broken in ((stale, "b", ["$15"]), (assistant_of(book), "c", [])):
        run = factmorph.run(book.suite, model=model, output=tmp_path / name)
        outcome = factmorph.gate(run, baseline=baseline)
        assert [fact.value for fact in outcome.broken_facts] == broken


def test_a_value_that_a_spreadsheet_changed_is_not_asked(book):
    book.draft()
    rows = book.rows()
    rows["parcels"]["value"] = "$12.00"
    rows["copy"] = rows["tents"] | {"value": "45 days", "quotation": ""}
    book.save(rows)
    suite = book.generate()
    assert {case.subject for case in suite.cases} == {"stoves", "freight"}
    assert len(suite.notes) == 3


def test_the_initials_that_a_page_gives_are_right_too(book):
    book.change("shipping.md", "Haulage.", "Haulage (NH).")
    book.draft()
    cases = [case for case in book.generate().cases if case.subject == "freight"]
    assert {case.right_answers for case in cases} == {("Northwind Haulage", "NH")}
    assert factmorph.verify(book.suite, facts=book.table).passed


def test_a_title_above_the_header_changes_nothing(book):
    book.draft()
    before = book.generate().cases
    book.table.write_text("Our facts\n\n" + book.table.read_text("utf-8-sig"), "utf-8")
    assert book.generate().cases == before


def test_beside_its_folder_a_row_is_asked_only_while_its_quotation_stands(book):
    book.draft()
    both = [book.docs, book.table]
    assert len(book.generate(facts=both).cases) == 8
    book.change("returns.md", "30 days", "45 days")
    (book.docs / "shipping.md").unlink()
    suite = book.generate(facts=both)
    assert {case.answer for case in suite.cases} == {"14 days"}
    assert "no longer in returns.md" in suite.notes[0]
