"""The value that a cell has, with the unit and the scale that stand elsewhere."""

import re

import pytest

from factmorph import InvalidInput, generate, init_relations
from factmorph.facts.sources.sheets.cells import ValueReader
from factmorph.facts.sources.sheets.grids import tables_in
from tests.spreadsheets.test_shapes import SHEETS
from tests.spreadsheets.test_wide_tables import facts_of


def last_column(*rows, title=""):
    (table,) = tables_in([row.split(";") for row in rows], "page.md", title)
    return ["|".join(x) for x in ValueReader(table).column(len(table.headings) - 1).values]


def column(heading, *cells):
    return last_column(f"Name;{heading}", *(f"Row {at};{cell}" for at, cell in enumerate(cells)))


@pytest.mark.parametrize(
    ("name", "row", "values"),
    [
        ("subcent.xlsx", "Alpha", {"$0.002"}),
        ("scaled.xlsx", "Alpha", {"$120000", "$1200000", "1.25 kg", "36 h", "15%", "0.125 kg"}),
        ("heading_millions.csv", "Alpha", {"12 million", "3 million", "1 billion"}),
        ("heading_mult.csv", "Alpha", {"$12 million", "3,000", "4 million", "$100,000"}),
        ("currency_col.csv", "Beta", {"30000 JPY", "JPY"}),
        ("unit_col.csv", "Beta", {"3 kg"}),
        ("units_row.csv", "Alpha", {"400 USD", "2 kg"}),
        ("units_row.csv", "Unit", set()),
    ],
)
def test_each_value_of_a_file_has_its_own_unit(name, row, values):
    assert {value for subject, _, value in facts_of(SHEETS / name) if subject == row} == values


@pytest.mark.parametrize("name", ["euro_heading.csv", "dot_thousand.tsv"])
def test_a_dot_under_a_heading_in_euros_is_ambiguous(name):
    with pytest.raises(InvalidInput, match=r"row 2: .*'1.299' could be 1299 or 1.2990"):
        facts_of(SHEETS / name)


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("Revenue (£'000)", "1,250", "£1,250,000"),
        ("Revenue (EUR m)", "12", "12 million EUR"),
        ("revenue_usd_millions", "12", "12 million USD"),
        ("Revenue in millions (USD)", "12", "12 million USD"),
        ("Sales ($bn) 2023", "1.5", "$1.5 billion"),
        ("Revenue (M)", "$12", "$12 million"),
        ("Revenue (M)", "$1.2B", "$1.2B"),
        ("Revenue (millions, adjusted)", "2-3", "2-3 million"),
        ("Output (thousand tonnes)", "3", "3,000 tonnes"),
        ("Profit ($m)", "(4.5)", "-$4.5 million"),
        ("Users", "3m", "3 million"),
        ("Cable length (m)", "3", "3 m"),
        ("Duration (m)", "3", "3 min"),
        ("File size (B)", "3", "3 B"),
        ("Colour temperature (K)", "2700", "2700"),
        ("Price (M)", "20", "20"),
        ("Price per kg", "3", "3"),
        ("Price (kg)", "3", "3"),
        ("Calories per 100 g", "52", "52"),
        ("Area sq mi", "3", "3"),
        ("Goal(s)", "3", "3"),
        ("Wins (W)", "3", "3"),
        ("Win %", ".625", ".625"),
        ("Change", "−3", "-3"),
        ("Seed", "(3)", "(3)"),
        ("Price", "₹1,29,999", "₹129999"),
    ],
)
def test_a_heading_gives_only_the_unit_that_it_means(heading, cell, value):
    assert column(heading, cell) == [value]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.299", "1.299.000"], ["1299", "1299000"]),
        (["1.299", "799.5"], ["1.299", "799.5"]),
        (["930 251", "2 529 395"], ["930251", "2529395"]),
        (["912 345 678"], ["912 345 678"]),
        (["2008-09", "2009-10"], ["2008–09", "2009–10"]),
        (["2008-09", "2009-03"], ["2008-09", "2009-03"]),
        (["5", "NA", "$ —", "tbc*", "None"], ["5", "?", "?", "?", ""]),
        (["EU", "NA", "Nan", "NaN"], ["EU", "NA", "Nan", "?"]),
    ],
)
def test_the_cells_of_a_column_explain_each_other(cells, values):
    assert column("Figure", *cells) == values


@pytest.mark.parametrize(
    ("heading", "cells", "cause"),
    [
        ("Price", ["799", "1.299"], "row 3: .* could be 1299 or 1.2990"),
        ("Output (m)", ["3"], "row 2: .* metres or millions"),
    ],
)
def test_an_ambiguous_number_is_refused(heading, cells, cause):
    with pytest.raises(InvalidInput, match=cause):
        column(heading, *cells)


def test_a_title_scales_sums_of_money_and_nothing_else():
    rows = ("Sales;$1,200", "Loss;(30)", "Earnings per share;$2.10", "Margin;5%", "Employees;40")
    assert last_column(";2023", *rows, title="Results (in millions, except per share)") == [
        *("$1,200 million", "-30 million", "$2.10", "5%", "?")
    ]
    assert last_column("Name;Price", "Alpha;5", title="All prices in EUR") == ["5 EUR"]
    assert last_column("Name;Stock", "Alpha;5", title="All prices in EUR") == ["5"]


@pytest.mark.parametrize(
    ("title", "rows", "values"),
    [
        ("U.S. $ in thousands", [";2023", "Loss;(19 )"], ["-US$19,000"]),
        ("(dollars in thousands)", ["Item;Change ($)", "Rent;12"], ["$12,000"]),
        ("(shares in thousands)", [";2023", "Shares;12", "Value;$9"], ["?", "?"]),
        ("£m", [";2023", "Costs;9", "Life (years);4"], ["£9 million", "4 years"]),
        ("", [";2023", ";$m", "Sales;9", "Dividend per share;2"], ["$9 million", "?"]),
    ],
)
def test_the_nearest_word_on_a_number_holds(title, rows, values):
    assert last_column(*rows, title=title) == values


def test_a_column_of_units_is_about_its_own_numbers_only():
    assert last_column("Name;Unit;Length;Width", "Alpha;cm;3;4") == ["4 cm"]
    assert last_column("Name;Unit;Stock;Net weight", "Alpha;kg;3;4") == ["4 kg"]
    assert last_column("Name;Unit;Staff", "Alpha;Sales;4") == ["4"]
    assert last_column("Name;Currency;Price;Price (USD)", "Alpha;JPY;300;2") == ["2 USD"]
    assert last_column("Name;Currency;Price ($)", "Alpha;THB;300") == ["300 THB"]
    assert last_column("Country;Currency;GDP ($)", "Japan;JPY;4") == ["$4"]
    with pytest.raises(InvalidInput, match=r"row 2: .* could be in g or in kg"):
        last_column("Name;Weight (g);Unit", "Alpha;3;kg")


def confirmed_suite(path, text, setting):
    path.write_text(text)
    relations = path.with_suffix(".toml")
    init_relations(path, output=relations)
    confirmed = re.sub(r"(?m)^# complete = true", "", relations.read_text())
    confirmed = re.sub(r"(?m)^ask_recorded = true", rf"\g<0>\n{setting} = true", confirmed)
    relations.write_text(confirmed)
    return generate(facts=path, relations=relations, n=200).cases


@pytest.mark.parametrize("is_wide", [True, False])
def test_a_placeholder_is_no_key_and_proves_no_no(tmp_path, is_wide):
    colours = {"Alpha": "red", "Beta": "blue", "Gamma": "TBD", "Delta": "-", "Omega": "red|n/a"}
    rows = [f"{name},{cell}" for name, cell in colours.items()]
    if not is_wide:
        rows = [f"{x},colour,{part}" for x, cell in colours.items() for part in cell.split("|")]
    header = "Product,Colour" if is_wide else "subject,relation,object"
    suite = confirmed_suite(tmp_path / "table.csv", "\n".join([header, *rows]), "complete")
    denied = " ".join(case.question for case in suite if case.answer == "No" or case.unanswerable)
    assert "Alpha" in denied
    assert not any(re.search("Gamma|Delta|TBD", f"{x.question} {x.answer}") for x in suite)
    assert not any("Omega" in x.question and "blue" in x.question for x in suite)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("USA", "U.S.A."),
        ("US", "United States"),
        ("UAE", "United Arab Emirates"),
        ("Timor-Leste", "Timor Leste"),
        ("Trinidad & Tobago", "Trinidad and Tobago"),
    ],
)
def test_two_spellings_prove_no_no_against_each_other(tmp_path, first, second):
    table = f"Product,Origin\nAlpha,{first}\nBeta,{second}\nGamma,Peru\nDelta,Chad\n"
    suite = confirmed_suite(tmp_path / "table.csv", table, "one_value")
    assert any(case.answer == "No" for case in suite)
    for name, other in (("Alpha", second), ("Beta", first)):
        assert not any(name in case.question and other in case.question for case in suite)
