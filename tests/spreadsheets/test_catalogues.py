"""A catalogue is asked about as a customer would ask."""

import json

import pytest

from factmorph import InvalidInput, generate, import_facts, verify
from factmorph.api.worlds import load_world
from factmorph.facts.catalogue.phrasing import natural_phrasing
from tests.spreadsheets.test_wide_tables import facts_of
from tests.support import shared_data

TRANSPOSED = """\
Feature,Basic,Pro,Enterprise
Price,Free,$20,Contact us
Users,1,10,Unlimited
Storage,10 GB,100 GB,Unlimited
Support,Email,Email,Phone
"""
CHECKS = "Plan,SSO,API,Backup,Audit\nBasic,✗,,x,0\nPro,✓,X,,1\nMax,✓,X,x,1\n"
FLAGS = """\
Product,In stock?,Is featured?,discontinued,Allow customer reviews?,Variant Grams
Fernlight Desk,1,0,0,1,450
Fernlight Floor,0,1,1,1,2100
Mossglow Mini,1,0,0,0,120
"""
BY_ID = """\
ID,Type,SKU,Name,Regular price
741,simple,fl-desk,Fernlight Desk,45
758,simple,fl-floor,Fernlight Floor,90
760,simple,mg-mini,Mossglow Mini,18
"""
VARIANTS = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
fernlight-desk,Fernlight Desk,Size,Small,45
fernlight-desk,,,Large,60
mossglow-mini,Mossglow Mini,Size,Small,18
"""
PLANS = """\
product,tier,price_usd
Lamp Club,Starter,9
Lamp Club,Plus,19
Wick Club,Starter,4
Wick Club,Plus,8
"""
LAMPS = "Name,Nickname,SKU,unitPrice,Colour\nDesk,Dot,d-1,$45,red\nFloor,Flo,f-1,$90,blue\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return saved


@pytest.fixture
def asked(saved):
    return lambda text: {case.question: case.answer for case in generate(facts=saved(text)).cases}


def account_of(path, **options):
    accounts = []
    load_world(path, None, accounts=accounts, **options)
    return accounts[0]


def test_a_table_with_a_column_for_each_plan_is_turned(asked):
    assert asked(TRANSPOSED).items() >= {
        ("What is the price of Basic?", "Free"),
        ("How many users does Pro have?", "10"),
        ("What is the storage of Enterprise?", "Unlimited"),
    }


@pytest.mark.parametrize(
    "table",
    [
        "Feature,Basic,Pro,Notes\nPrice,$5,$20,check this\nUsers,1,10,\n",
        "Basic,Feature,Pro\n$5,Price,$20\n1,Users,10\n",
        "Feature,Basic,Pro\nPrice,$5,$20\nUsers,1,10\n```\n",
    ],
)
def test_an_untidy_table_of_plans_is_turned_too(saved, table):
    clean = facts_of(saved("Plan,Price,Users\nBasic,$5,1\nPro,$20,10\n"))
    assert facts_of(saved(table)) == clean


def test_ticks_are_yes_or_no_and_a_blank_is_neither(asked):
    found = asked(CHECKS)
    assert {question for question, answer in found.items() if answer != "Yes"} == {
        "Does Basic have SSO?",
        "Does Basic have audit?",
    }
    assert {"Does Pro have API?", "Does Basic have backup?", "Does Max have audit?"} <= found.keys()
    assert not {"Does Basic have API?", "Does Pro have backup?"} & found.keys()


def test_zero_and_one_are_yes_or_no(asked):
    assert asked(FLAGS).items() >= {
        ("Is Fernlight Floor in stock?", "No"),
        ("Is Fernlight Floor featured?", "Yes"),
        ("Is Fernlight Desk discontinued?", "No"),
        ("Does Mossglow Mini allow customer reviews?", "No"),
        ("What is the weight of Fernlight Desk?", "450 g"),
    }


def test_rows_are_named_by_their_name_and_not_their_id(asked):
    assert asked(BY_ID) == {
        "What is the regular price of Fernlight Desk?": "45",
        "What is the regular price of Fernlight Floor?": "90",
        "What is the regular price of Mossglow Mini?": "18",
    }


def test_a_variant_is_named_by_its_product_and_its_option(asked):
    assert asked(VARIANTS) == {
        "What is the price of Fernlight Desk (Small)?": "45",
        "What is the price of Fernlight Desk (Large)?": "60",
        "What is the price of Mossglow Mini?": "18",
        "What is the size of Fernlight Desk?": "Small, Large",
        "What is the size of Mossglow Mini?": "Small",
    }


@pytest.mark.parametrize("table", [VARIANTS, FLAGS, BY_ID, TRANSPOSED])
def test_headings_in_snake_case_and_capitals_change_nothing(saved, table):
    def read(text):
        return {tuple(map(str.lower, fact)) for fact in facts_of(saved(text))}

    head, _, rows = table.partition("\n")
    assert read(f"{head.replace(' ', '_')}\n{rows}") == read(table.upper()) == read(table)


def test_a_plan_is_named_by_its_product_and_tier(asked):
    assert asked(PLANS).items() >= {
        ("What is the price of Lamp Club Plus?", "19 USD"),
        ("What is the price of Wick Club Starter?", "4 USD"),
    }


def test_a_variant_takes_its_products_texts_but_not_another_variants_amounts(saved):
    table = "Product,Size,Brand,Price,Weight\nDesk,Small,Fern,$45,1 kg\n,Large,,$60,\n"
    assert {x[1:] for x in facts_of(saved(table)) if x[0] == "Desk (Large)"} == {
        ("brand", "Fern"),
        ("price", "$60"),
    }


def test_what_a_shop_has_not_published_is_left_out(saved):
    table = "Handle,Title,Variant Price,Status\ndesk,Desk,45,active\nnew,Secret,9,draft\n"
    assert facts_of(saved(table)) == {("Desk", "price", "45")}
    assert "Secret" in account_of(saved(table)).notes[-1]


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("Price,Product\n$5,Kestrel\n$7,Osprey\n", {"Kestrel", "Osprey"}),
        ("slug,title,price\nred-lamp,Red Lamp,$5\n", {"Red Lamp"}),
        ("name,label,price\nred-lamp,Red Lamp,$5\n", {"Red Lamp"}),
        ("Product,Free,Pro\nEditor,$0,$5\nViewer,$0,$9\n", {"Editor", "Viewer"}),
        (
            "Product,Price,Weight\nTents,,\nBasic,$5,1 kg\nPro,$8,2 kg\nBags,,\nBasic,$7,3 kg\n",
            {"Basic (Tents)", "Pro", "Basic (Bags)"},
        ),
        ("Year,Wins\n2001,1\n2002,0\n2003,2\n2004,4\nCareer,7\n", {f"200{x}" for x in "1234"}),
        ("Region,Candidate,Age\nNorth,Ada,20\nSouth,Bo,31\n", {"Ada", "Bo"}),
        ("Stop code,Stop name,Zone\nN1,Quay,2\nN2,Mill,3\n", {"Quay", "Mill"}),
        ("Make,Model,Doors\nAcme,X1,3\nBolt,X1,5\n", {"Acme X1", "Bolt X1"}),
        ("First name,Last name,Desk\nAda,Lee,4\nAda,Moss,7\n", {"Ada Lee", "Ada Moss"}),
        ("Rank,Team,Player,Goals\n1,Reds,Ada,9\n2,Blues,Bo,7\n", {"Ada", "Bo"}),
        (
            "Team,Driver,Laps\nReds,Ada,9\nReds,Bo,7\nBlues,Bo,2\nBlues,Cy,1\n",
            {"Ada", "Bo (Reds)", "Bo (Blues)", "Cy"},
        ),
        ("No. in season,Title,Length\n1,Dusk,4 min\n2,TBA,5 min\n3,Dawn,6 min\n", {"Dusk", "Dawn"}),
        ("Sail number,Yacht,Skipper\nUS1,Gull,Ann\nUS2,Tern,Bo\n", {"Gull", "Tern"}),
        ("Party,Candidate,Votes\nRed,Ann,9\nBlue,Bo,7\nRed hold,Red hold,Swing\n", {"Red", "Blue"}),
        ("Home team,Score,Away team\nReds,2–1,Blues\n", {"Reds v Blues"}),
        ("Film,Year,Role\nDusk,1990,Ann\nDusk,2005,Bea\n", {"Dusk (1990)", "Dusk (2005)"}),
        ("Player,City\nAda,Leeds\nVacant,York\nVacant,Hull\n", {"Ada"}),
        ("Month,Jan,Feb\nRainfall,80 mm,60 mm\nSunshine,50 hours,70 hours\n", {"Jan", "Feb"}),
    ],
)
def test_rows_are_named_as_people_name_them(saved, table, names):
    assert {name for name, *_ in facts_of(saved(table))} == names


@pytest.mark.parametrize(
    ("heading", "cells", "reason"),
    [
        ("supplierID", ("1", "2"), "ids"),
        ("Photo", ("a.png", "b.png"), "links or images"),
        ("More", ("https://shop.test/a", "https://shop.test/b"), "links or images"),
        ("Datasheet", ("Datasheet", "Datasheet"), "links or images"),
        ("Body", ("<p>Warm</p>", "<p>Cold</p>"), "markup or code"),
        ("updated_at", ("2024-01-02", "2024-01-03"), "bookkeeping"),
        ("API key", ("sk-a1", "sk-b2"), "secrets"),
        ("admin_password", ("hunter", "swordfish"), "secrets"),
        ("Notes", ("see Ann", "ask Bo"), "notes"),
        ("Gr", ("4", "7"), "the heading makes no question"),
        ("Home/Away", ("H", "A"), "the heading makes no question"),
    ],
)
def test_what_no_customer_asks_is_left_out_unless_it_is_chosen(saved, heading, cells, reason):
    path = saved(f"Product,Price,{heading}\nDesk,$4,{cells[0]}\nFloor,$9,{cells[1]}\n")
    assert account_of(path).left_out == {reason: (heading,)}
    assert account_of(path, columns=heading).asked == (heading,)


@pytest.mark.parametrize(
    ("table", "answers"),
    [
        ("Plan,SSO\nBasic,X\nPro,✓\n", {"Basic": "no", "Pro": "yes"}),
        ("Plan,SSO\nBasic,X\nPro,no\n", {"Basic": "yes", "Pro": "no"}),
        ("Plan,SSO\nBasic,partly\nPro,✓\nMax,✓\n", {"Pro": "yes", "Max": "yes"}),
        ("Plan,Seats\nBasic,0\nPro,1\n", {"Basic": "0", "Pro": "1"}),
        ("Plan,Stock\nBasic,0\nPro,1\n", {"Basic": "0", "Pro": "1"}),
        ("Plan,Bluetooth\nBasic,0\nPro,1\n", {"Basic": "no", "Pro": "yes"}),
        ("Room,Floor\nHall,0\nLoft,1\n", {"Hall": "0", "Loft": "1"}),
        ("Shirt,Size\nTee,X\nPolo,M\n", {"Tee": "X", "Polo": "M"}),
    ],
)
def test_a_mark_is_read_by_those_beside_it(saved, table, answers):
    assert {name: value for name, _, value in facts_of(saved(table))} == answers


def test_a_few_zeros_and_ones_under_a_plain_noun_prove_no_no(saved):
    path = saved("Flat,Rent,Parking\nNorth,$900,0\nSouth,$950,1\n")
    assert account_of(path).left_out == {
        "0 and 1 that could be numbers, or no and yes": ("Parking",)
    }


def test_a_translation_is_the_rows_name_only_beside_it(asked):
    assert asked("City,German\nMilan,Mailand\n") == {"What is the German name of Milan?": "Mailand"}
    assert "Graf" not in asked("City,Ruler,German\nMilan,Count,Graf\n").values()


def test_no_one_is_asked_whether_a_shorter_wait_is_a_lower_frequency(asked):
    found = asked("Line,Frequency\nRed,20 minutes\nBlue,30 minutes\n")
    assert set(found.values()) == {"20 minutes", "30 minutes"}


def test_a_decimal_comma_in_an_aside_shows_that_points_mark_thousands(saved):
    path = saved('Car,Capacity,Power\nOne,1.527 cc,"18 PS (13,2 kW)"\nTwo,2.281 cc,45 PS (33 kW)\n')
    assert ("One", "capacity", "1527 cc") in facts_of(path)


@pytest.mark.parametrize(
    ("table", "questions"),
    [
        (
            "Town,Population (2011),Population (2002)\nAlby,410,520\n",
            {
                "What was the population of Alby in 2011?": "410",
                "What was the population of Alby in 2002?": "520",
            },
        ),
        (
            "Year,Winner,Nationality,Venue\n2001,Ann Lee,Peru,Quay\n",
            {
                "Who was the winner in 2001?": "Ann Lee",
                "What was the nationality of the winner in 2001?": "Peru",
                "What was the venue in 2001?": "Quay",
            },
        ),
        (
            "Date,Opponent#\n4 May 2020,Reds\n",
            {"Who was the opponent in the match on 4 May 2020?": "Reds"},
        ),
        ("Date set,Class 2\n4 May 2020,£3\n", {"What was the class 2 price on 4 May 2020?": "£3"}),
        ("Opponent,Method\nBo,KO\n", {"What was the method in the match against Bo?": "KO"}),
        ("Player,Signed from\nAnn,Reds\n", {"Where is Ann signed from?": "Reds"}),
        ("Year,Start\n1990,7\n", {"What was the starting position in 1990?": "7"}),
        (
            "Song,Lyrics,Music\nDusk,Ann,Bo\n",
            {"Who is the lyricist of Dusk?": "Ann", "Who is the composer of Dusk?": "Bo"},
        ),
        (
            'Lamp,"List Price\nNorth America"\nDesk,$4\n',
            {"What is the list price north America of Desk?": "$4"},
        ),
        ('Song,Singer(s)\nDusk,"Ann\nBo"\n', {"Who is the singer of Dusk?": "Ann, Bo"}),
        ("Series,Host\nOne,Ann\n", {"Who is the host of series One?": "Ann"}),
        ("Supplier,City\nAcme,Leeds\n", {"What is the city of Acme?": "Leeds"}),
        (
            "Town,Rainy days (≥ 0.01 in)\nAlby,12\n",
            {"How many rainy days (≥ 0.01 in) does Alby have?": "12"},
        ),
        ("Club,Found\xading year\nReds,2008 1\n", {"What is the founding year of Reds?": "2008"}),
    ],
)
def test_a_question_says_what_its_cell_means(asked, table, questions):
    assert asked(table) == questions


def test_columns_that_add_up_to_a_total_are_counts(asked):
    rows = "".join(f"Player {x},{x + 2},{x % 2},{x + 2 + x % 2}\n" for x in range(12))
    assert asked(f"Name,League,Shield,Total\n{rows}").items() >= {
        ("What is the league total of Player 3?", "5"),
        ("What is the shield total of Player 2?", "0"),
    }


@pytest.mark.parametrize(("ones", "flags"), [(1, ()), (6, ("Parking",))])
def test_only_many_ones_without_a_two_show_that_digits_are_no_counts(saved, ones, flags):
    rows = "".join(f"Flat {x},$90{x},{int(x < ones)}\n" for x in range(20))
    assert account_of(saved(f"Flat,Rent,Parking\n{rows}")).yes_or_no == flags


@pytest.mark.parametrize(
    ("table", "left_out"),
    [
        (
            "Lamp,Colour,Price (1),Price (2)\nDesk,red,$4,$5\n",
            {"headings that make the same question": ("Price (1)", "Price (2)")},
        ),
        ("Nation,Code name,Team\nPeru,Sun,Peru\n", {"the rows' names again": ("Team",)}),
        ("Race,Venue,Date\nSpring Cup,Quay,16\n", {"the heading makes no question": ("Date",)}),
        ("Lamp,Colour,Maker\nDesk,red,NA\nFloor,blue,NA\n", {"empty": ("Maker",)}),
    ],
)
def test_a_column_that_would_give_a_false_or_idle_key_is_left_out(saved, table, left_out):
    assert account_of(saved(table)).left_out == left_out


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("Ann", "NOT AWARDED", "*", "NA"), {"Ann"}),
        (("EU", "NA"), {"EU", "NA"}),
        (("o", "O", "O", "Co", "CO"), {"o", "O", "Co", "CO"}),
    ],
)
def test_a_key_is_a_value_as_it_is_written(asked, cells, values):
    rows = "".join(f"Thing {at},{cell}\n" for at, cell in enumerate(cells))
    assert set(asked(f"Name,Sign\n{rows}").values()) == values


def test_a_name_that_spans_two_cells_is_no_value(asked):
    table = "List,Leader,Votes\nRed,Ann,9\nBlue,Bo,7\nSpoilt,Spoilt,2\n"
    assert set(asked(table).values()) == {"Ann", "Bo", "9", "7", "2"}


def test_a_placeholder_in_quotes_is_no_key(asked):
    table = 'Show,Theme\nSpring,"""Home"""\nAutumn,"""TBA"""\n'
    assert asked(table) == {"What is the theme of Spring?": '"Home"'}


def test_an_x_that_could_be_either_is_never_guessed(saved):
    path = saved("Plan,SSO,API\nBasic,,\nPro,✓,X\n")
    assert account_of(path).left_out == {"an X that could be yes or no": ("API",)}
    with pytest.raises(InvalidInput, match="row 3: 'API' has an X that could be yes or no"):
        account_of(path, columns="API")


@pytest.mark.parametrize(
    ("heading", "value", "kind", "question"),
    [
        ("unit price", "$5", "product", "What is the unit price of {subject}?"),
        ("UnitsInStock", "39", "product", "How many units of {subject} are in stock?"),
        ("seats included", "5", "plan", "How many seats are included with {subject}?"),
        ("discovered by", "Ann Lee", "element", "Who discovered {subject}?"),
        ("pts", "12", "team", "How many points does {subject} have?"),
        ("population 2008", "153", "town", "What was the population of {subject} in 2008?"),
        ("keel laid", "1918-05-07", "ship", "When was the keel of {subject} laid?"),
        ("opponent", "Reds", "date", "Who was the opponent on {subject}?"),
        ("gold", "Ann Lee", "event", "Who is the gold medallist of {subject}?"),
        ("peak flow cfs", "3,000", "river", "What is the peak flow (cfs) of {subject}?"),
        ("WiFi", "6E", "product", "What is the WiFi of {subject}?"),
    ],
)
def test_a_heading_becomes_a_question(heading, value, kind, question):
    assert natural_phrasing(heading, [value], kind).ask == question


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [
        ("shopify_apparel.csv", "What is the price of Classic Varsity Top (Large)?", "60"),
        ("woo_sample_products.csv", "What is the sale price of Hoodie with Pocket?", "35"),
        ("pricing_plans_hubs.csv", "How many seats are included with CMS Hub Starter?", "1"),
        ("PeriodicTableCSV.csv", "What is the symbol of Curium?", "Cm"),
        ("northwind/products.csv", "How many units of Chai are in stock?", "39"),
        ("northwind/suppliers.csv", "What is the city of Bigfoot Breweries?", "Bend"),
        ("northwind/categories.csv", "What is the description of Dairy Products?", "Cheeses"),
    ],
)
def test_a_public_catalogue_gives_a_suite_unedited(name, question, answer):
    cases = generate(facts=shared_data(f"catalogues/{name}")).cases
    assert (question, answer) in {(case.question, case.answer) for case in cases}
    assert not [x for x in cases if "http" in x.answer or "image" in x.question or "<" in x.answer]


def test_generate_prints_how_it_read_the_table(saved, tmp_path, command):
    printed = command("generate", "--facts", saved(BY_ID), "-o", tmp_path / "suite.jsonl").out
    for line in ("Named by: Name", "Asked: Regular price", "Left out (ids): ID, SKU"):
        assert f"  {line}\n" in printed


def test_the_choice_of_columns_holds_for_verify_and_update(saved, tmp_path, command):
    path, suite = saved(LAMPS), tmp_path / "suite.jsonl"
    chosen = "--name-column", "nickname", "--columns", "unit price,sku"
    command("generate", "--facts", path, *chosen, "-o", suite)
    lines = list(map(json.loads, suite.read_text().splitlines()))
    assert {x["question"] for x in lines if x["form"] == "open"} == {
        f"What is the {noun} of {name}?"
        for noun in ("unit price", "SKU")
        for name in ("Dot", "Flo")
    }
    assert verify(suite, facts=path).passed
    assert not verify(suite, facts=path, name_column="Name").passed
    updated = generate(facts=saved(LAMPS.replace("$45", "$49")), update=suite)
    assert ("What is the unit price of Dot?", "$49") in {
        (x.question, x.answer) for x in updated.cases
    }


def test_pyproject_chooses_columns(saved, tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pyproject.toml").write_text(
        '[tool.factmorph]\nname-column = "Nickname"\ncolumns = ["Colour"]\n'
    )
    command("generate", "--facts", saved(LAMPS), "-o", "suite.jsonl")
    lines = map(json.loads, (tmp_path / "suite.jsonl").read_text().splitlines())
    assert {x["question"] for x in lines} == {f"What is the colour of {x}?" for x in ("Dot", "Flo")}


def test_an_import_takes_the_choice_too(saved, tmp_path):
    chosen = {"name_column": ["Name", "Nickname"], "columns": "Colour"}
    import_facts(saved(LAMPS), output=tmp_path / "facts.db", wide=True, **chosen)
    assert facts_of(tmp_path / "facts.db") == {
        ("Desk Dot", "colour", "red"),
        ("Floor Flo", "colour", "blue"),
    }


def test_the_chosen_columns_say_which_way_round_a_table_is(saved):
    assert ("Price", "pro", "$20") in facts_of(saved(TRANSPOSED), name_column="Feature")
    path = saved("Thing,Kestrel,Osprey\nOrigin,Peru,Chad\nFinish,matt,gloss\n")
    assert ("Osprey", "origin", "Chad") in facts_of(path, columns="Origin,Finish")


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (LAMPS, {"name_column": "Nmae"}, "--name-column has no 'Nmae'. Choose from 'Name'"),
        (LAMPS, {"columns": "Colour,Size"}, "--columns has no 'Size'"),
        (PLANS, {"name_column": "product"}, "row 3: 'Lamp Club' also names row 2"),
        ("Product,Price\nDesk,$4\nDesk,$5\n", {}, "row 3: 'Desk' also names row 2"),
        ("Product,Price\nDesk,$4\n-,$5\n", {}, "row 3: 'Product' is empty"),
        ("Product,Photo\nDesk,a.png\n", {}, r"no facts to ask. Left out: 'Photo' \(links"),
        ("Price,Weight\n$4,1 kg\n$5,2 kg\n", {}, "no column seems to name the rows"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(saved, table, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        facts_of(saved(table), **options)


def test_a_column_that_a_relations_file_describes_is_read_as_it_says(saved, tmp_path):
    relations = tmp_path / "relations.toml"
    relations.write_text(
        "".join(
            f'[relations.{name}]\nvalue = "text"\nwordings = ["{{subject}} [has] {{object}}"]\n'
            for name in ("notes", "audit")
        )
    )
    world = load_world(saved("Plan,Notes,Audit\nBasic,new,0\nPro,old,1\n"), relations)
    assert (world.values("Basic", "notes"), world.values("Basic", "audit")) == (["new"], ["0"])


def test_the_t_and_f_of_a_database_are_yes_and_no(saved):
    table = "name,sex,is_active,vegan\nAda,f,t,t\nBea,f,t,f\n"
    asked = {case.question: case.answer for case in generate(facts=saved(table)).cases}
    expected = {"Is Ada active?": "Yes", "Is Bea vegan?": "No", "What is the sex of Ada?": "f"}
    assert asked.items() >= expected.items()


def test_a_few_namesakes_are_asked_only_what_holds_for_all_of_them(saved):
    table = "id,name,price,tax\n1,Stout,$4,9%\n2,stout,$7,9%\n3,Cider,$5,9%\n4,Tea,$2,5%\n"
    suite = generate(facts=saved(table + "5,Cola,$3,5%\n"))
    about = {
        x.question: x.answer for x in suite.cases if "Stout" in x.question and x.form == "open"
    }
    assert about == {"What is the tax of Stout?": "9%"}
    assert not any("Stout" in x.question and "cheaper" in x.question for x in suite.cases)
    assert "the cells that differ are not asked: 'Stout'" in " ".join(suite.tables[0].notes)


def test_namesakes_among_results_are_still_refused(saved):
    table = "Player,Points\nAda Berg,4\nAda Berg,7\nBo Lind,5\nCy Moss,2\nDi Park,3\n"
    with pytest.raises(InvalidInput, match="'Ada Berg' also names row 2"):
        facts_of(saved(table))
