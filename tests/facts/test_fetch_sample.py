"""A category's sample: seeded, even across popularity, and drawn with small queries."""

import re
from collections import Counter

import pytest
from pyoxigraph import Store

from tests.facts.fetching import CONTACT, fetch
from tests.facts.importing import stored
from tests.facts.wikibase import item, time
from tests.facts.wikimedia import serving
from tests.support import factmorph

FILMS, SLICE = 4000, 200


def film(n):
    """Each band of popularity is half as large as the one below. One film in 200 is recent."""
    sitelinks = min(n & -n, 128)
    date = time("+2025-03-04" if n % 200 == 7 else "+1990-03-04")
    entity = item(f"Q{n}", f"Film {n}", sitelinks, P31="Q11424", P577=date)
    if n % 3 == 0:
        entity["sitelinks"]["dewiki"] = entity["sitelinks"].pop("enwiki")
    return entity


@pytest.fixture(scope="module")
def cinema():
    with serving(map(film, range(1, FILMS + 1))) as server:
        yield server


@pytest.fixture
def drawn(cinema, db, monkeypatch):
    """The sitelinks of each film that a fetch starts from, by its number."""
    monkeypatch.setattr("factmorph.facts.fetch.recipes.SLICE", SLICE)
    monkeypatch.setattr("factmorph.facts.fetch.recipes._SLICE_IF_RECENT", SLICE)
    cinema.requests.clear()

    def draw(**options):
        fetched = fetch(cinema, db, category="culture", descriptions=False, **options)
        return {int(id_[1:]): entity.sitelinks for id_, entity in fetched.entities.items()}

    return draw


def slices(server):
    queries = " ".join(asked["query"] for asked in server.asked("sparql"))
    return [tuple(map(int, found)) for found in re.findall(r"OFFSET (\d+) LIMIT (\d+)", queries)]


def test_each_band_of_popularity_gives_as_many(drawn):
    bands = Counter(min(sitelinks, 64) for sitelinks in drawn(limit=35).values())
    assert bands == dict.fromkeys([1, 2, 4, 8, 16, 32, 64], 5)


def test_only_items_with_an_english_article_are_drawn(drawn):
    films = drawn()
    assert len(films) == 200
    assert all(n % 3 for n in films)


def test_a_seed_repeats_its_sample_and_another_gives_other_items(drawn):
    first = drawn(limit=70, seed=1).keys()
    assert drawn(limit=70, seed=1).keys() == first
    assert len(drawn(limit=70, seed=2).keys() & first) < 15


def test_a_sample_of_one_may_come_from_any_band(db):
    with serving(map(film, (1, 8, 64))) as wikimedia:
        options = {"category": "culture", "limit": 1, "descriptions": False}
        found = {id_ for n in range(12) for id_ in fetch(wikimedia, db, seed=n, **options).entities}
    assert found == {"Q1", "Q8", "Q64"}


def test_eight_slices_are_read_from_all_over_a_kind_and_nothing_is_sorted(drawn, cinema):
    drawn()
    read = sorted((start * 8 // FILMS, size) for start, size in slices(cinema))
    assert read == [(eighth, SLICE) for eighth in range(8)]
    assert not any("ORDER" in asked["query"] for asked in cinema.asked("sparql"))


def test_more_slices_are_read_while_too_few_items_are_found(drawn, cinema):
    assert drawn(since="2025").keys() == {n for n in range(7, FILMS, 200) if n % 3}
    assert sorted(slices(cinema)) == [(start, SLICE) for start in range(0, FILMS, SLICE)]


def test_queries_need_no_prefix_or_service_of_wikimedias_own(drawn, cinema):
    drawn(since="2025", limit=1)
    drawn(limit=1)
    for asked in cinema.asked("sparql"):
        assert "SERVICE" not in asked["query"]
        assert len(list(Store().query(asked["query"]))) == ("COUNT" in asked["query"])


def test_the_command_takes_a_seed_and_the_fact_base_records_it(wikimedia, db):
    flags = [f"--{name.replace('_', '-')}={url}" for name, url in wikimedia.urls.items()]
    flags += ["--category=culture", "--limit=9", f"--contact={CONTACT}", "--rpm=1e9"]
    assert factmorph("facts", "fetch", *flags, "--seed=5", "-o", db).returncode == 0
    typed = stored(db)
    assert typed.meta["seed"] == "5"
    assert typed.entities == fetch(wikimedia, db, category="culture", limit=9, seed=5).entities
    assert typed.entities != fetch(wikimedia, db, category="culture", limit=9).entities
