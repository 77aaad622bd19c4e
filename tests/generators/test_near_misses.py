"""False values lie near the true ones, and none is asked where only an absurd one is proved."""

from collections import Counter

import pytest

from factmorph import generate
from factmorph.api.worlds import load_world
from perf.suite_quality import guessable, never_alive_together
from tests.support.worlds import all_cases

LIVES = {"Anna": (1800, 1860), "Carl": (1795, 1870), "Edith": (1900, 1980), "Nils": (1898, 1975)}


@pytest.fixture(scope="module")
def cases():
    return generate(4000, seed=2).cases


def false_claims(cases, relation):
    proofs = (proof for case in cases for proof in (case.proof, *case.refutations))
    return {p.fact[::2] for p in proofs if not p.holds and p.fact[1] == relation}


def test_a_false_year_is_as_near_as_the_margin_allows_and_its_rank_tells_nothing():
    cases = generate(700, reasoning="direct", form="choice").cases
    years = [c for c in cases if len(c.options) == 4 and c.claim.object in c.options]
    years = [c for c in years if c.claim.object.isdecimal() and int(c.claim.object) > 1520]
    ranks = Counter()
    for case in years:
        first, *_ = ordered = sorted(map(int, case.options))
        assert ordered == [first, first + 2, first + 4, first + 6]
        ranks[ordered.index(int(case.claim.object))] += 1
    assert len(ranks) == 4
    assert max(ranks.values()) < 0.4 * len(years)


def test_a_false_country_is_in_the_same_part_of_the_world():
    world = load_world(None, None)
    cases = generate(500, reasoning="direct", category="geography").cases
    wrong = [
        {*world.values(true, "P30")}.isdisjoint(world.values(false, "P30"))
        for town, false in false_claims(cases, "P17") | false_claims(cases, "P131")
        for true in world.values(town, "P17")
        if world.values(true, "P30") and world.values(false, "P30")
    ]
    assert len(wrong) > 5
    assert not any(wrong)


def test_people_in_a_false_tie_were_alive_together(cases):
    apart, ties = never_alive_together(cases, load_world(None, None))
    assert ties > 50
    assert apart < 0.1 * ties


def test_words_do_not_tell_the_answer(cases):
    assert guessable(cases) <= 0.53


@pytest.mark.parametrize("is_general", [True, False])
def test_an_anachronism_is_no_question_of_general_knowledge(tmp_path, monkeypatch, is_general):
    monkeypatch.setattr("factmorph.rules.nearness.is_general", lambda _: is_general)
    lives = (f"{x}|P31|person\n{x}|P569|{a}\n{x}|P570|{b}" for x, (a, b) in LIVES.items())
    cases = all_cases(tmp_path, "\n".join([*lives, "Anna|P26|Carl", "Edith|P26|Nils"]))
    assert bool(false_claims(cases, "P26")) != is_general


def test_a_false_price_is_one_of_the_next_three(tmp_path):
    names = [f"{a}{b}" for a in ("Kes", "Mer", "Os", "Plo", "Her") for b in ("trel", "lin", "prey")]
    prices = {name: f"${100 + 50 * (7 * at % 15)}" for at, name in enumerate(names)}
    rows = [f"{name},{price}" for name, price in prices.items()]
    (tmp_path / "products.csv").write_text("\n".join(["product,price", *rows]))
    (tmp_path / "relations.toml").write_text(
        '[relations.price]\nvalue = "amount"\none_value = true\n'
        'wordings = ["{subject} [costs|does cost] {object}"]\n'
    )
    options = {"facts": tmp_path / "products.csv", "relations": tmp_path / "relations.toml"}
    false = false_claims(generate(300, reasoning="direct", **options).cases, "price")
    assert len(false) > 15
    assert all(abs(int(price[1:]) - int(prices[name][1:])) <= 150 for name, price in false)


def test_another_row_is_no_rival_if_its_text_takes_in_the_true_one(tmp_path):
    colours = ["red", "red", "red", "dark red", "blue", "green"]
    names = ["Kestrel", "Merlin", "Osprey", "Plover", "Heron", "Wren"]
    (tmp_path / "relations.toml").write_text(
        '[relations.colour]\nvalue = "text"\none_value = true\n'
        'wordings = ["{subject} [is] {object}"]\n'
    )
    facts = "\n".join(f"{name}|colour|{x}" for name, x in zip(names, colours, strict=True))
    options = {"relations": tmp_path / "relations.toml", "reasoning": "negation"}
    cases = [case for seed in (1, 2) for case in all_cases(tmp_path, facts, seed=seed, **options)]
    assert any(case.variant == "exclusion" for case in cases)
    assert ("Plover", "red") not in false_claims(cases, "colour")


def test_no_false_place_is_ruled_out_by_the_name_of_its_subject(tmp_path, monkeypatch):
    monkeypatch.setattr("factmorph.generators.drafts.is_general_knowledge", bool)
    facts = """
        Norway|P31|sovereign state
        Sweden|P31|sovereign state
        Bergen|P31|city
        Lund|P31|city
        Bergen|P17|Norway
        Lund|P17|Sweden
        Norway Post|P31|company
        Tetra|P31|company
        Norway Post|P159|Bergen
        Tetra|P159|Lund
    """
    cases = all_cases(tmp_path, facts, reasoning="direct")
    assert false_claims(cases, "P159") == {("Tetra", "Bergen")}
