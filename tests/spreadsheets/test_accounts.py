"""Financial tables saved as CSV: a number has its own scale, unit and sign, or is left out."""

import pytest

from factmorph import InvalidInput
from factmorph.facts.sources.files import read_files
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import Fact, TableAccount

YEARS = "Item,2031,2030"
TENTS = "Tents,50,40"
SALES = "Sales,50,40"
SUM = "Total,$59,$48"


@pytest.fixture
def read(tmp_path):
    """The values of the lines, and the notes on them."""

    def read(*lines):
        path = tmp_path / "accounts.csv"
        path.write_text("\n".join(lines) + "\n")
        records = list(read_files([path], ReadOptions(wide=True)))
        notes = [note for x in records if isinstance(x, TableAccount) for note in x.notes]
        return {x.object for x in records if isinstance(x, Fact)}, " ".join(notes)

    return read


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ((YEARS, ",£m,£m", SALES, "Net debt to EBITDA,17,2"), "£50 million"),
        ((YEARS, ",£,£", TENTS, "Debt/equity (1),17,2"), "£50"),
        (("Results (£ million)", YEARS, SALES, "Interest cover,17,2"), "£50 million"),
        (("Item,Amount (£m)", "Tents,50", "Net debt to adjusted EBITDA,17"), "£50 million"),
        ((YEARS, ",$m,$m", SALES, "Underlying EPS2,17,2"), "$50 million"),
        ((YEARS, TENTS, "Doubtful debts,(17),(2)"), "50"),
        (("Shop,Sales,Result", "North,50,(17)", "South,40,(2)"), "50"),
        ((f"{YEARS},Change", "Tents,50,40,25%", "Stoves,35,30,17", "Pegs,9,6,50"), "25%"),
        ((YEARS, "Tents,50%,60%", "Stoves,17,30", "Pegs,33,10", "Total,100%,100%"), "50%"),
        (
            ("(dollars in thousands)", YEARS, "Shops opened,17,2", "Rent,$50,$40", "Fuel,9,8", SUM),
            "$9,000",
        ),
        ((YEARS, ",$m,$m", SALES, "Outlets,17,2"), "$50 million"),
        ((YEARS, ",$m,$m", SALES, "Sales offices,17,2"), "$50 million"),
        (("(in millions)", YEARS, "Sales,$50,$40", "Basket,$17,$2"), "$50 million"),
    ],
)
def test_a_number_in_doubt_is_left_out_with_a_note(read, lines, kept):
    values, notes = read(*lines)
    assert kept in values
    assert not [value for value in values if "17" in value]
    assert "whose scale, unit or sign is in doubt" in notes


def test_a_change_in_percent_does_not_take_the_unit_of_its_row(read):
    values, _ = read(f"{YEARS},Change (%)", f"{TENTS},25.0", "Dividend (cents),3.3,3.0,10.0")
    assert {"25.0%", "3.3 cents", "10.0%"} <= values


def test_a_row_of_margins_leaves_the_sums_of_its_columns(read):
    values, _ = read(f"{YEARS},Change", f"{TENTS},10", "Margin,45%,44%,1.0")
    assert {"50", "45%"} <= values


def test_a_date_does_not_spread_to_the_change_beside_its_years(read):
    rows = ("Tents,$50,$33,$17,52%", "Stoves,$30,$20,$10,50%")
    values, _ = read(',,"June 30,",,Change', "Item,2031,2030,$,%", *rows)
    assert "$50" in values
    assert "$17" not in values


def test_a_scale_beside_lengths_of_years_is_part_of_the_header(read):
    values, _ = read(",FY31,FY30", "$ million,53 weeks,52 weeks", TENTS, "Stoves,30,20")
    assert "$50 million" in values
    with pytest.raises(InvalidInput, match="row 3: a row of its headings"):
        read(YEARS, TENTS, "$ million,53 weeks,52 weeks", "Stoves,30,20")


def test_a_table_that_is_turned_keeps_the_scale_of_its_columns(read):
    rows = ("Loss rate,1%,5%", "Carrying amount,50,40", "Provision,9,8")
    values, _ = read(",North ($m),South ($m)", *rows)
    assert {"$50 million", "1%"} <= values


def test_half_a_range_is_no_value(read):
    values, _ = read("Swap,Amount,Term", "North,50,2031~", "South,40,2030~2032")
    assert "50" in values
    assert "2031~" not in values


def test_a_title_scales_sums_that_fall_due_in_a_year_but_not_a_year(read):
    header = "Lender,Due within a year,Year"
    values, _ = read("Debts (in thousands)", header, "North,$50,2031", "South,17,2032")
    assert {"$50,000", "17,000", "2031"} <= values


@pytest.mark.parametrize(
    "lines",
    [
        ("2031 ($m),Item,2030 ($m)", "50,Sales,40", "17,Outlets,16"),
        ("Code,Item,2031 ($m),2030 ($m)", "1,Sales,50,40", "2,Outlets,17,16"),
        ("Item,2031 ($m),2030 ($m)", "Sales,50,40", "Costs,about 17,16"),
        ("Item,2031 ($m),2030 ($m)", "Sales,5E+01,40", "Outlets,1.7E+01,16"),
    ],
)
def test_labels_need_not_come_first_and_a_vague_sum_is_no_key(read, lines):
    values, _ = read(*lines)
    assert "$50 million" in values
    assert not [value for value in values if "17" in value]
