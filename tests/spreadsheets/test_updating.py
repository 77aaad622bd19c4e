import pytest

from factmorph import InvalidInput, generate, verify
from factmorph.reports.generation import generated


@pytest.fixture
def old(products, confirmed, tmp_path):
    path = tmp_path / "old.jsonl"
    generate(500, facts=products, relations=confirmed, seed=3, output=path)
    return path


def lines(path):
    return path.read_text().splitlines()


def test_an_edit_replaces_only_the_families_that_rest_on_it(products, confirmed, old, tmp_path):
    own = '{"question": "Who are you?", "answer": "Acme"}'
    old.write_text(old.read_text() + own + "\n")
    products.write_text(products.read_text().replace("$799", "$849"))
    new = tmp_path / "new.jsonl"
    suite = generate(facts=products, relations=confirmed, update=old, output=new)

    changes = suite.provenance.changes
    assert changes.stale
    assert all("Kestrel Mini is $799" in change.problem for change in changes.stale)
    stale = {change.family for change in changes.stale} | {*changes.stale_distractors}
    unchanged = [line for line in lines(old)[:-1] if not any(id_ in line for id_ in stale)]
    assert [line for line in lines(new) if line in unchanged] == unchanged
    assert len(unchanged) + 1 == changes.kept_cases > 400
    assert any(case.answer == "$849" for case in suite.cases)
    assert not any("Kestrel Mini is $799." in case.question for case in suite.cases)
    assert len({case.qid for case in suite.cases}) == len(suite.cases) <= 500
    assert "Who are you?" in new.read_text()
    assert suite.provenance.seed == 3
    assert verify(new, facts=products, relations=confirmed).passed
    assert "The price of Kestrel Mini is $799" in generated(suite, "new.jsonl")


def test_unchanged_facts_leave_the_suite_as_it_is(products, confirmed, old):
    before = old.read_bytes()
    generate(facts=products, relations=confirmed, update=old, output=old)
    assert old.read_bytes() == before


def test_a_new_row_is_asked_where_there_is_room(products, tmp_path):
    suite = tmp_path / "suite.jsonl"
    before = generate(facts=products, form="open", output=suite).cases
    products.write_text(products.read_text() + "Heron,$5,,,,,,\n")
    after = generate(facts=products, update=suite, output=suite).cases
    assert after[:-1] == before
    assert (after[-1].question, after[-1].answer) == ("What is the price of Heron?", "$5")


def test_a_forgotten_input_is_refused_and_nothing_is_lost(products, old):
    before = old.read_bytes()
    with pytest.raises(InvalidInput, match="made with --relations relations"):
        generate(facts=products, update=old, output=old)
    old.with_name("old.jsonl.meta.json").unlink()
    with pytest.raises(InvalidInput, match="No generated family"):
        generate(update=old, output=old)
    assert old.read_bytes() == before
