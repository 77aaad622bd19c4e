"""A suite from a user's table asks its cells first, and says how many."""

import json
from collections import Counter
from pathlib import Path

import pytest

from factmorph import generate
from factmorph.generators import coverage
from factmorph.suites import read_suite

EXAMPLES = Path(__file__).parents[2] / "examples"
SUITE, SIDECAR = Path("suite.jsonl"), Path("suite.jsonl.meta.json")
CELLS = 33
AWKWARD = """\
Product,Colour,Brand,Stock,Currency,Organic,Recalled,Story
Red Kite,red,Red Kite,0,EUR,yes,no,Short
Model 1,blue|green,Acme,1,EUR,yes,no,one two three four five six seven eight nine ten eleven
Acme,blue,Acme,1,EUR,yes,no,
"""


@pytest.fixture
def made(command):
    """Runs `generate`, checks its proofs, and gives what it printed and wrote."""

    def call(*inputs, flags=()):
        done = command("generate", *inputs, *flags, "-o", SUITE)
        assert done.code == 0, done.err
        assert command("verify", SUITE, *inputs).code == 0
        done.out, done.cases = " ".join(done.out.split()), list(read_suite(SUITE))
        done.answers = {case.question: case.answer for case in done.cases}
        assert len(done.answers) == len(done.cases)
        return done

    return call


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def sidecar():
    return json.loads(SIDECAR.read_text())


def cells_of(cases):
    return [(c.subject, c.predicate) for c in cases if c.reasoning == "direct"]


def test_every_cell_is_asked_and_comparisons_are_few(made, products):
    done = made("--facts", products)
    assert f"Coverage: {CELLS} of {CELLS} cells" in done.out
    assert len(cells_of(done.cases)) == len(set(cells_of(done.cases))) == CELLS
    assert 0 < len(done.cases) - CELLS <= CELLS // 2
    assert "n" not in sidecar()["options"]
    found = generate(facts=products).coverage
    assert (found.asked, found.cells) == (CELLS, CELLS)


def test_awkward_cells_are_asked_and_the_rest_are_counted(made):
    Path("table.csv").write_text(AWKWARD)
    done = made("--facts", "table.csv")
    assert done.answers.items() >= {
        ("What is the colour of Red Kite?", "red"),
        ("What is the brand of Red Kite?", "Red Kite"),
        ("What is the brand of Acme?", "Acme"),
        ("What is the stock of Red Kite?", "0"),
        ("What is the stock of Model 1?", "1"),
        ("What is the currency of Acme?", "EUR"),
        ("Name one colour of Model 1.", "blue"),
        ("Is Acme organic?", "Yes"),
        ("Is Acme recalled?", "No"),
    }
    assert "19 of 20 cells" in done.out
    assert "story: 1 of 2 (too long to be an answer: 1)" in done.out
    assert "colour:" not in done.out
    assert "recalled: 0 of 3 (no question of this --form: 3)" in (
        made("--facts", "table.csv", flags=["--form", "open"]).out
    )


def test_a_cell_with_no_open_question_is_asked_as_far_as_it_is_proved(made):
    Path("table.csv").write_text("Part,Plant,Grade,Tag\nBolt,Oslo,A,x\nNut,Lyon,A,y\n")
    Path("own.toml").write_text(
        "".join(
            f'[relations.{name}]\nvalue = "text"\n{logic}\n'
            f'wordings = ["the {name} of {{subject}} [is] {{object}}"]\n'
            for name, logic in (
                ("plant", "one_value=true"),
                ("grade", "one_value=true"),
                ("tag", ""),
            )
        )
    )
    done = made("--facts", "table.csv", "--relations", "own.toml")
    assert done.answers["Is the plant of Bolt Oslo?"] == "Yes"
    assert done.answers["Is the grade of Nut A?"] == "Yes"
    assert "No" in done.answers.values()
    assert "tag: 0 of 2 (no answer is proved" in done.out


@pytest.mark.parametrize("flags", [[], ["--form", "open"]])
def test_a_complete_class_still_gives_made_up_things(made, flags):
    folder = EXAMPLES / "assistant"
    inputs = "--facts", folder / "products.csv", "--relations", folder / "relations.toml"
    cases = made(*inputs, flags=flags).cases
    assert len(set(cells_of(case for case in cases if case.form == "open"))) == 60
    assert {case.unanswerable for case in cases} == {None, "nonexistent", "false_premise"}


def test_a_small_table_has_room_for_each_kind(made, products, confirmed):
    products.write_text("".join(products.read_text().splitlines(keepends=True)[:3]))
    cases = made("--facts", products, "--relations", confirmed).cases
    assert {case.reasoning for case in cases} >= {"negation", "comparison", "false_premise"}


def test_fact_tables_and_imported_tables_are_covered(made, command, products):
    folder = EXAMPLES / "company"
    inputs = "--facts", folder / "facts.csv", "--relations", folder / "relations.toml"
    assert "31 of 31 cells" in made(*inputs).out
    command("facts", "import", "--wide", products, "-o", "facts.db")
    assert f"{CELLS} of {CELLS} cells" in made("--facts", "facts.db").out


def test_the_starter_facts_and_wikidata_are_sampled(made):
    assert len(made().cases) >= 399
    assert "coverage" not in sidecar()
    rows = [f"Q{n},P569,19{n}0,Person {n}," for n in range(1, 9)]
    rows += [f"Q{n},P31,Q5,," for n in range(1, 9)]
    Path("wd.csv").write_text("\n".join(["item,property,value,item label,value label", *rows]))
    assert "Coverage" not in made("--facts", "wd.csv").out
    assert sidecar()["options"]["n"] == 400


def test_a_small_suite_spreads_single_questions_over_the_columns(made, products, confirmed):
    done = made("--facts", products, "--relations", confirmed, flags=["-n", 14])
    assert len(set(cells_of(done.cases))) == 14
    assert set(Counter(case.predicate for case in done.cases).values()) == {2}
    assert "price: 2 of 5 (no room in -n 14: 3)" in done.out


def test_room_to_spare_goes_to_other_kinds_and_wordings(made, products, confirmed):
    done = made("--facts", products, "--relations", confirmed, flags=["-n", 300])
    assert f"{CELLS} of {CELLS} cells" in done.out
    kinds = {"direct", "negation", "comparison", "nonexistent", "false_premise"}
    assert {case.reasoning for case in done.cases} == kinds
    assert 4 < max(Counter(c.family for c in done.cases if c.reasoning == "direct").values()) <= 6


def test_filters_keep_their_meaning(made, products, confirmed):
    inputs = "--facts", products, "--relations", confirmed
    done = made(*inputs, flags=["--reasoning", "comparison"])
    assert {case.reasoning for case in done.cases} == {"comparison"}
    assert len(done.cases) > CELLS
    for form in ("yes_no", "true_false", "choice"):
        assert {case.form for case in made(*inputs, flags=["--form", form]).cases} == {form}


def test_the_ceiling_is_named_when_it_is_hit(made, command, products, monkeypatch):
    assert f"{coverage.CEILING:,}" in command("generate", "--help").out
    monkeypatch.setattr(coverage, "CEILING", 20)
    done = made("--facts", products)
    assert len(done.cases) == 20
    assert "past the ceiling of 20 cases" in done.out


UPDATE = ["--update", SUITE]


@pytest.mark.parametrize("size", [[], ["-n", CELLS], ["-n", 300]])
def test_a_changed_cell_is_asked_again_in_the_same_words(made, products, confirmed, size):
    edit(
        confirmed,
        'ask = ["What is the price',
        'ask = ["How much is {subject}?", "What is the price',
    )
    inputs = "--facts", products, "--relations", confirmed
    before = made(*inputs, flags=size)
    edit(products, "$799,0.9,2023-09-17,slate,no", "$849,0.9,2023-09-17,slate|teal,yes")
    edit(products, "$1,299", "$1,399")
    edit(products, "$349.99", "$399")
    after = made(*inputs, flags=UPDATE)
    asked = [c for c in before.cases if c.variant == "open" and c.reasoning == "direct"]
    changes = {(c.answer, after.answers[c.question]) for c in asked}
    assert {pair for pair in changes if len(set(pair)) > 1} == {
        *(("$799", "$849"), ("$1,299", "$1,399"), ("$349.99", "$399"))
    }
    assert after.answers["Is Kestrel Mini waterproof?"] == "Yes"
    assert f"{CELLS} of {CELLS} cells" in after.out
    assert len(after.cases) <= (size[1] if size else len(before.cases))
    assert "the gate holds each changed fact to its new value" in after.out


def test_the_control_of_a_changed_cell_keeps_its_words(made, products, confirmed):
    inputs = "--facts", products, "--relations", confirmed
    before = made(*inputs, flags=["-n", 300]).cases
    control = next(c for c in before if c.variant == "control" and c.predicate == "country")
    edit(products, control.answer, "Peru")
    assert made(*inputs, flags=UPDATE).answers[control.question] == "Peru"


def test_a_table_whose_every_cell_changed_is_updated(made):
    table = Path("prices.csv")
    table.write_text("Plan,Price\nBasic,$5\nTeam,$20\n")
    made("--facts", table)
    table.write_text("Plan,Price\nBasic,$6\nTeam,$24\n")
    assert made("--facts", table, flags=UPDATE).answers["What is the price of Team?"] == "$24"


def test_new_rows_and_columns_are_asked_unless_a_size_was_given(made):
    table = Path("table.csv")
    for flags, printed in (([], "6 of 6 cells"), (["-n", 2], "2 of 6 cells")):
        table.write_text("Plan,Seats\nBasic,1\nTeam,20\n")
        made("--facts", table, flags=flags)
        table.write_text("Plan,Seats,Support\nBasic,1,no\nTeam,20,yes\nFirm,99,yes\n")
        assert printed in made("--facts", table, flags=UPDATE).out
        before = SUITE.read_bytes()
        made("--facts", table, flags=UPDATE)
        assert SUITE.read_bytes() == before


@pytest.mark.parametrize(("n", "printed"), [(400, f"{CELLS} of"), (20, "no room in -n 20")])
def test_a_sidecar_that_always_records_a_size_is_updated(made, products, n, printed):
    old = made("--facts", products, flags=["--reasoning", "comparison", "-n", 20]).cases
    released = {key: value for key, value in sidecar().items() if key != "coverage"}
    SIDECAR.write_text(json.dumps(released | {"options": {"n": n, "facts": products.name}}))
    name, _, price = next(fact for c in old for fact in c.evidence if fact[1] == "price")
    edit(products, price, "$5")
    done = made("--facts", products, flags=UPDATE)
    assert done.answers[f"What is the price of {name}?"] == "$5"
    assert printed in done.out


def test_retired_cases_add_up_until_they_are_back(made, products):
    seen = {case.qid for case in made("--facts", products).cases}
    for old, new in (("$799", "$849"), ("Poland", "Peru"), ("$849", "$799")):
        edit(products, old, new)
        present = {case.qid for case in made("--facts", products, flags=UPDATE).cases}
        seen |= present
        assert set(sidecar()["changes"]["retired"]) == seen - present != set()
    made("--facts", products)
    assert "changes" not in sidecar()
