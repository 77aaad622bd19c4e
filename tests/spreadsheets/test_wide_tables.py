import json
from datetime import date, time

import openpyxl
import pytest

from factmorph import InvalidInput, import_facts
from factmorph.api.worlds import load_world
from factmorph.facts.sources.sheets import grids

CLEAN = "Product,Price,Weight\nKestrel,$49.50,1.25 kg\nOsprey,$1299,2 kg\n"


def facts_of(path, **options):
    world = load_world(path, None, **options)
    return {
        (world.label(subject), world.catalogue.relations[id_].name, world.label(value))
        for facts in world.facts.values()
        for subject, id_, value in facts
    }


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text.encode(options.get("encoding", "utf-8")))
        return facts_of(tmp_path / name, **options)

    return read


def test_each_cell_is_a_fact_about_its_row(read):
    assert read(CLEAN) == {
        ("Kestrel", "price", "$49.50"),
        ("Kestrel", "weight", "1.25 kg"),
        ("Osprey", "price", "$1299"),
        ("Osprey", "weight", "2 kg"),
    }


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Price list, December\n\n" + CLEAN + "Total,$1348.50,\n",
        "PRODUCT\tPRICE\tWEIGHT\nKestrel\t$49.50\t1.25 kg\nOsprey\t$1299\t2 kg\n",
        "Product;Price ($);Weight [kg]\nKestrel;49,50;1,25\nOsprey;1.299;2\n",
        'Product,"Price\n($)",weight_kg\n Kestrel ,49.50,1.25\nOsprey,1299,2\n',
        ",Product,Price,Weight\n0,Kestrel,$49.50,1.25 kg\n1,Osprey,$1299,2 kg\n",
        ",Price,Weight\nKestrel,$49.50,1.25 kg\nOsprey,$1299,2 kg\n",
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        "Product,Price ($),Weight (kg)\nKestrel,４９.５０,1.25E+00\nOsprey,1 299,2\n",
        CLEAN + CLEAN,
        CLEAN + "Merlin,N/A,-\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_facts(read, saved):
    assert read(saved) == read(CLEAN)


def test_json_rows_give_the_same_facts(read):
    rows = [
        {"product": "Kestrel", "price": "$49.50", "weightKg": None, "weight": "1.25 kg"},
        {"weight": "2 kg", "product": "Osprey", "price": "$1299"},
    ]
    assert read(json.dumps({"products": rows}), "table.json") == read(CLEAN)


def test_a_workbook_keeps_the_currency_and_unit_that_its_cells_show(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet["B1"] = "Our products"
    for row in (
        [],
        ["Product", "Price", "Weight", "Released"],
        ["Kestrel", 49.499, 1.25, date(2024, 3, 4)],
    ):
        sheet.append([None, *row])
    sheet["C4"].number_format = "_-[$€-407]* #,##0.00_-;-#,##0.00"
    sheet["D4"].number_format = '0.00" kg"'
    plans = workbook.create_sheet("Plans")
    plans.append(["Plan", "Fee"])
    plans.append(["Basic", 5])
    plans["B2"].number_format = '"$"#,##0_);[Red]\\("$"#,##0\\)'
    workbook.save(tmp_path / "table.xlsx")
    assert facts_of(tmp_path / "table.xlsx") == {
        ("Kestrel", "price", "€49.499"),
        ("Kestrel", "weight", "1.25 kg"),
        ("Kestrel", "released", "4 March 2024"),
        ("Basic", "fee", "$5"),
    }


def test_one_clear_date_settles_the_order_of_its_column(read):
    dates = read("Product,Released\nKestrel,03/04/2020\nOsprey,17/09/2021\n")
    assert ("Kestrel", "released", "3 April 2020") in dates
    told = read("Product,Released\nKestrel,03/04/2020\n", date_order="mdy")
    assert told == {("Kestrel", "released", "4 March 2020")}


def test_letter_case_makes_no_second_value(read):
    facts = read("Product,Colour\nA,blue\nB,Blue\nC,blue\n")
    assert {value for *_, value in facts} == {"blue"}


def test_codes_stay_as_typed(read):
    assert read("Car,Postcode,Version,Quarter,Plan B\nQ3,02134,2.10,Q1,7\n") == {
        ("Q3", "postcode", "02134"),
        ("Q3", "version", "2.10"),
        ("Q3", "quarter", "Q1"),
        ("Q3", "plan b", "7"),
    }


def test_columns_that_differ_only_in_their_unit_stay_apart(read):
    assert read("Product,Price (USD),Price (EUR)\nKestrel,5,4\n") == {
        ("Kestrel", "price in USD", "5 USD"),
        ("Kestrel", "price in EUR", "4 EUR"),
    }


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Product,Price\nKestrel,$5\nkestrel,$6\n", "row 3: 'kestrel' also names row 2"),
        ("Product,Price\nKestrel,$5\n,$6\n", "row 3: 'Product' is empty"),
        ("Product,Released\nKestrel,03/04/2020\n", "--date-order"),
        ("Product,Released\nKestrel,3/4/20\n", "century"),
        ("Product;Weight\nKestrel;1,250 kg\n", "could be 1250 or 1.25\\."),
        ("Product,Released\nKestrel,45365\n", "serial number"),
        ("Product,Price,Price\nKestrel,1,2\n", "two columns are named 'Price'"),
        ("Product,Price,price\nKestrel,1,2\n", "are one name"),
        ("Kestrel,$5\nOsprey,$6\n", r"'\$5' is a value"),
        ("Product,Price\nKestrel,$5\nMerlin,$7\nOsprey,$1,299\n", "row 4: there are more cells"),
        ("Product\nKestrel\nOsprey\n", "two columns or more"),
        ("subject,relaton,object\nKestrel,price,$5\n", "no relation column"),
        ("Product,Price\n", "holds no rows"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(read, table, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(table)


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 5)
    with pytest.raises(InvalidInput, match="limit of 5 cells"):
        read(CLEAN)


def test_an_imported_wide_table_gives_what_the_table_does(products, tmp_path):
    with pytest.raises(InvalidInput, match="subject, relation and object"):
        import_facts(products, output=tmp_path / "facts.db")
    import_facts(products, output=tmp_path / "facts.db", wide=True)
    assert facts_of(tmp_path / "facts.db") == facts_of(products)


@pytest.mark.parametrize(
    ("value", "number_format", "fact"),
    [
        (49.99, '"$"#,##0', "$49.99"),
        (2139, "00000", "02139"),
        (time(9, 30), "h:mm", "09:30"),
        (1 / 3, "0.0%", "33.3%"),
        (0.9995, "0%", "99.95%"),
        (10 / 3, "#,##0.00", "3.33"),
    ],
)
def test_a_format_neither_hides_nor_adds_digits(tmp_path, value, number_format, fact):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Product", "Figure"])
    workbook.active.append(["Kestrel", value])
    workbook.active["B2"].number_format = number_format
    workbook.save(tmp_path / "table.xlsx")
    assert facts_of(tmp_path / "table.xlsx") == {("Kestrel", "figure", fact)}


def test_a_dash_for_the_cents_is_a_whole_price(read):
    assert read("Product;Price\nSaw;89,- €\n") == {("Saw", "price", "89 €")}
