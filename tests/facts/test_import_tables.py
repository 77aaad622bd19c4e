"""Fact and entity tables, as people save them."""

import gzip
import io
import json
from datetime import date

import pytest
from openpyxl import Workbook

from factmorph.errors import InvalidInput
from factmorph.records.facts import Entity, Fact
from tests.facts.importing import imported

HEADER = ("subject", "relation", "object", "start", "end")
ROWS = [
    ("Zoë Marsh", "date of birth", "1961-09-17", "", ""),
    ("Zoë Marsh", "spouse", "Bo Marsh, Jr.", "1990-05", "2001"),
    ('"Wild" Bo', "place of birth", "Paris; Texas", "", ""),
]
FACTS = {Fact(*row) for row in ROWS}


def table(separator=",", header=HEADER, end="\n"):
    def cell(text):
        return '"{}"'.format(text.replace('"', '""')) if {separator, '"'} & set(text) else text

    return "".join(separator.join(map(cell, row)) + end for row in (header, *ROWS))


def workbook(*sheets, formats=()):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for address, number_format in formats:
        sheet[address].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "commas.csv": table(),
    "semicolons.csv": table(";"),
    "tabs.csv": table("\t"),
    "never-quoted.tsv": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "windows.CSV": "\ufeff" + table(end="\r\n"),
    "old-mac.txt": table(end="\r"),
    "headers.csv": table(header=(" SUBJECT", "Predicate ", "Object", "Start Date", "end_date")),
    "title.csv": "Our facts, as of May\n,,,,\n\n" + table(),
    "sep-line.csv": "sep=;\n" + table(";"),
    "empty-rows.csv": table(end="\n,,,,\n \n"),
    "trailing-separator.csv": table(end=",\n"),
    "joined.csv": table() + table(),
    "spaces.tsv": table("\t").replace("\tspouse\t", "\t spouse\xa0\t").replace("ë ", "e\u0308  "),
    "dates.tsv": table("\t").replace("1961-09-17", "17 Sept 1961").replace("1990-05", "May 1990"),
    "packed.tsv.gz": gzip.compress(table("\t").encode()),
    "lines.jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "pandas.json": json.dumps(OBJECTS).replace('""}', "NaN}").replace('"2001"', "2001.0"),
    "book.xlsx": workbook([["Notes"]], [["Our facts"], [], HEADER, ROWS[0], [], *ROWS[1:]]),
    "typed-cells.xlsx": workbook(
        [
            HEADER,
            (*ROWS[0][:2], date(1961, 9, 17)),
            (*ROWS[1][:3], date(1990, 5, 1), 2001),
            ROWS[2],
        ],
        formats=[("D3", "mmm-yy")],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_facts(db, name):
    assert imported(db, name, SAVED[name]).facts == FACTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(db, encoding):
    content = table().encode(encoding)
    with pytest.raises(InvalidInput, match="--encoding"):
        imported(db, "facts.csv", content)
    assert imported(db, "facts.csv", content, encoding=encoding).facts == FACTS


def test_an_ambiguous_date_is_refused_until_the_order_is_named(db):
    text = table().replace("1961-09-17", "03/04/2020")
    with pytest.raises(InvalidInput, match=r"facts\.csv, row 2: .*'03/04/2020'.*--date-order"):
        imported(db, "facts.csv", text)
    for order, day in (("dmy", "2020-04-03"), ("mdy", "2020-03-04")):
        stored = imported(db, "facts.csv", text, date_order=order)
        assert stored.values("Zoë Marsh", "date of birth") == {day}


def test_vague_and_open_dates(db):
    text = "subject,relation,object,start,end\nA,P569,c. 1630,n/a,\nA,P26,B,1650s,present"
    assert imported(db, "f.csv", text).facts == {Fact("A", "P569", "?"), Fact("A", "P26", "B", "?")}


def test_a_column_that_is_not_read_is_named(db, caplog):
    imported(db, "facts.csv", table(header=(*HEADER[:4], "ended on")))
    assert "not read: 'ended on'" in caplog.text


def test_a_workbook_holds_facts_and_entities(db):
    entities = [("ID", "Name", "Aliases", "Sitelinks"), ("z", "Zoë", "Zo | Z. Marsh", 12)]
    stored = imported(db, "both.xlsx", workbook([HEADER, *ROWS], entities))
    assert stored.facts == FACTS
    assert stored.entities == {"z": Entity("z", "Zoë", "", ("Zo", "Z. Marsh"), sitelinks=12)}


def test_a_download_from_the_query_service(db):
    entity = "http://www.wikidata.org/entity/"
    text = f"item,itemLabel,property,value,valueLabel\n{entity}Q1,Ada,{entity}P19,{entity}Q2,Q2"
    stored = imported(db, "query.csv", text)
    assert stored.facts == {Fact("Q1", "P19", "Q2")}
    assert stored.entities == {"Q1": Entity("Q1", "Ada")}


def test_only_catalogue_relations_if_asked(db):
    text = table() + "Zoë Marsh,shoe size,39,,\n"
    assert len(imported(db, "facts.csv", text).facts) == 4
    assert imported(db, "facts.csv", text, catalogue_only=True).facts == FACTS


def test_text_stays_text(db):
    name = "x'); DROP TABLE facts; --"
    assert imported(db, "f.tsv", f"subject\trelation\tobject\n{name}\t{name}\t=1+1").facts == {
        Fact(name, name, "=1+1")
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "", "holds no facts"),
        ("f.csv", "subject,relation,object\n", "holds no facts"),
        ("f.csv", "Ada,spouse,Bo\n", "no header was found.*subject, relation and object"),
        ("f.csv", "subject,object\nAda,Bo", "no relation column"),
        ("f.csv", "subject,relation,object,Object\nA,b,C,D", "both 'object' and 'Object'"),
        ("f.csv", "subject,relation,object\nA,b,C\nA,b\n", "row 3: object is empty"),
        ("f.csv", "subject,relation,object\n\u200b,b,C", "row 2: subject is empty"),
        ("f.csv", "subject,relation,object\nA,b,Paris, Texas", "row 2: .*double quotes"),
        ("f.csv", 'subject,relation,object\nA,b,"C\nD,e,F\n', "row 2: a quote is not closed"),
        ("f.csv", "id,label\n1,Ada\n1,Bo", "row 3: the id '1' has the label 'Ada'"),
        ("f.jsonl", '{"subject": "A", "relation": "b", "object": ["C"]}', "line 1: .*one value"),
        ("f.jsonl", "subject,relation,object\n", "line 1: this is not valid JSON"),
        ("f.xls", "", r"Save it as \.csv"),
        ("f.xlsx", table(), "no workbook"),
        ("f.xlsx", workbook([HEADER, ("A", "b", "#REF!")]), "sheet 'Sheet1', row 2: .*#REF!"),
        ("f.csv.gz", gzip.compress(table().encode())[:-9], "cut off"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_file_the_row_and_the_cause(db, name, content, message):
    with pytest.raises(InvalidInput, match=f"{name}.*{message}"):
        imported(db, name, content)
    assert not db.exists()


def hiding_the_second_fact(*rows):
    book, saved = Workbook(), io.BytesIO()
    for row in (HEADER, *rows):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(saved)
    return saved.getvalue()


def test_a_hidden_fact_is_left_out_with_a_warning(db, caplog):
    stored = imported(db, "facts.xlsx", hiding_the_second_fact(*ROWS))
    assert stored.facts == FACTS - {Fact(*ROWS[1])}
    assert caplog.text.count("hidden or filtered away (row 3)") == 1


def test_a_hidden_member_of_a_complete_set_is_refused(db):
    saved = hiding_the_second_fact(*ROWS, ("Zoë Marsh", "complete", "spouse"))
    with pytest.raises(InvalidInput, match=r"row 3: it is hidden.*'spouse' is declared complete"):
        imported(db, "facts.xlsx", saved)
