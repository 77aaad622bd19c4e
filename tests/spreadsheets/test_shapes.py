"""Which lines of a sheet are its header and its rows."""

from pathlib import Path

import openpyxl
import pytest

from factmorph import InvalidInput, generate, verify
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.grids import read_tables, tables_in
from tests.spreadsheets.test_wide_tables import facts_of

SHEETS = Path(__file__).parent / "sheets"
HEAD, ROWS = "Product,Price,Stock\n", "Alpha,$400,2\nBeta,$300,3\n"
CLEAN = [[("Product", "Price", "Stock"), ("Alpha", "$400", "2"), ("Beta", "$300", "3")]]


def cells_of(tables):
    return [[table.headings, *(row.cells for row in table.rows)] for table in tables]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "table.csv").write_text(text)
        return read_tables(tmp_path / "table.csv", ReadOptions())

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "Price list,,\n,,\n" + HEAD + ROWS,
        "Price list, December\n" + HEAD + ROWS,
        "Exported:,2024-05-01\nOwner,Ann Lee\n\n" + HEAD + ROWS,
        "# exported by the shop\n" + HEAD + ROWS,
        HEAD + "Alpha,$400,2\n\nBeta,$300,3\n",
        HEAD + "Alpha,$400,2\n\nPRODUCT,PRICE,STOCK\nBeta,$300,3\n",
        HEAD + ROWS + "Total,$700,5\nAverage,$350,2.5\nMax,$400,3\n",
        HEAD + "TOTAL:,$700,5\n" + ROWS,
        HEAD + ROWS + "Total for May,$700,5\n",
        HEAD + ROWS + "All products,$700,5\n",
        HEAD + ROWS + ",$700,5\n",
        HEAD + "Tents\nAlpha,$400,2\nSubtotal,$400,2\nStoves\nBeta,$300,3\n",
        HEAD + "Alpha†,$400*,2[1]\nBeta,$300,3\n* Without VAT, while stocks last\n",
        HEAD + "Alpha,$400 (a),2\nBeta,$300,3\n(a) From June,,\nSource: our shop,,\n",
        "**Product**,**Price**,**Stock**\n*Alpha*,$400,2\n**Beta**,$300,3\n**Total**,$700,5\n",
        "Product,Price,Product,Price\nAlpha,$400,Beta,$300\n",
        ",Product,,Price,Stock\n,Alpha,,$400,2\n,Beta,,$300,3\n",
    ],
)
def test_what_surrounds_the_rows_is_left_out(read, saved):
    (found,) = cells_of(read(saved))
    assert found == [row[: len(found[0])] for row in CLEAN[0]]


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,$400,2\nTotal,$300,3\nEni,$90,1\n",
        "Alien,$4,2\nHeat,$3,3\nTotal Recall,$5,1\n",
        "Good,$4,2\nAverage,$3,3\nPoor,$1,1\n",
        "Basic,$4,2\nPro,$9,3\nMax,$20,9\n",
        "Basic,$4,2\n\nEnterprise,Contact us,Unlimited\nPro,$9,3\n",
        "Alpha,$4,2\n\nBeta,ask us,sold\nPro,$9,3\n",
        "Price,$4,$2\n\nSupport,Email,Phone\nStorage,9 GB,30 GB\n",
        "Support,Email,Phone\nStorage,9 GB,30 GB\n",
        "Alpha,$4,2\nGamma,,\nBeta,$9,3\n",
        "Alpha,$4\nBeta,$9,3\n",
    ],
)
def test_a_row_that_only_looks_like_something_else_stays(read, rows):
    (table,) = read(HEAD + rows)
    assert table.column(0) == [row.partition(",")[0] for row in rows.split("\n") if row]


@pytest.mark.parametrize(
    ("saved", "second"),
    [
        (
            HEAD + ROWS + "\nOur services\nJob,Charge,Crew\nRepair,$40,1\n",
            ("Job", "Charge", "Crew"),
        ),
        (HEAD + ROWS + "Service,Fee,Days\nRepair,$40,10\n", ("Service", "Fee", "Days")),
        (HEAD + ROWS + "\nProduct,Stock,Price\nRepair,1,$40\n", ("Product", "Stock", "Price")),
        ("Shop,City\nNorth,Oslo\n\nService,Owner\nRepair,Ann\n", ("Service", "Owner")),
        ("Product,Price,,Service,Price\nAlpha,$4,,Repair,$40\nBeta,$3,,,\n", ("Service", "Price")),
    ],
)
def test_a_second_table_has_its_own_header(read, saved, second):
    first, other = read(saved)
    assert (other.headings, other.column(0)) == (second, ["Repair"])
    assert "Repair" not in first.column(0)
    assert other.source.endswith("table 2")


@pytest.mark.parametrize(
    ("header", "headings"),
    [
        (["Plan,Price,,Seats", ",Monthly,Yearly,"], ["Price Monthly", "Price Yearly", "Seats"]),
        (["Plan,Price,Price,Seats", "Plan,A,B,Seats"], ["Price A", "Price B", "Seats"]),
        ([",,Year ended,", ",2021,2022,2023"], ["2021", "2022", "2023"]),
        ([",,EU,,,US,", ",a,b,c,a,b,c"], ["EU a", "EU b", "EU c", "US a", "US b", "US c"]),
        (["Plan,Price,Size,Seats", ",(USD),GB,"], ["Price (USD)", "Size (GB)", "Seats"]),
    ],
)
def test_a_header_of_two_rows_is_one(header, headings):
    rows = [["Basic", *map(str, range(1, len(headings) + 1))]]
    (table,) = tables_in([*(line.split(",") for line in header), *rows], "page.md")
    assert (list(table.headings[1:]), table.column(0)) == (headings, ["Basic"])


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (HEAD + "Alpha,$400,2\nBeta,3,\nGamma,$1,299,5\n", "row 4: there are more cells"),
        (HEAD + ROWS + "\nJob,Ask Us,Gone\nDelta,$5,1\n", "row 5: this could be a row, or"),
        ("Product,Price,Stock,Notes\nA,$1,299,5\nB,$3,7,old\nC,$1,9,\n", "row 2: a comma seems"),
        (
            "Product,Colour,Origin,Notes\nA,red, blue,Peru\nB,red,Chad\nC,red,Peru\n",
            "row 2: a comma",
        ),
        ("Product,Price,,\nAlpha,1,299,\nBeta,300,,\n", "row 2: a comma seems"),
        ("Product,Stock,Sold\nAlpha,4,2\nBeta,3\n", "row 3: .* could be the Stock or the Sold"),
        ("Product,Price,,Supplier,Cost\nAlpha,$4,,Acme,$2\n", "one table or two"),
    ],
)
def test_an_unclear_shape_is_refused_with_its_row(read, saved, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(saved)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("unquoted_comma.csv", "row 2: a comma seems to have cut a number"),
        ("short_row.csv", "row 3: there are fewer cells"),
        ("two_sheets.xlsx", "--sheet"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(name, cause):
    with pytest.raises(InvalidInput, match=cause):
        facts_of(SHEETS / name)


@pytest.mark.parametrize(
    ("name", "relation", "values", "note"),
    [
        ("header_gap.csv", "colour", {"Alpha": "red", "Beta": "blue", "Gamma": "green"}, ""),
        ("two_tables.csv", "weight", {"Alpha": "2 kg", "Beta": "3 kg", "Delta": "4 kg"}, ""),
        ("two_tables.csv", "fee", {"Repair": "$40", "Cleaning": "$20"}, ""),
        ("total_avg.csv", "price", {"Alpha": "$400", "Beta": "$300"}, "averages (rows 4-5)"),
        (
            "section_rows.csv",
            "price",
            {"Alpha": "$400", "Beta": "$300", "Gamma": "$50", "Delta": "$70"},
            "sections (rows 2, 6)",
        ),
        ("hidden.xlsx", "price", {"Alpha": "$100", "Gamma": "$50"}, "filtered away (row 3)"),
        ("hidden.xlsx", "our cost", {}, "column C, which is hidden"),
        ("formula.xlsx", "price", {"Gamma": "60"}, "no stored value"),
        ("merged.xlsx", "made in", {"Alpha": "Sweden", "Beta": "Sweden", "Gamma": "Poland"}, ""),
    ],
)
def test_a_file_gives_its_rows_and_says_what_it_left_out(name, relation, values, note, caplog):
    facts = facts_of(SHEETS / name)
    assert {row: value for row, column, value in facts if column == relation} == values
    assert note in caplog.text


def test_a_column_without_a_heading_is_reported():
    (account,) = generate(facts=SHEETS / "header_gap.csv").tables
    assert "no heading" in repr(account)


def test_a_sheet_is_chosen_by_name_and_remembered(tmp_path):
    workbook, path = SHEETS / "two_sheets.xlsx", tmp_path / "suite.jsonl"
    suite = generate(facts=workbook, sheet="2025", output=path)
    assert {"$150", "$250"} == {case.answer for case in suite.cases if "$" in case.answer}
    assert not verify(path, facts=workbook).flaws
    with pytest.raises(InvalidInput, match=r"has no sheet '2026'\. It has '2024', '2025'"):
        facts_of(workbook, sheet="2026")


def test_a_cover_and_a_hidden_sheet_are_left_out_with_a_note(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    for title in ("Prices", "Old"):
        sheet = workbook.create_sheet(title)
        for row in (["Our prices"], *CLEAN[0]):
            sheet.append(row)
        sheet.merge_cells("A1:C1")
    sheet.sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    tables = read_tables(tmp_path / "book.xlsx", ReadOptions())
    assert cells_of(tables) == CLEAN
    assert tables[0].notes == (
        "Left out the sheet 'Old', which is hidden.",
        "Found no table in sheet 'Sheet'.",
    )


@pytest.mark.parametrize("corner", ["", "Feature"])
def test_a_row_of_words_in_a_comparison_of_plans_is_no_header(read, corner):
    rows = "Support,Email,Phone\nType,Email,Phone line\n\nHelp,Chat,Visit\nStorage,1 GB,9 GB\n"
    (table,) = read(f"{corner},Basic,Pro\n{rows}")
    assert table.column(0) == ["Support", "Type", "Help", "Storage"]


def test_the_names_need_not_come_first(read):
    rows = (
        ",Unit,kg\n,Tents,\n1,Alpha,2\n2,Beta,3\n,Total,5\n,Stoves,\n3,Gamma,1\n4,Average,9\n```\n"
    )
    (table,) = read(f"Id,Product,Weight\n{rows}")
    assert table.headings == ("Id", "Product", "Weight (kg)")
    assert table.column(1) == ["Alpha", "Beta", "Gamma", "Average"]
    assert [row.section for row in table.rows] == ["Tents", "Tents", "Stoves", "Stoves"]


def test_a_whole_below_its_parts_is_a_total(read):
    rows = "North,Ash,N,10,3\nEast,Elm,E,20,4\nWest,Oak,W,40,8\nThe county,-,-,70,5\n"
    (table,) = read(f"District,Seat,Code,Area,Density\n{rows}")
    assert table.column(0) == ["North", "East", "West"]


def test_columns_that_share_a_name_are_left_out():
    grid = [["Race", "Gold", "Time", "Silver", "Time"], ["Sprint", "Ann", "9.9", "Bea", "10.1"]]
    (table,) = tables_in(grid, "page.html")
    assert table.headings == ("Race", "Gold", "Silver")
    assert "share the name 'Time'" in table.notes[0]
