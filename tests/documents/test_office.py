"""PDF and Word files. ReportLab and python-docx wrote the two in files/."""

import shutil
from pathlib import Path

import pytest

from factmorph import documents
from factmorph.api.worlds import load_world
from factmorph.documents import read_documents
from factmorph.errors import InvalidInput
from factmorph.retrieval.corpus import read_corpus

FILES = Path(__file__).with_name("files")


def facts(world):
    return {(s, world.scoped[r].name): o for r in world.scoped for s, _, o in world.facts[r]}


def test_a_pdf_gives_its_ruled_table_across_pages_and_guesses_no_other():
    world = load_world(FILES / "prices.pdf", None)
    assert facts(world) == {
        **{(f"Model {n}", "price"): f"${100 + n}" for n in range(1, 41)},
        **{(f"Model {n}", "weight"): f"{n} kg" for n in range(1, 41) if n % 4},
        ("Workshop", "phone"): "555-0100",
        ("Workshop", "email"): "shop@example.org",
    }
    assert "no rules between its columns" in world.pages[0].notes[0]
    assert {quotation.place for quotation in world.quotations.values()} == {"prices.pdf"}


def test_a_pdf_is_indexed_in_sentences_under_its_headings():
    first, *rest = read_corpus(FILES / "prices.pdf")
    assert first.sentences[1].endswith("announced thirty days ahead of time.")
    assert rest[-1].title == "Price list > Workshop"
    assert not any("Edition" in passage.text for passage in (first, *rest))


def test_merged_cells_of_a_word_table_move_no_value():
    found = facts(load_world(FILES / "travel.docx", None))
    assert found["Norway (Bergen)", "hotel price"] == "$190"
    assert found["Italy (Milan)", "meals price"] == "$65"
    assert found["Travel desk", "email"] == "travel_desk@example.org"


@pytest.mark.parametrize("name", ["prices.pdf", "travel.docx"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes((FILES / name).read_bytes()[:300])
    with pytest.raises(InvalidInput, match=f"{name} is damaged"):
        list(read_documents(tmp_path))


def test_without_the_extra_a_folder_says_what_it_left_out(tmp_path, monkeypatch, caplog):
    shutil.copy(FILES / "prices.pdf", tmp_path)
    (tmp_path / "a.md").write_text("Text.")
    monkeypatch.setattr(documents, "find_spec", lambda _: None)
    assert [document.page for document in read_documents(tmp_path)] == ["a.md"]
    assert "1 .pdf. For PDF and Word files, run:" in caplog.text


def test_a_page_that_word_saved_as_html_is_read_in_the_encoding_that_it_names(tmp_path):
    page = '<meta http-equiv=Content-Type content="text/html; charset=windows-1252"><p>€5 a day'
    (tmp_path / "a.htm").write_bytes(page.encode("cp1252"))
    assert next(read_documents(tmp_path)).blocks[0].text == "€5 a day"
