"""Drafting again: budgets, changed pages and the user's edits."""

import pytest

import factmorph


def test_unchanged_pages_cost_nothing_and_change_nothing(book):
    book.draft()
    before = book.table.read_bytes()
    assert book.draft().calls == 0
    assert book.table.read_bytes() == before


def test_a_changed_fact_keeps_its_row_and_wordings(book):
    book.draft()
    before = book.rows()
    book.change("returns.md", "We like to help.", "We like\nto help.")
    book.change("shipping.md", "$12", "$15")
    book.model.opening = "How large is"
    assert book.draft().passages_asked == 1
    before["tents"]["line"], before["stoves"]["line"] = "8", "12"
    before["parcels"] |= {"value": "$15", "quotation": "The express fee for parcels is $15."}
    assert book.rows() == before


def test_a_renamed_page_keeps_its_facts(book):
    ids = [row.id for row in book.draft().facts]
    (book.docs / "shipping.md").rename(book.docs / "transport.md")
    book.model.opening = "How large is"
    assert [row.id for row in book.draft().facts] == ids
    assert book.rows()["parcels"]["file"] == "transport.md"


@pytest.mark.parametrize("separator", [",", ";"])
def test_changed_added_and_deleted_rows_outlast_changes_of_their_pages(book, separator):
    book.draft()
    rows = book.rows()
    rows["parcels"] |= {"question": "What does express cost?", "Checked by": "Ann"}
    rows["shop"] = {"thing": "shop", "value": "Leeds", "question": "Where is the shop?"}
    del rows["freight"]
    book.save(rows, separator)
    for old, new in (("$12", "$15"), ("Northwind", "Southwind")):
        book.change("shipping.md", old, new)
        assert book.draft().edits == {"changed": 1, "added": 1, "deleted": 1}
    rows = book.rows()
    assert list(rows) == ["tents", "stoves", "parcels", "shop"]
    kept = [rows["parcels"][name] for name in ("question", "value", "Checked by")]
    assert kept == ["What does express cost?", "$15", "Ann"]


def test_an_edited_row_is_kept_but_not_asked_once_its_quotation_is_gone(book):
    book.draft()
    rows = book.rows()
    rows["stoves"]["question"] = "How long can I keep a stove?"
    book.save(rows)
    book.write("returns.md", "# Returns\n\nWe take nothing back.\n")
    book.draft()
    assert "tents" not in book.rows()
    assert "no longer" in book.rows()["stoves"]["problem"]
    suite = book.generate()
    assert {case.subject for case in suite.cases} == {"parcels", "freight"}
    assert "keep a stove" in suite.notes[0]


def test_a_mended_value_is_not_asked_once_the_page_gives_another(book):
    book.draft()
    rows = book.rows()
    rows["freight"]["value"] = "Northwind"
    book.save(rows)
    assert not any(row.problem for row in book.draft().facts)
    book.change("shipping.md", "Northwind Haulage", "Eastway, a part of Northwind")
    for _ in range(2):
        book.draft()
        assert book.rows()["freight"]["problem"].startswith("the page now says Eastway")


def test_without_its_memory_the_table_is_kept_and_not_doubled(book):
    book.draft()
    before = book.rows()
    book.table.with_name("facts.csv.drafts.json").unlink()
    book.draft()
    assert book.rows() == before
    book.change("shipping.md", "$12", "$15")
    book.draft()
    assert {case.answer for case in book.generate().cases if case.subject == "parcels"} == {"$15"}


def test_a_spent_budget_resumes_and_pays_for_nothing_twice(book):
    with pytest.raises(factmorph.BrokenRun, match="resumes"):
        book.draft(limits=factmorph.Limits(max_calls=4))
    paid = set(book.model.prompts)
    assert len(paid) == 4
    assert not book.table.exists()
    assert len(book.draft().facts) == 4
    assert paid.isdisjoint(book.model.prompts)
    assert book.draft(ask_again=True).passages_asked == 3


def test_a_dry_run_asks_and_writes_nothing(book):
    found = factmorph.draft_dry_run(book.docs, model=book.model.reply, output=book.table)
    assert (found.passages_to_ask, book.model.prompts) == (3, [])
    assert [path.name for path in book.docs.parent.iterdir()] == ["docs"]
    book.draft()
    assert found.first_prompt in book.model.prompts


def test_no_other_file_is_overwritten_and_no_table_emptied(book):
    book.table.write_text("name,price\ntent,$5\n")
    with pytest.raises(factmorph.InvalidInput, match="not a table of drafted facts"):
        book.draft()
    book.table.unlink()
    book.draft()
    book.docs /= "shipping.md"
    with pytest.raises(factmorph.InvalidInput, match="would lose"):
        book.draft()


@pytest.mark.parametrize("edit", [{}, {"question": "What does express cost?"}])
def test_a_row_that_was_set_aside_stays_so_while_its_sentence_goes_and_returns(book, edit):
    book.draft()
    rows = book.rows()
    rows["parcels"] |= {"problem": "ask Ann first", **edit}
    book.save(rows)
    page = (book.docs / "shipping.md").read_text()
    for text in ("# Shipping\n\nWe send nothing at present.\n", page):
        book.write("shipping.md", text)
        book.draft()
        assert book.rows()["parcels"]["problem"] == "ask Ann first"
