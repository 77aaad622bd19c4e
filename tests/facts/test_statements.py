"""One reading of a statement, whether it comes as JSON, RDF or SPARQL results."""

import gzip
import json
from collections import defaultdict

import pytest

from factmorph.errors import InvalidInput
from factmorph.facts.sources.statements import bare_date, json_date, rdf_date
from factmorph.records.facts import Fact
from tests.facts.importing import imported
from tests.facts.wikibase import GREGORIAN, JULIAN, claim, item, time
from tests.support import shared_data

WD = "http://www.wikidata.org/"
DATE_TIME = "http://www.w3.org/2001/XMLSchema#dateTime"
MAY, JUNE = time("+1990-05-06"), time("+2001-06-07")


def as_json(claims, relation="P26"):
    return "entity.json", json.dumps(item("Q1", "Ada", **{relation: claims}))


def as_turtle(claims, relation="P26"):
    def term(snak):
        if snak["snaktype"] == "somevalue":
            return f"<{WD}.well-known/genid/abc>"
        value = snak["datavalue"]["value"]
        if "id" in value:
            return f"<{WD}entity/{value['id']}>"
        return f'"{value["time"][1:]}"^^<{DATE_TIME}>'

    lines = []
    for number, given in enumerate(claims):
        node, snak = f"<{WD}entity/statement/Q1-{number}>", given["mainsnak"]
        rank = f"<http://wikiba.se/ontology#{given['rank'].title()}Rank>"
        lines += [
            f"<{WD}entity/Q1> <{WD}prop/{relation}> {node} .",
            f"{node} <http://wikiba.se/ontology#rank> {rank} .",
            f"{node} a <{WD}prop/novalue/{relation}> ."
            if snak["snaktype"] == "novalue"
            else f"{node} <{WD}prop/statement/{relation}> {term(snak)} .",
        ]
        for key, (snak,) in given["qualifiers"].items():
            lines.append(f"{node} <{WD}prop/qualifier/{key}> {term(snak)} .")
    return "entity.ttl", "\n".join(sorted(lines))


def results(rows):
    return json.dumps({"head": {"vars": []}, "results": {"bindings": rows}})


def as_sparql(claims):
    def term(snak):
        if snak["snaktype"] == "somevalue":
            return {"type": "bnode", "value": "t1"}
        value = snak["datavalue"]["value"]
        if "id" in value:
            return {"type": "uri", "value": f"{WD}entity/{value['id']}"}
        return {"type": "literal", "datatype": DATE_TIME, "value": value["time"][1:]}

    columns = {"P580": "start", "P582": "end"}
    rows = [
        {
            "item": {"type": "uri", "value": f"{WD}entity/Q1"},
            "property": {"type": "uri", "value": f"{WD}prop/statement/P26"},
            "value": term(given["mainsnak"]),
            "rank": {"type": "uri", "value": f"wikibase#{given['rank'].title()}Rank"},
            **{columns[key]: term(snak) for key, (snak,) in given["qualifiers"].items()},
        }
        for given in claims
    ]
    return "results.json", results(rows)


def values(db, write, claims):
    return {fact[2:] for fact in imported(db, *write(claims)).facts}


@pytest.mark.parametrize("write", [as_json, as_turtle, as_sparql])
@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([claim("Q2"), claim("Q3")], {("Q2", "", ""), ("Q3", "", "")}),
        ([claim("Q2", "deprecated"), claim("Q3")], {("Q3", "", "")}),
        ([claim("Q2", "deprecated")], set()),
        ([claim("Q2", P582=MAY), claim("Q3", "preferred")], {("Q3", "", "")}),
        # The hidden value has not ended, so the preferred one is not known to be the only one.
        ([claim("Q2"), claim("Q3", "preferred")], {("Q3", "", ""), ("?", "", "")}),
        ([claim("Q2", P580=MAY, P582=JUNE)], {("Q2", "1990-05-06", "2001-06-07")}),
        ([claim("Q2", P582="somevalue")], {("Q2", "", "?")}),
        ([claim("somevalue")], {("?", "", "")}),
    ],
)
def test_rank_span_and_unknown_value(db, write, claims, expected):
    assert values(db, write, claims) == expected


@pytest.mark.parametrize("write", [as_json, as_turtle])
@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([claim("novalue")], set()),
        ([claim("novalue", "preferred"), claim("Q2", P582=MAY)], set()),
        ([claim("Q2", P1480="Q18122778")], {("?", "", "")}),
        ([claim("Q2", P1534="Q93190")], {("Q2", "", "?")}),
        ([claim("Q2", P585=MAY)], {("Q2", "1990-05-06", "1990-05-06")}),
        ([claim("Q2", P518="Q9")], {("Q2", "", ""), ("?", "", "")}),
    ],
)
def test_no_value_and_qualifiers_that_change_the_meaning(db, write, claims, expected):
    assert values(db, write, claims) == expected


@pytest.mark.parametrize("write", [as_json, as_turtle])
@pytest.mark.parametrize(
    ("relation", "qualifiers", "expected"),
    [
        ("P40", {"P1039": "Q177232"}, {"Q2"}),  # a son
        ("P40", {"P1039": "Q20746725"}, {"?"}),  # an adopted son
        ("P22", {"P1039": "Q1282201"}, {"?"}),  # a stepfather
        ("P3373", {"P1039": "somevalue"}, {"?"}),
        ("P36", {"P3831": "Q9"}, {"Q2", "?"}),  # a capital in some role
        ("P161", {"P3831": "Q9"}, {"Q2"}),
        ("P580", {"P1013": "Q9"}, {"Q2", "?"}),  # by one criterion
    ],
)
def test_a_kinship_or_a_role_narrows_a_statement(db, write, relation, qualifiers, expected):
    stored = imported(db, *write([claim("Q2", **qualifiers)], relation))
    assert stored.values("Q1", relation) == expected


def test_real_qualifiers_keep_half_siblings_and_drop_an_adopted_son(db):
    def value(text):
        stamp, *parts = text.split("#", 5)
        return time(stamp.partition("T")[0], int(parts[3]), parts[4]) if parts else text

    with gzip.open(shared_data("wikidata/wikipeople_qualified.jsonl.gz"), "rt") as lines:
        rows = list(map(json.loads, lines))
    claims = defaultdict(lambda: defaultdict(list))
    for row in rows:
        qualifiers = {key: value(given[0]) for key, given in row["qualifiers"].items()}
        claims[row["subject"]][row["property"]].append(claim(value(row["value"]), **qualifiers))
    dump = json.dumps([item(id_, id_, **stated) for id_, stated in claims.items()])
    facts = {fact[:3]: fact for fact in imported(db, "dump.json", dump).facts}

    def stated(relation, qualifier):
        found = (r for r in rows if r["property"] == relation and qualifier in r["qualifiers"])
        return [(row["subject"], relation, row["value"]) for row in found]

    assert len(stated("P3373", "P1039")) == 104
    assert facts.keys() >= {*stated("P3373", "P1039")}
    ((parent, _, adopted),) = stated("P40", "P1039")
    assert (parent, "P40", adopted) not in facts
    assert (parent, "P40", "?") in facts
    assert [bool(facts[grave].end) for grave in stated("P119", "P582")] == [True, True]


@pytest.mark.parametrize(
    ("in_json", "in_rdf", "precision", "calendar", "stored"),
    [
        ("+1952-03-11", "1952-03-11", 11, GREGORIAN, "1952-03-11"),
        ("+1952-03-00", "1952-03-01", 10, GREGORIAN, "1952-03"),
        ("+1952-01-01", "1952-01-01", 9, GREGORIAN, "1952"),
        ("+1950-00-00", "1950-01-01", 8, GREGORIAN, "?"),
        ("+1642-12-25", "1643-01-04", 11, JULIAN, "1642-12-25"),
        ("+1500-02-29", "1500-03-10", 11, JULIAN, "1500-02-29"),
        ("-0044-03-15", "-0043-03-13", 11, JULIAN, "-0044-03-15"),
        ("-0001-00-00", "0000-01-01", 9, JULIAN, "-0001"),
        ("-13798000000-00-00", "-13798000000-01-01", 3, JULIAN, "?"),
    ],
)
def test_json_and_rdf_agree_on_a_date(in_json, in_rdf, precision, calendar, stored):
    assert json_date(f"{in_json}T00:00:00Z", precision) == stored
    assert rdf_date(f"{in_rdf}T00:00:00Z", precision, calendar) == stored


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("1952-03-11", "1952-03-11"),
        ("1952-03-01", "1952-03"),
        ("1952-01-01", "1952"),
        ("1900-01-01", "?"),
        ("1452-04-24", "1452-04"),
        ("1501-01-04", "?"),
    ],
)
def test_a_date_without_its_precision_keeps_only_what_is_sure(given, stored):
    assert bare_date(f"{given}T00:00:00Z") == stored


def test_sparql_results_may_give_precision_and_calendar(db):
    row = {
        "item": {"type": "uri", "value": f"{WD}entity/Q1"},
        "P569": {"type": "literal", "datatype": DATE_TIME, "value": "1643-01-04T00:00:00Z"},
        "precision": {"type": "literal", "value": "11"},
        "calendar": {"type": "uri", "value": JULIAN},
    }
    assert imported(db, "r.json", results([row])).facts == {Fact("Q1", "P569", "1642-12-25")}


def test_mul_stands_in_for_english(db):
    entity = item("Q1", "")
    entity["labels"] = {code: {"value": f"in {code}"} for code in ("de", "mul")}
    entity["aliases"] = {code: [{"value": f"{code} alias"}] for code in ("de", "mul", "en")}
    stored = imported(db, "entity.json", json.dumps(entity)).entities["Q1"]
    assert (stored.label, stored.aliases) == ("in mul", ("en alias", "mul alias"))


def test_redirects_apply_to_facts_that_came_earlier(db):
    merged = {**item("Q3", "Bo"), "redirects": {"from": "Q2", "to": "Q3"}}
    reply = {"entities": {"Q1": item("Q1", "Ada", P26="Q2"), "Q2": merged, "Q9": {"missing": ""}}}
    stored = imported(db, "reply.json", json.dumps(reply))
    assert stored.facts == {Fact("Q1", "P26", "Q3")}
    assert set(stored.entities) == {"Q1", "Q3"}


WHOLE_RESULTS = as_sparql([claim("Q2"), claim("Q3")])[1]
TRUNCATED = {"warnings": {"result": {"*": "This result was truncated"}}, "entities": {}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.json", WHOLE_RESULTS[:-3]),
        ("r.json", WHOLE_RESULTS[:-2]),
        ("r.json", WHOLE_RESULTS[:-3] + "\nSPARQL-QUERY: queryStr=\njava.util.TimeoutException"),
        ("reply.json", json.dumps(TRUNCATED)),
        ("dump.json", f"[\n{as_json([])[1]},\n{as_json([])[1][:-9]}"),
        ("entity.ttl", as_turtle([claim("Q2")])[1][:-9]),
        ("entity.json", json.dumps({"id": "Q1", "claims": {"P26": [1]}})),
    ],
    ids=lambda value: value[-12:],
)
def test_a_cut_off_or_misshapen_file_is_refused(db, name, text):
    with pytest.raises(InvalidInput, match=name):
        imported(db, name, text)
