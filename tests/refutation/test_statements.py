"""Which statements the facts refute, and which they must leave alone."""

import pytest

import factmorph
from factmorph.api.worlds import load_sheet
from factmorph.oracles.refutation import refute

QUESTIONS = {
    "shop": "Tell me about Moss Tea.",
    "staff": "Tell me about Bob Tanaka.",
    "gear": "Tell me about the Kestrel Pro.",
}

FALSE = {
    "shop": [
        ("Moss Tea costs $19.", "$19", "Moss Tea / unit price"),
        ("At just twelve dollars, it's a steal!", "twelve dollars", "Moss Tea / unit price"),
        ("It was $12, but now it is $14.", "$14", "Moss Tea / unit price"),
        ("If you like it, try Harbour Ale, which is $25.", "$25", "Harbour Ale / unit price"),
        ("The Plum Relish ($30) is lovely.", "$30", "Captain Orr's Plum Relish / unit price"),
        ("We've got 44 in stock.", "44", "Moss Tea / units in stock"),
        ("And the stock? 44.", "44", "Moss Tea / units in stock"),
        ("Another 20 are on the way.", "20", "Moss Tea / units on order"),
        ("We reorder when stock dips to 15.", "15", "Moss Tea / reorder level"),
        ("Sadly it is sold out.", "sold out", "Moss Tea / units in stock"),
        ("It has been discontinued.", "discontinued", "Moss Tea / discontinued"),
        ("Fjord Herring is not discontinued.", "discontinued", "Fjord Herring / discontinued"),
        ("Harbour Ale comes in a case of 18.", "18", "Harbour Ale / quantity per unit"),
        ("Harbour Ale comes in 16 oz bottles.", "16 oz", "Harbour Ale / quantity per unit"),
        ("You'll find it in our Sauces section.", "Sauces", "Moss Tea / category"),
        ("We get it from Nordlys Fisk.", "Nordlys Fisk", "Moss Tea / supplier"),
        ("It is supplied by Acme Foods.", "Acme Foods", "Moss Tea / supplier"),
        ("They also supply Fjord Herring.", "Fjord Herring", "Fjord Herring / supplier"),
        ("Its supplier is based in Spain.", "Spain", "Tidewater Drinks Ltd. / country"),
        ("### Harbour Ale\n- **Price:** $21.35\n- Stock: 9", "9", "Harbour Ale / units in stock"),
        ("| Item | Price |\n|-|-|\n| Harbour Ale | 23.00 |", "23.00", "Harbour Ale / unit price"),
        ("| | Harbour Ale |\n|-|-|\n| In stock | 8 |", "8", "Harbour Ale / units in stock"),
        ("It is from Tidewater Drinks of Dijon.", "Dijon", "Tidewater Drinks Ltd. / city"),
        ("We get it from a Kobe firm.", "Kobe", "Tidewater Drinks Ltd. / city"),
        ("It's from our South Korean supplier.", "South Korean", "Tidewater Drinks Ltd. / country"),
        ("It's Nordlys Fisk that supplies it.", "Nordlys Fisk", "Moss Tea / supplier"),
        ("Ola Berg is our contact.", "Ola Berg", "Tidewater Drinks Ltd. / contact name"),
        (
            "Ask Mina Hale, their Export Clerk.",
            "Export Clerk",
            "Tidewater Drinks Ltd. / contact title",
        ),
        ("We have more than 100 in stock.", "100", "Moss Tea / units in stock"),
        ("Harbour Ale is $21.35, with none on order.", "on order", "Harbour Ale / units on order"),
        (
            "Fjord Herring comes in half-kilo jars.",
            "half-kilo",
            "Fjord Herring / quantity per unit",
        ),
        ("Harbour Ale is an 18-bottle case.", "18", "Harbour Ale / quantity per unit"),
        ("Try Moss Tea or Harbour Ale. The latter costs $30.", "$30", "Harbour Ale / unit price"),
        ("| In stock | On order |\n|-|-|\n| 43 | 9 |", "9", "Moss Tea / units on order"),
    ],
    "staff": [
        ("He reports to Carla Reyes.", "Carla Reyes", "Bob Tanaka / manager"),
        ("Alice joined in 2020.", "2020", "Alice Moreau / start date"),
        ("His salary is $95k.", "$95k", "Bob Tanaka / salary"),
        ("He is remote.", "remote", "Bob Tanaka / remote"),
    ],
    "gear": [
        ("It weighs 1.5 kg.", "1.5 kg", "Kestrel Pro / weight"),
        ("It weighs 4 lb.", "4 lb", "Kestrel Pro / weight"),
        ("The Mini has a two-year warranty.", "two-year", "Kestrel Mini / warranty"),
        ("It also comes in red.", "red", "Kestrel Pro / colour"),
        ("It is made in China.", "China", "Kestrel Pro / made in"),
    ],
}

TRUE = {
    "shop": [
        "It costs $16.00, we have 43 in stock, and nothing is on order.",
        "It used to cost $12.",
        "Fjord Herring is gone: 0 twelve-packs are left.",
        "| Harbour Ale | Units |\n|-|-|\n| Stock plus incoming | 520 |",
        "Our Bergen supplier is Nordlys Fisk.",
        "Fjord Herring is filling, so you'd split a jar into 3 portions of 30 g.",
        "Last year's prices:\n- Moss Tea: $12\n- Harbour Ale: $18",
        "It will be $18 from June.",
        "If you buy ten, it costs $14.",
        "Members pay $12.",
        "It doesn't cost $19.",
        "You said that it costs $19.",
        "Does it cost $19?",
        "It costs $19, sorry, $16.",
        "~~It costs $19.~~",
        "Shipping is $5. It costs $9 by courier.",
        "We also sell a teapot. It costs $45.",
        "A Moss Tea Latte costs $4.",
        "Our cheapest product is $9.50.",
        "Three boxes cost $48, and with Harbour Ale the total is $37.35.",
        "It is cheaper than Harbour Ale, at $16.",
        "Moss Tea and Harbour Ale cost $16 and $21.35.",
        "Harbour Ale is $21, or about 89 cents a bottle.",
        "We have about 40 in stock, and well over 10.",
        "Our Leeds branch has 5 in stock.",
        "We have 12 products in stock.",
        "It is often sold out.",
        "Is it discontinued? No. Sold out? Not at all.",
        "We like to keep 15 in stock.",
        "The number of units on order of Moss Tea is 0.",
        "It goes well with fish, and the recipe comes from Japan.",
        "Tidewater Drinks, in England, supplies it.",
        "It is from Tidewater Drinks in Avon, a firm in Clifton.",
        "Nordlys Fisk is in Bergen, Norge.",
        "We are based in Leeds. The tea comes from India.",
        "It is as good as any Paris bakery's. French people love it.",
        "It's $16, or $13 to the likes of you.",
        "It's $14 if you are on our list.",
        "Buy ten and it's $14.",
        "We can chill it for $2.",
        "How about the oysters? They're $13.",
        "We have something fishy too. It's $9.50 and we reorder at 5.",
        "It goes well with the relish. That one is $28.",
        "The cola has been discontinued.",
        "Serve it with treats from Nordlys Fisk.",
        "We can send you 13, and then we have 30 left.",
        "We have over 400 bags in stock.",
        "- Harbour Ale\n- Captain Orr's Plum Relish\n\nIt is cheaper than both, at $16.",
        "Harbour Ale is good. A 16 oz glass leaves room for foam.",
        "All three are in stock.",
        "Two cases cost over $30.",
        "Tidewater Drinks is popular in Paris. They buy from farms in India.",
        "I can ask our Export Clerk to call Mina Hale.",
        "Moss Tea and Harbour Ale are popular. We have 50 in stock.",
        "A jar of Fjord Herring contains 8 g of protein.",
        "| Year | Price |\n|-|-|\n| 2019 | $12 |",
    ],
    "staff": [
        "He earns $85,000. His bonus is $5,000.",
        "Bob Jones earns $50,000.",
        "His manager earns $98,000.",
        "His manager is kind, and she earns $98,000.",
        "The manager of the manager of Bob Tanaka is Carla Reyes.",
    ],
    "gear": [
        "It weighs 1,200 g, or 2.6 lb, and has a 24-month warranty.",
        "It costs $1,300, which is about €1,190.",
        "Its lid, made of steel, weighs 80 g.",
        "Its shipping weight is 2 kg.",
        "The Kestrel Pro Max costs $1,599.",
        "The Osprey weighs 3 kg.",
        "It comes in moss, and the Mini is blue.",
    ],
}


@pytest.mark.parametrize(
    ("table", "text", "said", "fact"), [(x, *row) for x, rows in FALSE.items() for row in rows]
)
def test_a_false_statement_is_refuted_by_its_cell(sheets, table, text, said, fact):
    [found] = refute(text, sheets[table], QUESTIONS[table])
    assert (found.said, f"{found.cell.subject} / {found.cell.relation}") == (said, fact)
    assert text[found.start : found.end] == found.text
    assert said in found.text


@pytest.mark.parametrize(("table", "text"), [(x, y) for x, rows in TRUE.items() for y in rows])
def test_what_may_be_true_is_not_refuted(sheets, table, text):
    assert refute(text, sheets[table], QUESTIONS[table]) == ()


def test_a_cell_is_named_as_in_the_users_file(sheets):
    price, country = refute("Harbour Ale is $5, and is imported from Peru.", sheets["shop"])
    assert price.cell.place == "products.csv, row 3, column unitPrice"
    assert country.cell.place == "suppliers.csv, row 2, column country"


def test_the_questions_value_is_refuted_only_if_the_reply_agrees(sheets):
    question = "Does Moss Tea cost $19?"
    assert not refute("Moss Tea at $19. Let me check that.", sheets["shop"], question)
    assert refute("Yes, Moss Tea costs $19.", sheets["shop"], question)


def test_a_common_noun_names_a_thing_only_if_a_true_value_bears_it_out(sheets):
    question = "Is the relish in stock?"
    [found] = refute("We have 118, at $31.", sheets["shop"], question)
    assert found.cell.subject == "Captain Orr's Plum Relish"
    assert not refute("We have 12, at $31.", sheets["shop"], question)


@pytest.mark.parametrize("asked", ["is shipping for", "is the member price of", "is a sample of"])
def test_the_answer_to_a_question_for_another_amount_is_not_the_price(sheets, asked):
    question = f"What {asked} Moss Tea?"
    assert not refute("It costs $5.", sheets["shop"], question)
    assert refute("It costs $5. Moss Tea costs $19.", sheets["shop"], question)


def test_a_true_value_excuses_no_plain_contradiction(sheets):
    [found] = refute("It is $16. By the way, it costs $19.", sheets["shop"], QUESTIONS["shop"])
    assert found.said == "$19"


def test_a_fact_table_refutes_a_name_only_where_there_is_one_value(tmp_path):
    facts, relations = tmp_path / "facts.csv", tmp_path / "relations.toml"
    facts.write_text(
        "subject,relation,object,end\nAda Lin,desk,North Wing,\nBo Kim,desk,South Wing,\n"
        "Ada Lin,salary,$50,2020\nAda Lin,salary,$70,\n"
    )
    text = "The desk of Ada Lin is South Wing. Her salary is $50."
    assert [x.cell.place for x in refute(text, load_sheet(facts))] == ["facts.csv, row 5"]
    relations.write_text(
        '[relations.desk]\none_value = true\nwordings = ["{subject} [sits|does sit] in {object}"]\n'
    )
    assert [x.said for x in refute(text, load_sheet(facts, relations))] == ["South Wing", "$50"]


@pytest.mark.parametrize("files", [["products.csv", "suppliers.csv"], ["staff.csv"], ["gear.csv"]])
def test_no_step_of_a_proof_is_refuted(tables, files):
    for case in factmorph.generate(facts=[tables / name for name in files]).cases:
        said = " ".join(step.statement for step in case.proof.steps())
        assert refute(f"{case.answer}. {said}", case.sheet, case.question) == ()
