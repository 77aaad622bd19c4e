"""Fetching from a loopback server that holds real entities, real RDF and real error replies."""

import bz2
import gzip
import json

import pytest
from pyoxigraph import RdfFormat

from factmorph.errors import InvalidInput
from factmorph.facts.sources.files import read_files
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import Fact
from tests.facts import wikimedia as faults
from tests.facts.fetching import fetch
from tests.facts.wikimedia import Response, serving
from tests.support import shared_data

pytestmark = pytest.mark.slow


def wire(name):
    return shared_data(f"wikidata-wire/{name}")


def replay(name):
    return lambda _: Response(wire(name).read_bytes())


@pytest.fixture(scope="module")
def real_server():
    with bz2.open(wire("dump/20151109-1000-entities.json.bz2"), "rt", encoding="utf-8") as dump:
        entities = json.load(dump)
    for id_ in ("Q1", "Q42", "Q8413"):
        reply = json.loads(gzip.decompress(wire(f"entitydata/{id_}.json.gz").read_bytes()))
        entities.append(reply["entities"][id_])
    with serving(entities) as server, gzip.open(wire("rdf/Q8413.ttl.gz")) as turtle:
        server.graph.load(turtle, RdfFormat.TURTLE, lenient=True)
        yield server


@pytest.fixture
def wikimedia(real_server):
    real_server.requests.clear()
    real_server.faults.clear()
    return real_server


def test_real_values_arrive(wikimedia, db):
    fetched = fetch(wikimedia, db, article=["Douglas Adams", "Constantine the Great"])
    adams = fetched.entities["Q42"]
    assert (adams.label, adams.sitelinks, adams.revision) == ("Douglas Adams", 129, 2441354823)
    assert Fact("Q8413", "P570", "0337-05-22") in fetched.facts


def test_fetch_and_import_read_a_statement_alike(wikimedia, db):
    fetched = fetch(wikimedia, db, entity="Q42")
    imported = read_files([wire("entitydata/Q42.json.gz")], ReadOptions(catalogue_only=True))
    assert {fact for fact in fetched.facts if fact.subject == "Q42"} == {
        fact._replace(object="?")
        if fact.object.startswith("Q") and fact.object not in fetched.entities
        else fact
        for fact in imported
        if isinstance(fact, Fact)
    }


def test_a_query_runs_on_wikidatas_own_rdf(wikimedia, db, tmp_path):
    query = tmp_path / "emperors.rq"
    query.write_text("SELECT ?item { ?item p:P39 [ ps:P39 wd:Q842606 ] }")
    assert "Q8413" in fetch(wikimedia, db, sparql=query).entities


def test_throttling_and_cut_off_replies_change_nothing(wikimedia, db, waits):
    options = {"category": ["geography", "people", "nature"]}
    clean = fetch(wikimedia, db, **options)
    assert len(clean.entities) > 100
    assert len({fact.subject for fact in clean.facts if fact.relation == "P36"}) > 50

    query_service_lags = replay("api/error-maxlag-full.json")
    cut = [faults.connection_broken, faults.ends_early, faults.throttled(30)]
    wikimedia.faults["sparql"].extend([*cut, faults.ends_in_a_trace])
    wikimedia.faults["wikidata"].extend([*cut, query_service_lags, *[faults.truncated] * 2])
    wikimedia.faults["wikipedia"].extend(cut)
    assert fetch(wikimedia, db, **options).meta["digest"] == clean.meta["digest"]
    backed_off = [wait for wait in waits if wait < 5]
    assert len(backed_off) == 6
    assert [wait for wait in waits if wait >= 5] == [30, 30, 30]


def test_real_replies_are_read_byte_for_byte(wikimedia, db, tmp_path):
    query = tmp_path / "query.rq"
    query.write_text("SELECT * {}")
    wikimedia.faults["sparql"].append(replay("sparql/multi_vars.json"))
    wikimedia.faults["wikidata"].extend(
        [replay("api/wbgetentities-bogus.json"), replay("api/wbgetentities-Q6-Q42-P31.json")]
    )
    wikimedia.faults["wikidata"].append(replay("api/wbgetentities-bogus.json"))
    fetched = fetch(wikimedia, db, entity="Q42", sparql=query, depth=0)
    assert wikimedia.asked("wikidata")[0]["ids"] == "Q42|Q3731207|Q505932"
    assert fetched.entities["Q42"].revision == 196015688


def test_a_real_reply_of_warnings_alone_is_no_entity(wikimedia, db):
    wikimedia.faults["wikidata"].append(replay("api/warnings.json"))
    with pytest.raises(InvalidInput, match="does not answer as Wikimedia's"):
        fetch(wikimedia, db, entity="Q42")
