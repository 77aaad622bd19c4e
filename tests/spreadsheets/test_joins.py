"""Which rows of several tables are joined. A wrong join is a false key."""

import openpyxl
import pytest

from factmorph import InvalidInput, generate
from factmorph.api.worlds import load_world

SUPPLIERS = "id,name,country\n1,Fjell,Norway\n2,Duna,Hungary\n3,Tejo,Portugal\n"
PRODUCTS = "id,name,supplier_id,price\n1,Tent,2,$300\n2,Stove,3,$80\n3,Lamp,2,$25\n"
TENT = "In which country is the supplier of Tent?"


@pytest.fixture
def saved(tmp_path):
    def save(tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text)
        return [tmp_path / f"{name}.csv" for name in tables]

    return save


class Asked(dict):
    """The answer to each open question, and what was said of the tables."""

    def __init__(self, facts, **options):
        suite = generate(facts=facts, form="open", **options)
        super().__init__({case.question: case.answer for case in suite.cases})
        self.two_steps = {x.question: x.answer for x in suite.cases if x.reasoning == "composite"}
        self.notes = " ".join(note for table in suite.tables for note in table.notes)


@pytest.fixture
def asked(saved):
    def ask(**tables):
        paths = saved(tables)
        assert load_world(paths, None).digest == load_world(paths[::-1], None).digest
        return Asked(paths)

    return ask


@pytest.fixture
def refusal(saved):
    def refuse(**tables):
        messages = set()
        for paths in (saved(tables), saved(tables)[::-1]):
            with pytest.raises(InvalidInput) as error:
                load_world(paths, None)
            messages.add(str(error.value))
        [message] = messages
        return message

    return refuse


@pytest.mark.parametrize(
    ("ours", "file", "theirs"),
    [
        ("supplier_id", "suppliers", "id"),
        ("SupplierId", "Supplier", "SupplierId"),
        ("SUPPLIER_ID", "tblSuppliers", "ID"),
        ("supplierid", "vendors", "supplierid"),
        ("Supplier No.", "Shop - Suppliers (2)", "No"),
        ("id_supplier", "suppliers_2025_new", "id"),
        ("Supplier code", "export", "supplier_code"),
    ],
)
def test_headings_of_every_style_are_joined(asked, ours, file, theirs):
    tables = {"products": PRODUCTS.replace("supplier_id", ours), file: theirs + SUPPLIERS[2:]}
    assert asked(**tables).two_steps == {
        TENT: "Hungary",
        "In which country is the supplier of Stove?": "Portugal",
        "In which country is the supplier of Lamp?": "Hungary",
    }


@pytest.mark.parametrize(
    ("heading", "file", "theirs"),
    [
        ("warehouse_id", "suppliers", "id"),
        ("supplier_code", "suppliers", "id"),
        ("legacy_supplier_id", "suppliers", "id"),
        ("type_id", "supplier_types", "id"),
        ("customer_id", "customer_visits", "id"),
        ("rating", "ratings", "id"),
        ("rank", "suppliers", "rank"),
        ("code", "suppliers", "code"),
        ("zip code", "suppliers", "zip code"),
    ],
)
def test_equal_numbers_alone_join_nothing(asked, heading, file, theirs):
    tables = {"products": PRODUCTS.replace("supplier_id", heading), file: theirs + SUPPLIERS[2:]}
    found = asked(**tables)
    assert not found.two_steps
    assert "is joined" not in found.notes


def test_a_column_that_is_not_joined_says_why(asked):
    assert "supplier_id is not joined: no file" in asked(products=PRODUCTS, firms=SUPPLIERS).notes
    found = asked(products=PRODUCTS, suppliers="id,name,city\n8,Fjell,Oslo\n9,Duna,Pest\n")
    assert "few of its ids are in suppliers.csv" in found.notes
    found = asked(
        products=PRODUCTS, suppliers=SUPPLIERS, suppliers_old="id,name,city\n2,Po,Rome\n3,Ur,Graz\n"
    )
    assert "its ids are in each of suppliers.csv and suppliers_old.csv" in found.notes
    assert not found.two_steps


def test_a_plain_id_joins_only_if_no_other_table_could_have_it(asked):
    found = asked(
        products="id,name,colour\n1,Tent,red\n2,Lamp,grey\n", fees="id,price\n1,$5\n2,$6\n"
    )
    assert "What is the price of Tent?" not in found
    assert "say so in their heading" in found.notes
    found = asked(
        products="id,name,colour\nP1,Tent,red\nP2,Lamp,grey\n", fees="id,price\nP2,$5\nP1,$6\n"
    )
    assert found["What is the price of Tent?"] == "$6"


def test_tables_that_each_count_from_one_are_not_joined(asked):
    found = asked(
        tents="productID,name,weight\n1,Dome,2 kg\n2,Ridge,3 kg\n",
        products="productID,name,volume\n1,Daypack,20 l\n2,Duffel,60 l\n",
    )
    assert found.keys() == {
        *(f"What is the weight of {tent}?" for tent in ("Dome", "Ridge")),
        *(f"What is the volume of {bag}?" for bag in ("Daypack", "Duffel")),
    }


def test_a_sku_in_both_adds_columns_to_the_same_things(asked):
    found = asked(
        catalogue="SKU,Product,Colour\nA-1,Tent,red\nA-2,Lamp,grey\n",
        prices="Price,sku\n$25,a-2\n$300,a-1\n$7,a-9\n",
        stock="id,Product SKU,Name,Shelf life\n1,A-2,Lamp,2 years\n",
    )
    assert found == {
        "What is the colour of Tent?": "red",
        "What is the colour of Lamp?": "grey",
        "What is the price of Tent?": "$300",
        "What is the price of Lamp?": "$25",
        "What is the shelf life of Lamp?": "2 years",
    }
    assert "catalogue.csv has no row for the sku 'a-9' of row 4" in found.notes


def test_a_link_leads_to_the_columns_of_every_table_about_its_row(asked):
    found = asked(
        products=PRODUCTS,
        suppliers="id,name\n2,Duna\n3,Tejo\n",
        addresses="supplier_id,country\n3,Portugal\n2,Hungary\n",
    )
    assert found[TENT] == "Hungary"


@pytest.mark.parametrize("file", ["suppliers", "companies"])
def test_a_name_is_a_key_too(asked, file):
    found = asked(
        products="Product,Supplier\nTent,duna\nStove,Tejo\nLamp,Hut\nMat,Elbe\n",
        shops="Shop,Country\nHut,Chile\nCabin,Peru\nShed,Mali\n",
        **{file: "Name,Country\nDuna,Hungary\nTejo,Portugal\n"},
    )
    assert found.two_steps == {TENT: "Hungary", TENT.replace("Tent", "Stove"): "Portugal"}
    assert found["What is the supplier of Mat?"] == "Elbe"


def test_names_that_match_by_chance_join_nothing(asked):
    found = asked(
        products="Product,Flavour\nTea,Orange\nJam,Apple\n",
        suppliers="Supplier,Country\nOrange,France\nApple,USA\n",
    )
    assert not found.two_steps


def test_a_code_under_a_plain_heading_is_followed(asked):
    found = asked(
        products="Product,Supplier\nTent,S2\nStove,S1\n",
        suppliers="Code,Name,Country\nS1,Tejo,Portugal\nS2,Duna,Hungary\n",
    )
    assert (found[TENT], found["What is the supplier of Tent?"]) == ("Hungary", "Duna")


def test_a_code_that_stands_for_a_name_is_accepted_too(saved):
    tables = {
        "products": "name,Country\nTent,DE\n",
        "countries": "code,name\nDE,Germany\nPE,Peru\n",
    }
    [case] = generate(facts=saved(tables)).cases
    assert (case.answer, case.accepted) == ("Germany", ("DE",))


def test_a_shared_column_of_codes_is_joined_and_still_asked(asked):
    found = asked(
        flights="flight,carrier\nUA15,UA\nSK11,SK\nSK12,SK\n",
        airlines="carrier,name,country\nSK,Scandinavian,Sweden\nUA,United,USA\n",
    )
    assert found["In which country is the airline of SK11?"] == "Sweden"
    assert found["What is the carrier of SK11?"] == "SK"
    assert len(found.two_steps) == 3


@pytest.mark.parametrize(
    "tables",
    [
        {
            "products": PRODUCTS,
            "vendors": "name,supplier_id,country\nDuna,2,Hungary\nTejo,3,Peru\n",
        },
        {
            "products": PRODUCTS,
            "suppliers": "id,supplier_id,name,country\n2,3,Tejo,Peru\n3,2,Duna,Hungary\n",
        },
        {"products": PRODUCTS, "suppliers": SUPPLIERS.replace("id,", "sup_id,")},
        {"shop": f"Products\n{PRODUCTS}\nSuppliers\n{SUPPLIERS}"},
    ],
)
def test_the_key_is_found_under_another_name_or_place(asked, tables):
    assert asked(**tables)[TENT] == "Hungary"


def test_a_column_headed_as_its_file_names_the_rows(asked):
    suppliers = "City,Supplier,id\nPest,Duna,2\nPorto,Tejo,3\n"
    assert asked(suppliers=suppliers)["What is the city of Duna?"] == "Pest"
    assert asked(suppliers=suppliers, products=PRODUCTS)["What is the supplier of Tent?"] == "Duna"


def test_a_supplier_without_a_name_is_not_called_by_its_country(asked, refusal):
    found = asked(products=PRODUCTS, suppliers="id,country\n2,Hungary\n3,Portugal\n")
    assert (found[TENT], found["What is the supplier of Tent?"]) == ("Hungary", "2")
    message = refusal(products=PRODUCTS, suppliers=SUPPLIERS + "4,,Peru\n")
    assert "suppliers.csv, row 5: 'name' is empty" in message


def test_a_list_of_ids_and_names_serves_either_kind_of_table(asked):
    assert (
        asked(products=PRODUCTS, suppliers="id,label\n2,Duna\n3,Tejo\n")[
            "What is the supplier of Tent?"
        ]
        == "Duna"
    )
    found = asked(facts="subject,relation,object\np1,colour,red\n", names="id,name\np1,Tent\n")
    assert found == {"What is the colour of Tent?": "red"}


def test_namesakes_are_told_apart_by_what_they_refer_to(asked):
    found = asked(products=PRODUCTS + "4,Tent,3,$200\n", suppliers=SUPPLIERS)
    assert found["What is the price of Tent (Duna)?"] == "$300"
    assert found["What is the price of Tent (Tejo)?"] == "$200"


def test_two_references_to_one_table_keep_their_roles(asked):
    found = asked(
        games="home_team_id,away_team_id,attendance\n1,2,300\n2,1,400\n",
        teams="id,name\n1,Brann\n2,Lyn\n",
    )
    assert found["What is the attendance of Lyn (away team Brann)?"] == "400"


def test_a_table_may_refer_to_itself(asked):
    found = asked(employees="id,name,reportsTo,city\n1,Ida Moe,,Oslo\n2,Per Lie,1,Bergen\n")
    assert found.two_steps == {"In which city is the manager of Per Lie?": "Oslo"}


def test_a_table_of_pairs_gives_several_values_and_no_the(asked):
    found = asked(
        products="id,name\n1,Tent\n2,Stove\n3,Lamp\n4,Mat\n",
        suppliers=SUPPLIERS,
        sourcing="supplier_id,product_id\n2,1\n2,2\n3,2\n2,3\n",
    )
    assert found.two_steps == {TENT: "Hungary", TENT.replace("Tent", "Lamp"): "Hungary"}
    assert any("supplier of Stove" in question and "Name one" in question for question in found)


def test_order_lines_are_not_taken_for_what_they_refer_to(asked):
    found = asked(
        products="id,name,price\n1,Tent,$300\n2,Stove,$80\n",
        customers="id,name,city\n1,Ida Moe,Oslo\n2,Per Lie,Bergen\n",
        orders="id,customer_id,customer_name,total\n71,2,Per Lie,$350\n72,1,Ida Moe,$75\n",
        order_lines="order_id,product_id,price\n71,1,$280\n71,2,$70\n72,2,$75\n",
    )
    assert found["What is the price of Tent?"] == "$300"
    assert found["What is the price of order 71 (Tent)?"] == "$280"
    assert found["In which city is the customer of order 71?"] == "Bergen"


def test_an_id_that_no_row_has_costs_only_its_own_questions(asked):
    found = asked(products=PRODUCTS.replace("Stove,3", "Stove,9"), suppliers=SUPPLIERS)
    assert [question for question in found if "Stove" in question] == [
        "What is the price of Stove?"
    ]
    assert found[TENT] == "Hungary"
    assert "suppliers.csv has no row for the supplier_id '9' of row 3" in found.notes


@pytest.mark.parametrize(
    ("ours", "theirs", "country"),
    [
        (("7", "12"), ("007", "012", "001"), "Hungary"),
        (("007", "012"), ("7", "12", "1"), "Hungary"),
        (("7.0", "12.0"), ("7", "12", "1"), "Hungary"),
        (("7", "12"), ("007", "12", "7"), "Norway"),
        (("007", "12"), ("007", "12", "7"), "Hungary"),
        (("007", "12"), ("7", "12", "1"), None),
        (("07", "012"), ("007", "012", "001"), None),
        (("aB", "x"), ("Ab", "x", "aB"), "Norway"),
    ],
)
def test_ids_that_are_written_differently(asked, ours, theirs, country):
    found = asked(
        products="name,supplier_id\nTent,{}\nStove,{}\n".format(*ours),
        suppliers="id,name,country\n{},Duna,Hungary\n{},Tejo,Portugal\n{},Fjell,Norway\n".format(
            *theirs
        ),
    )
    assert found.get(TENT) == country


def test_a_repeated_id_is_refused_unless_the_whole_row_is_repeated(asked, refusal):
    message = refusal(products=PRODUCTS, suppliers=SUPPLIERS + "2,Elbe,Germany\n")
    assert "suppliers.csv, row 5: the id '2' is also that of row 3" in message
    assert asked(products=PRODUCTS, suppliers=SUPPLIERS + "2,Duna,Hungary\n")[TENT] == "Hungary"
    message = refusal(products=PRODUCTS, weights="product_id,weight\n1,2 kg\n2,1 kg\n1,3 kg\n")
    assert "weights.csv, row 4: 'Tent' also names row 2" in message


def test_an_id_and_a_name_that_disagree_are_refused(refusal):
    products = "name,supplier_id,Supplier\nTent,2,Duna\nStove,3,Fjell\n"
    message = refusal(products=products, suppliers=SUPPLIERS)
    assert "row 3: the supplier_id '3' is that of 'Fjell' here, and of 'Tejo' in" in message


def test_two_suppliers_of_one_name_keep_their_own_countries(asked):
    suppliers = "id,name,city,country\n2,Duna,Pest,Hungary\n3,Duna,Porto,Portugal\n"
    found = asked(products=PRODUCTS, suppliers=suppliers)
    assert (found[TENT], found[TENT.replace("Tent", "Stove")]) == ("Hungary", "Portugal")


def test_things_of_two_kinds_may_share_a_name(asked):
    found = asked(
        products="id,name,supplier_id,country\n1,Tent,2,China\n2,Duna,3,India\n",
        suppliers=SUPPLIERS,
    )
    assert found[TENT] == found["What is the country of the supplier Duna?"] == "Hungary"
    assert found["What is the country of the product Duna?"] == "India"


@pytest.mark.parametrize(
    ("other", "place"),
    [
        ("Product,Price\nMat,$9\ntent,$310\n", ", row 3"),
        ("product_id,Price\n2,$80\n1,$310\n", ", row 3"),
        ("subject,relation,object\nTent,Price,$310\n", ""),
    ],
)
def test_a_value_that_two_files_give_differently_is_refused(asked, refusal, other, place):
    message = refusal(products=PRODUCTS, sale=other)
    assert f"sale.csv{place}: the price of 'tent' is '$310' here, and '$300' in" in message.lower()
    assert "products.csv, row 2" in message
    found = asked(products=PRODUCTS, sale=other.replace("$310", "$300.00"))
    assert found["What is the price of Tent?"] == "$300"


def test_fact_tables_add_up_their_texts_but_not_their_amounts(asked, refusal):
    table = "subject,relation,object\nTent,{}\n".format
    assert "'$310' here, and '$300' in" in refusal(a=table("price,$300"), b=table("price,$310"))
    [question] = asked(a=table("colour,red"), b=table("colour,grey"))
    assert "Name one" in question


def test_the_sheets_of_a_workbook_are_joined(tmp_path):
    book = openpyxl.Workbook()
    for name, text in (("Products", PRODUCTS), ("Suppliers", SUPPLIERS)):
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append([int(cell) if cell.isdecimal() else cell for cell in line.split(",")])
    book.save(tmp_path / "shop.xlsx")
    assert Asked(tmp_path / "shop.xlsx")[TENT] == "Hungary"


def test_columns_can_be_chosen_across_the_tables(saved):
    paths = saved({"products": PRODUCTS, "suppliers": SUPPLIERS})
    found = Asked(paths, columns="country")
    assert found[TENT] == "Hungary"
    assert not any("price" in question for question in found)


@pytest.mark.parametrize(
    ("cells", "better"), [(("W2", "W1"), "depot code"), (("South Hub", "North Hub"), "depot")]
)
def test_a_column_that_looks_like_a_link_says_how_to_join_it(asked, cells, better):
    depots = "code,name,city\nW1,North Hub,Oslo\nW2,South Hub,Rome\n"
    rows = "name,price,{}\nDome Tent,$300,{}\nEmber Stove,$80,{}\n"
    found = asked(gear=rows.format("warehouse", *cells), depots=depots)
    assert not found.two_steps
    assert f"head it {better!r}" in " ".join(found.notes.split())
    assert asked(gear=rows.format(better, *cells), depots=depots).two_steps


def test_namesakes_are_refused_where_another_table_speaks_of_one_of_them(refusal):
    products = PRODUCTS + "4,Tent,2,$500\n5,Mat,1,$9\n6,Cup,1,$2\n"
    message = refusal(products=products, weights="product_id,weight\n1,2 kg\n2,1 kg\n")
    assert "products.csv, row 5: 'Tent' also names row 2" in message
