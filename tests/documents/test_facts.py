"""The facts that pages give with no model, and the cases made of them."""

import pytest

import factmorph
from factmorph.api.worlds import load_sheet, load_world
from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.oracles.refutation import refute
from factmorph.reports.generation import generated
from factmorph.reports.proofs import proof_tree


@pytest.fixture
def folder(tmp_path):
    def write(**pages):
        for name, text in pages.items():
            path = tmp_path / "docs" / name.replace("__", "/").replace("_", ".")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return tmp_path / "docs"

    return write


def facts(path):
    world = load_world(path, None)
    return {(subject, id_): value for id_ in world.scoped for subject, _, value in world.facts[id_]}


def notes(path):
    return " ".join(note for page in load_world(path, None).pages for note in page.notes)


def keys(suite):
    return {case.question: case.answer for case in suite.cases if case.form == "open"}


def plans(title, price, *, lead=""):
    table = f"| Plan | Price | Seats |\n|---|---|---|\n| Basic | $4 | 1 |\n| Pro | {price} | 5 |\n"
    return f"# {title}\n\n{lead}\n\n{table}"


def test_a_case_has_its_headings_in_its_question_and_names_its_page(folder):
    suite = factmorph.generate(
        facts=folder(mail_md=plans("Mail", "$9"), web_md=plans("Web", "$20"))
    )
    assert (
        keys(suite).items()
        >= {
            'What is the price of Pro, according to "Mail"?': "$9",
            'What is the price of Pro, according to "Web"?': "$20",
        }.items()
    )
    assert all(f'"{case.page[:-3].title()}"' in case.question for case in suite.cases)
    case = next(x for x in suite.cases if x.answer == "$9")
    assert 'mail.md, line 8: "Pro | $9 | 5"' in proof_tree(case)
    assert "mail.md: 4 of 4" in generated(suite, "suite.jsonl")


def test_pages_of_one_title_are_told_apart_by_their_paths(folder):
    found = facts(folder(v1__plans_md=plans("Plans", "$9"), v2__plans_md=plans("Plans", "$20")))
    assert found["Pro", "price (v1/plans > Plans)"] == "$9"
    assert found["Pro", "price (v2/plans > Plans)"] == "$20"


def test_tables_under_one_heading_are_told_apart_by_the_words_before_them(folder):
    old = plans("", "$7", lead="Customers who joined us before the year 2030 go on paying:")
    found = facts(folder(a_md=plans("Plans", "$9", lead="For schools:") + old[2:]))
    assert found["Pro", "price (Plans > For schools)"] == "$9"
    assert [value for (_, id_), value in found.items() if "price" in id_ and "2030" in id_] == [
        "$4",
        "$7",
    ]


def test_two_values_that_nothing_tells_apart_give_no_key(folder):
    path = folder(a_md=plans("Plans", "$9") + plans("", "$7")[2:])
    assert ("Pro", "price (Plans)") not in facts(path)
    assert facts(path)["Pro", "seats (Plans)"] == "5"
    assert "Pro / price: it has two values under the same headings (lines 8 and 16)" in notes(path)


def test_an_ambiguous_table_is_left_out_and_the_folder_goes_on(folder):
    dates = "# Dates\n\n| Plan | Launch date |\n|-|-|\n| A1 | 03/04/2031 |\n| B2 | 05/06/2031 |\n"
    path = folder(a_md=dates, b_md=plans("Plans", "$9"))
    assert len(facts(path)) == 4
    assert "Left out the table at line 3" in notes(path)


def test_a_table_that_markdown_does_not_take_for_one_is_named(folder):
    path = folder(a_md="# Plans\n\n| Plan | Price | Seats |\n|---|---|\n| Pro | $9 | 5 |\n")
    assert "Line 3 is no table to Markdown" in notes(path)


def test_a_table_with_a_column_for_each_plan_quotes_the_row_of_its_attribute(folder):
    text = "# Plans\n\n| | Basic | Pro |\n|-|-|-|\n| Price | $4 | $9 |\n| Storage | 1 GB | 5 GB |\n"
    quotations = load_world(folder(a_md=text), None).quotations
    assert quotations["Pro", "storage (Plans)", "5 GB"].line == 6


@pytest.mark.parametrize(
    "body",
    [
        "- **Price:** $9\n- **Colour**: red\n",
        "**Price:** $9\n**Colour:** red\n",
        "Price: $9\n\nColour: red\n",
        "### Specifications\n\n* Price: $9.\n* Colour: red.\n",
        "Price\n: $9\n\nColour\n: red\n",
        "<dl><dt>Price:<dd>$9<dt>Colour<dd>red</dl>",
        "<table><tr><th>Price<td>$9<tr><th>Colour<td>red</table>",
        "| | |\n|-|-|\n| Price | $9 |\n| Colour | red |\n",
        "| Price | $9 |\n|-|-|\n| Colour | red |\n",
        "| Property | Value |\n|-|-|\n| Price | $9 |\n| Colour | red |\n",
    ],
)
def test_labels_are_attributes_of_what_their_heading_names(folder, body):
    found = facts(folder(a_md=f"# Shop\n\n## 2. Kettle\n\n{body}"))
    assert {(s, id_.partition(" (Shop")[0]): x for (s, id_), x in found.items()} == {
        ("Kettle", "price"): "$9",
        ("Kettle", "colour"): "red",
    }


def test_other_labels_are_asked_about_themselves(folder):
    text = "# Leave\n\n- Full time\n  - First year: 20 days\n  - Later: 25 days\n"
    asked = keys(factmorph.generate(facts=folder(a_md=text) / "a.md"))
    assert (
        asked['What is the value listed for "Later", according to "Leave > Full time"?']
        == "25 days"
    )


@pytest.mark.parametrize(
    "body",
    [
        "Note: 5 days\n\nSee also: 2 other pages\n",
        "- Laptop: you can ask for one.\n- Desk: book it in the app.\n",
        "For example:\n\n- Price: $9\n- Seats: 5\n",
        "- Price: {{ price }} a month\n- Seats: {% seats %}\n",
        "```\nPrice: $9\nSeats: 5\n```\n",
        "<nav><ul><li>Price: $9<li>Seats: 5</ul></nav>\n",
        "<table><tr><th>Ann<td>Oslo<td>Sales<tr><th>Bo<td>Rome<td>Legal</table>\n",
    ],
)
def test_what_is_no_fact_gives_none(folder, body):
    path = folder(a_md=f"---\nprice: $3\n---\n# Kettle\n\n{body}")
    assert facts(path) == {}
    with pytest.raises(Unsatisfiable, match="facts draft"):
        factmorph.generate(facts=path)


SALES = "\n\n| | 2031 | 2030 |\n|-|-|-|\n| Tents | $12.5 | $11.0 |\n| Stoves | 3.5 | 2.0 |\n\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (f"Sales were as follows (in millions):{SALES}", "$12.5 million"),
        (f"All amounts are in millions.\n\n## Sales{SALES}", "$12.5 million"),
        (f"## Sales{SALES}(Dollars in millions)", "$12.5 million"),
        (f"Sales (in 000’s){SALES}", "$12,500"),
        (f"Tents brought in $12.5 million.{SALES}", None),
        (f"It is used in thousands of homes.{SALES}", None),
        (f"Expressed in US $000's.{SALES}", "$12,500"),
        (f"No scale is given.{SALES}", None),
        (f"## Costs\n\nThey are in thousands.\n\n## Sales{SALES}", None),
    ],
)
def test_a_scale_that_the_prose_gives_is_applied_or_else_doubted(folder, text, value):
    found = facts(folder(a_md=f"# Report\n\n{text}"))
    tents = [x for (name, id_), x in found.items() if name == '"Tents"' and id_.startswith("2031")]
    assert tents == ([value] if value else [])


def test_a_page_proves_no_value_wrong_that_could_stand_beside_its_own(folder):
    rows = "".join(
        f"| Team {x} | {y} |\n" for x, y in zip("ABCD", ("Ann", "Bo", "Cy", "Di"), strict=True)
    )
    suite = factmorph.generate(100, facts=folder(a_md=f"# Teams\n\n| Team | Lead |\n|-|-|\n{rows}"))
    assert {case.form for case in suite.cases} == {"open"}


def test_marks_of_wordings_and_of_prolog_stay_text(folder):
    suite = factmorph.generate(facts=folder(a_md=plans('[is] {subject} | \'). halt. "x"', "$9")))
    assert (
        keys(suite)["What is the price of Pro, according to \"(is) (subject) / '). halt. 'x'\"?"]
        == "$9"
    )


def test_verify_names_a_quotation_that_is_gone_and_an_update_keeps_the_rest(folder, tmp_path):
    path, out = folder(a_md=plans("Mail", "$9"), b_md=plans("Web", "$20")), tmp_path / "s.jsonl"
    before = factmorph.generate(facts=path, output=out).cases
    folder(a_md=plans("Mail", "$9", lead="A new\nparagraph."), c_md=plans("Chat", "$2"))
    assert factmorph.verify(out, facts=path).passed
    folder(b_md=plans("Web", "$25"))
    problems = {flaw.problem for flaw in factmorph.verify(out, facts=path).flaws}
    assert problems == {'its quotation is gone from b.md: "Pro | $20 | 5"'}

    after = {x.qid: x for x in factmorph.generate(facts=path, update=out, output=out).cases}
    assert all(x.qid in after for x in before if x.page == "a.md" or x.predicate == "seats")
    assert {x.quotations[0].line for x in after.values() if x.answer == "$9"} == {9}
    assert "$25" in {case.answer for case in after.values()}
    assert factmorph.verify(out, facts=path).passed


def test_a_reply_is_refuted_only_by_what_the_pages_agree_on(folder):
    sheet = load_sheet(folder(a_md=plans("Mail", "$9"), b_md=plans("Web", "$20")))
    [found] = refute("Pro costs $20. Basic costs $6.", sheet)
    assert (found.cell.subject, found.cell.value, found.cell.row) == ("Basic", "$4", 7)


def test_a_table_that_its_own_documents_seem_to_contradict_refutes_nothing(folder):
    path = folder(a_md=plans("Mail", "$9"), b_md="# Schools\n\nBasic costs $2.")
    assert factmorph.generate(facts=path).cases[0].sheet is None


def test_a_folder_and_a_spreadsheet_keep_their_own_facts(folder, tmp_path):
    (tmp_path / "plans.csv").write_text("Plan,Price\nbasic,$1\npro,$2\n")
    suite = factmorph.generate(facts=[folder(a_md=plans("Mail", "$9")), tmp_path / "plans.csv"])
    assert set(keys(suite).values()) >= {"$1", "$2", "$4", "$9"}


def test_a_fact_base_keeps_the_pages_that_it_was_made_from(folder, tmp_path):
    path = folder(a_md=plans("Mail", "$9"))
    factmorph.import_facts(path, output=tmp_path / "facts.db")
    assert (
        factmorph.generate(facts=tmp_path / "facts.db").cases
        == factmorph.generate(facts=path).cases
    )


def test_two_pages_of_one_name_are_refused(folder):
    path = folder(x__a_md=plans("Mail", "$9"), y__a_md=plans("Web", "$2"))
    with pytest.raises(InvalidInput, match=r"Two of the documents are called a\.md"):
        load_world([path / "x", path / "y"], None)


def table(*rows):
    rule = "|".join("-" * (rows[0].count("|") + 1))
    return "# Report\n\n" + "".join(f"|{row}|\n" for row in (rows[0], rule, *rows[1:]))


@pytest.mark.parametrize(
    "rows",
    [
        ("|2031|2030", "Base rate|20%|21%", "Credits|7.5|1.5", "Final rate|27.5%|22.5%"),
        ("|2031|2030", "Shares (millions)||", "Basic per share|7.5|7.1", "Other|8.5|8.1"),
        ("|Y31|Y30||Growth", "$ million|53 weeks|52 weeks|Growth|Adjusted", "Tents|7.5|6|5%|3%"),
    ],
)
def test_a_number_is_not_asked_without_the_unit_that_its_table_gives(folder, rows):
    path = folder(a_md=table(*rows), b_md=plans("Mail", "$9"))
    assert "7.5" not in facts(path).values()
    assert "Left out" in notes(path)


def test_a_sum_whose_currency_is_in_the_first_row_is_not_asked_as_a_count(folder):
    rows = [f"{2031 + n}|{40 + n}|{n + 3}" for n in range(5)]
    page = table("|Shop leases|Van leases", "2030|$50|$2", *rows, "Later|70|9")
    asked = keys(factmorph.generate(facts=folder(a_md=page + "\n(In millions)\n")))
    [question] = [question for question, key in asked.items() if key == "41 million"]
    assert question.startswith("What is the value listed")


def test_an_expression_is_no_value(folder):
    found = facts(folder(a_mdx="# Kettle\n\n- Price: ${price}\n- Weight: 2 kg\n"))
    assert list(found.values()) == ["2 kg"]


def test_a_change_in_percent_does_not_take_the_unit_of_its_row(folder):
    page = table("|2031|2030|Change (%)", "Sales|50|40|25.0", "Dividend (cents)|3.3|3.0|10.0")
    found = set(facts(folder(a_md=page)).values())
    assert "3.3 cents" in found
    assert "10.0 cents" not in found


def test_a_change_is_not_asked_under_the_date_of_the_columns_beside_it(folder):
    rows = ("|2031|2030|$|%", "Tents|$50|$40|$17|25%", "Stoves|$30|$20|$13|50%")
    found = set(facts(folder(a_md=table("(In millions)||June 30,||Change", *rows))).values())
    assert "$50 million" in found
    assert "$17 million" not in found


@pytest.mark.parametrize(
    ("rows", "prose"),
    [
        (("|2031|2030", "Sales|$ 17.5|$ 9.0", "Loss|$(17.5)|$(2.0)"), "We sold $17.5 million."),
        (("|2031|2030", "Sales|$17,460|$9,000", "Rent|$900|$800"), "We sold $17.5 million."),
        (("|June 30, 2031|June 30, 2030", "Owed|900|800", "Doubtful|(17)|(12)"), ""),
        (("|2031|2030", "|£m|£m", "Debt|90.0|80.0", "Debt to equity|17.5|2.0"), ""),
    ],
)
def test_a_number_whose_sign_or_scale_is_in_doubt_is_not_asked(folder, rows, prose):
    found = facts(folder(a_md=f"{table(*rows)}\n{prose}\n", b_md=plans("Mail", "$9")))
    assert not [value for value in found.values() if "17" in value]


def statement(folder, *rows, prose="All amounts are in millions."):
    """The keys of a table of figures, by their row and their column."""
    found = facts(folder(a_md=f"{table(*rows)}\n{prose}\n", b_md=plans("Mail", "$9")))
    return {
        (name.strip('"'), id_.replace(" (Report)", "")): value
        for (name, id_), value in found.items()
        if "Report" in id_
    }


def test_a_row_takes_the_scale_by_its_label_or_by_adding_up(folder):
    rows = ("Tents|$70.5", "Stoves|30.5", "Total kit|101.0", "Outlets|12.5", "Income tax|4.5")
    assert statement(folder, "|2031", *rows, "Basket|$45", "Profit per share|$1.25") == {
        ("Tents", "2031"): "$70.5 million",
        ("Stoves", "2031"): "30.5 million",
        ("Total kit", "2031"): "101.0 million",
        ("Income tax", "2031"): "4.5 million",
        ("Profit per share", "2031"): "$1.25",
    }


def test_a_negative_number_and_a_percent_of_something_unsaid_are_no_keys(folder):
    rows = ("Net loss|$(5)|$-4", "Cost of sales|43%|40%", "Tax rate|20%|21%")
    assert set(statement(folder, "|2031|2030", *rows).values()) == {"20%", "21%"}


def test_a_row_is_asked_with_its_section_which_ends_at_its_total(folder):
    rows = ("Rent:|", "Shops|$70", "Vans|31", "Total rent|101", "Tax|9", "Wages:|", "Shops|$50")
    assert {name for name, _ in statement(folder, "|2031", *rows)} == {
        "Rent > Shops",
        "Rent > Vans",
        "Rent > Total rent",
    }


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (("|Home||Abroad|", "|2031|2030|2031|2030"), {"2031 (Report > Abroad)": "$3 million"}),
        (
            ("||Year ended May 31,||", "|2031|2030|2029|Change"),
            {"2029 (Report > Year ended May 31)": "$3 million"},
        ),
        (("||Restated||", "|2031|2030|2029|2028"), {}),
        (("|Home|||Abroad", "|2031|2030|2029|2031"), {}),
        (("|2031|2030|Change|Share",), {}),
        (("|2031|2030|2031 over 2030|2029",), {}),
    ],
)
def test_a_column_is_asked_only_if_the_reach_of_its_headings_is_plain(folder, header, columns):
    found = statement(folder, *header, "Sales|$1|$2|$3|$4")
    assert {id_: value for (_, id_), value in found.items() if "3" in value} == columns


def test_rows_under_a_further_header_are_not_asked_under_the_first(folder):
    found = statement(folder, "|2031|2030", "Sales|$5|$4", "|2029|2028", "Costs|$3|$2")
    assert set(found.values()) == {"$5 million", "$4 million"}


def test_the_label_of_a_link_is_no_value(folder):
    rows = ("Dusk|Open<br>[details](/a)", "Noon|[Learn more](/b)", "Dawn|[Junior](/c)")
    assert set(facts(folder(a_md=table("Race|Class", *rows))).values()) == {"Open", "Junior"}


def test_the_rows_of_a_statement_are_not_compared(folder):
    page = table("(In millions)|May 31, 2031", "Sales|$50", "Costs|$30", "Profit per share|$1.25")
    assert {case.form for case in factmorph.generate(facts=folder(a_md=page)).cases} == {"open"}


@pytest.mark.parametrize("first", ["Dividend|None|None", "Dividend|—|—", "Auditor|Ada|Bo"])
def test_a_first_row_without_numbers_is_no_heading(folder, first):
    found = statement(folder, "|2031|2030", first, "Sales|$5|$4")
    assert set(found) == (set() if "Ada" in first else {("Sales", "2031"), ("Sales", "2030")})


def test_whole_numbers_need_no_unit_unless_they_may_be_money_or_scaled(folder):
    rows = ("|2031|2030", "North|50|40", "South|30|20")
    assert statement(folder, *rows, "Total|80|60", prose="")["North", "2031"] == "50"
    assert not statement(folder, *rows, "Total revenue|80|60", prose="")
    assert not statement(folder, *rows, prose="We sold 2 million in all.")


def test_a_sum_with_no_scale_is_asked_only_as_a_price(folder):
    prices = ("Plan|2031|2030", "Basic|$5|$4", "Pro|$9|$8")
    assert statement(folder, *prices, prose="")["Pro", "2031 (Report > Plan)"] == "$9"
    assert not statement(folder, *prices, prose="All in k$.")
    assert not statement(folder, "|2031|2030", "Europe|$70,774|$61,020", prose="")
    assert not statement(folder, "|2031|2030", "|$|$", "Europe|70,774|61,020", prose="")


def test_talk_of_thousands_leaves_a_comparison_of_plans_alone(folder):
    rows = ("|Basic|Pro", "Price|$4|$9", "Seats|1|5")
    assert statement(folder, *rows, prose="Thousands of teams use it.")["Pro", "price"] == "$9"


@pytest.mark.parametrize(
    ("cell", "key"),
    [
        ("64 MB <sup>2</sup>", "64 MB"),
        ("64 MB<sup>2</sup>", "64 MB"),
        ("9 per day <sup>1</sup>", "9 per day"),
        ("9 <sup>12</sup> per day", "9 per day"),
        ("7 days<sup>1,3</sup>", "7 days"),
        ("7 days <sup>(4)</sup>", "7 days"),
        ("12 m<sup>2</sup>", "12 m²"),
        ("12 m <sup>2</sup>", "12 m ²"),
        ("12 metres<sup>2</sup>", "12 metres²"),
        ("2<sup>32</sup>", "2³²"),
        ("10<sup>6</sup> rows", "10⁶ rows"),
    ],
)
def test_a_footnote_is_no_part_of_a_question_or_a_key_but_a_power_is(folder, cell, key):
    page = f"# Caps\n\n| Feature | Limit |\n|---|---|\n| Upload <sup>3</sup> | {cell} |\n"
    suite = factmorph.generate(facts=folder(caps_md=page + "| Export | 5 files |\n"))
    assert keys(suite)['What is the limit for Upload, according to "Caps"?'] == key


def test_a_thousand_dollars_among_other_sums_is_no_scale(folder):
    rows = "| Pledge | Reward |\n|---|---|\n| $1000 | Mug |\n| $2500 | Print |\n"
    assert set(facts(folder(gifts_md=f"# Gifts\n\n{rows}")).values()) == {"$1000", "$2500"}
