"""Where a fetch starts, and what it follows."""

import json

import pytest

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.fetch.recipes import recipes
from factmorph.records.facts import Fact
from tests.facts.fetching import CONTACT, fetch
from tests.facts.wikibase import item
from tests.facts.wikimedia import serving
from tests.support import factmorph


def films(fetched):
    return {fact.subject for fact in fetched.facts if fact[1:3] == ("P31", "Q11424")}


def test_a_book_brings_the_chain_from_its_author_to_her_country(wikimedia, db):
    facts = fetch(wikimedia, db, entity="Q100").facts
    assert facts >= {
        Fact("Q100", "P577", "1950-03-04"),
        Fact("Q100", "P50", "Q101"),
        Fact("Q101", "P569", "1901-02-03"),
        Fact("Q101", "P19", "Q110"),
        Fact("Q110", "P131", "Q111"),
        Fact("Q111", "P17", "Q112"),
    }


def test_what_shows_that_a_state_is_gone_is_fetched(wikimedia, db):
    facts = fetch(wikimedia, db, entity="Q110", depth=0).facts
    assert Fact("Q111", "P17", "Q113", "", "1918-11-11") in facts
    assert Fact("Q113", "P576", "1918-11-11") in facts


def test_classes_are_followed_to_the_top_but_not_their_own_classes(wikimedia, db):
    fetched = fetch(wikimedia, db, entity="Q101", depth=0)
    assert {Fact("Q5", "P279", "Q900"), Fact("Q101", "P21", "Q6581072")} <= fetched.facts
    assert set(fetched.entities) == {"Q101", "Q5", "Q900", "Q6581072"}


def test_taxa_are_followed_to_the_root_with_their_rank(wikimedia, db):
    facts = fetch(wikimedia, db, entity="Q120", depth=0).facts
    assert {Fact("Q120", "P105", "Q7432"), Fact("Q129", "P171", "Q130")} <= facts


def test_ancestors_are_followed_for_four_steps(wikimedia, db):
    entities = fetch(wikimedia, db, entity="Q101").entities
    assert "Q106" in entities
    assert "Q107" not in entities


def test_a_value_beyond_the_depth_is_unknown_rather_than_absent(wikimedia, db):
    assert Fact("Q101", "P26", "?") in fetch(wikimedia, db, entity="Q100", depth=1).facts
    assert Fact("Q101", "P26", "Q102") in fetch(wikimedia, db, entity="Q100", depth=2).facts


def test_deprecated_and_uncatalogued_statements_are_neither_kept_nor_followed(wikimedia, db):
    facts = fetch(wikimedia, db, entity="Q101").facts
    assert {"Q114", "Q36180"}.isdisjoint(wikimedia.ids_asked())
    assert [fact.object for fact in facts if fact[:2] == ("Q101", "P19")] == ["Q110"]


def test_a_users_relation_is_fetched_too(wikimedia, db, tmp_path):
    own = tmp_path / "own.toml"
    wordings = json.dumps([wording.text for wording in load_catalogue().relations["P26"].wordings])
    own.write_text(f"[relations.P106]\nwordings = {wordings}\n")
    fetch(wikimedia, db, entity="Q101", relations=own)
    assert "Q36180" in wikimedia.ids_asked()


def test_revision_sitelinks_and_origin_are_stored(wikimedia, db):
    fetched = fetch(wikimedia, db, entity="q100", depth=0)
    assert (fetched.entities["Q100"].sitelinks, fetched.entities["Q100"].revision) == (40, 1100)
    assert fetched.meta.items() >= wikimedia.urls.items()
    assert CONTACT.encode() not in db.read_bytes()


def test_a_merged_item_gets_its_new_id(wikimedia, db):
    wikimedia.redirects["Q101"] = "Q102"
    fetched = fetch(wikimedia, db, entity="Q100")
    assert Fact("Q100", "P50", "Q102") in fetched.facts
    assert "Q101" not in fetched.entities


def test_a_deleted_value_is_unknown(wikimedia, db):
    del wikimedia.entities["Q101"]
    assert Fact("Q100", "P50", "?") in fetch(wikimedia, db, entity="Q100").facts


def test_the_most_entities_still_come_with_their_classes(wikimedia, db, caplog):
    fetched = fetch(wikimedia, db, entity="Q100", max_entities=2)
    assert set(fetched.entities) == {"Q100", "Q101", "Q7725634", "Q5", "Q900", "Q6581072"}
    assert Fact("Q101", "P19", "?") in fetched.facts
    assert "--max-entities 2" in caplog.text


@pytest.mark.parametrize("category", recipes())
def test_each_recipe_finds_each_of_its_kinds(category, db):
    kinds = [having.replace("?", "Q1").split() for having in recipes()[category].values()]
    items = [item(f"Q{50 + n}", f"Item {n}", **{p: value}) for n, (p, value) in enumerate(kinds)]
    with serving([*items, item("Q49", "Bystander")]) as wikimedia:
        fetched = fetch(wikimedia, db, category=category)
    assert set(fetched.entities) == {entity["id"] for entity in items}


def test_there_is_a_recipe_for_each_category_of_the_catalogue():
    assert set(recipes()) == {entry.category for entry in load_catalogue().relations.values()}


def test_a_category_takes_from_each_kind_and_fills_its_limit(wikimedia, db):
    fetched = fetch(wikimedia, db, category="culture", limit=15)
    assert len(films(fetched)) == 14
    assert "Q100" in fetched.entities


def test_since_narrows_a_recipe_to_recent_items(wikimedia, db):
    assert films(fetch(wikimedia, db, category="culture", since="2024-06")) == {"Q200", "Q201"}


def test_a_users_query_starts_from_its_item_column(wikimedia, db, tmp_path):
    query = tmp_path / "query.rq"
    query.write_text("SELECT ?item ?by WHERE { ?item wdt:P50 ?by }")
    assert "Q101" not in fetch(wikimedia, db, sparql=query, depth=0).entities
    query.write_text("SELECT ?book ?by WHERE { ?book wdt:P50 ?by }")
    assert {"Q100", "Q101"} <= set(fetch(wikimedia, db, sparql=query, depth=0).entities)


def test_a_long_query_is_posted(wikimedia, db, tmp_path):
    query = tmp_path / "query.rq"
    query.write_text(f"SELECT ?item {{ VALUES ?item {{ {'wd:Q130 ' * 2000} }} }}")
    assert set(fetch(wikimedia, db, sparql=query).entities) == {"Q130"}
    assert [request.method for request in wikimedia.requests] == ["POST", "GET", "GET"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT ?item { ?item wdt:P50 wd:Q1 }", "No Wikidata item was found for the query"),
        ("SELECT ?item { ?item wdt:P50", "HTTP 400.*Check the query"),
        ("ASK { ?item wdt:P50 ?by }", "Write a SELECT"),
    ],
)
def test_a_useless_query_is_an_error(wikimedia, db, tmp_path, text, message):
    query = tmp_path / "query.rq"
    query.write_text(text)
    with pytest.raises(InvalidInput, match=message):
        fetch(wikimedia, db, sparql=query)
    assert list(tmp_path.iterdir()) == [query]


def test_a_list_of_articles_as_people_paste_it(wikimedia, db, tmp_path, caplog):
    wikimedia.page_redirects["Long Field"] = "The Long Field"
    wikimedia.pages["Marsh"] = {"pageprops": {"wikibase_item": "Q102", "disambiguation": ""}}
    listed = tmp_path / "articles.txt"
    listed.write_bytes(
        b"\xef\xbb\xbf# mine\r\nLong Field\r\n\r\n Film_3 \r\nMarsh\r\nNo such page\r\n"
        b"https://en.wikipedia.org/wiki/Film%204#Plot\r\n"
    )
    entities = fetch(wikimedia, db, articles=listed, depth=0).entities
    assert set(entities) == {"Q100", "Q203", "Q204", "Q7725634", "Q11424"}
    assert "'Marsh' is not about one Wikidata item" in caplog.text
    assert "'No such page' does not exist" in caplog.text


def test_a_wikipedia_category_is_paged_and_entered_as_deep_as_asked(wikimedia, db):
    wikimedia.pages_a_reply = 4
    wikimedia.categories = {
        "Category:Films": [*(f"Film {n}" for n in range(10)), "Category:Short films"],
        "Category:Short films": ["Film 20", "Category:Films"],
    }
    assert len(films(fetch(wikimedia, db, wikipedia_category="Films"))) == 10
    assert len(films(fetch(wikimedia, db, wikipedia_category="category:Films", limit=5))) == 5
    assert len(films(fetch(wikimedia, db, wikipedia_category="Films", subcategories=9))) == 11


def test_descriptions_are_first_sentences_across_continuations(wikimedia, db):
    wikimedia.pages_a_reply = 7
    entities = fetch(wikimedia, db, category="culture").entities
    for n in range(30):
        assert entities[f"Q{200 + n}"].description == f"Film {n} is a subject of Wikipedia."


def test_an_article_about_something_else_is_no_description(wikimedia, db):
    wikimedia.page_redirects["Ada Marsh"] = "The Long Field"
    wikimedia.pages["Eastwick"]["pageprops"] = {"wikibase_item": "Q114"}
    entities = fetch(wikimedia, db, entity="Q100").entities
    assert entities["Q101"].description == "Wikidata on Ada Marsh"
    assert entities["Q110"].description == "Wikidata on Eastwick"


def test_wikipedia_can_be_left_alone(wikimedia, db):
    fetched = fetch(wikimedia, db, entity="Q130", descriptions=False)
    assert fetched.entities["Q130"].description == "Wikidata on life"
    assert not wikimedia.asked("wikipedia")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to start from"),
        ({"entity": "Q100", "contact": ""}, "--contact"),
        ({"entity": "Q100", "contact": "a@b.org\r\nX-More: 1"}, "--contact"),
        ({"entity": "Douglas Adams"}, "ids such as Q42"),
        ({"category": ["culture", "sport"]}, "no category 'sport'. Use culture"),
        ({"category": "culture", "since": "last year"}, "--since takes a date"),
        ({"entity": "Q100", "since": "2024"}, "--since narrows"),
        ({"entity": "Q100", "depth": -1}, "--depth must be 0 or more"),
        ({"entity": "Q100", "rpm": 0}, "--rpm"),
        ({"article": "A|B"}, "not the title"),
        ({"entity": "Q100", "wikidata_url": "api.php"}, "--wikidata-url needs an address"),
    ],
)
def test_bad_options_are_refused_before_any_request(wikimedia, db, options, message):
    with pytest.raises(InvalidInput, match=message):
        fetch(wikimedia, db, **options)
    assert not wikimedia.requests
    assert not list(db.parent.iterdir())


@pytest.mark.parametrize("id_", ["Q999", "Q99999999999"])
def test_a_named_entity_that_does_not_exist_is_an_error(wikimedia, db, id_):
    with pytest.raises(InvalidInput, match=f"has no entity {id_}"):
        fetch(wikimedia, db, entity=["Q100", id_])
    assert not db.exists()


def test_the_command_takes_its_settings_from_the_environment(wikimedia, db):
    settings = {"contact": CONTACT, **wikimedia.urls}
    done = factmorph(
        *("facts", "fetch", "--entity", "Q100,Q120", "--rpm", "1e6", "--json", "-o", db),
        env={f"FACTMORPH_{name.upper()}": value for name, value in settings.items()},
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["entities"] == 25
    assert "Requests for entities" in done.stderr
