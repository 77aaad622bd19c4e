"""Items that a recipe finds, classed as Wikidata classes them, give cases of that category."""

import pytest

from factmorph.api.generating import generate
from factmorph.facts.fetch.recipes import recipes
from factmorph.records.facts import Entity
from tests.facts.fetching import fetch
from tests.facts.wikibase import item, time
from tests.facts.wikimedia import serving

NAMES = ("Ann Alder", "Bo Birch", "Cy Cedar", "Di Dogwood", "Ed Elm", "Flo Fir")
OTHER_NAMES = ("Ames", "Boyd", "Cole", "Dunn", "Eyre", "Finch")
CALLINGS = {"people": "writer", "health": "physician", "math": "mathematician"}
CLASSES = (
    *("Q5", "Q11424", "Q3624078", "Q515", "Q178561", "Q198", "Q16521", "Q7432"),
    *("Q34740", "Q891723", "Q9143"),
)


def typical(category, n, other):
    """The statements of a starting item, and of the other one that it may link to."""
    born, died = (time(f"+{1400 + 100 * n + age}-02-03") for age in (1, 60))
    person = {"P31": "Q5", "P569": born, "P570": died}
    taxon = {"P31": "Q16521"}
    return {
        "culture": ({"P31": "Q11424", "P577": died, "P57": other}, person),
        "geography": ({"P31": "Q3624078", "P36": other}, {"P31": "Q515"}),
        "history": ({"P31": "Q178561", "P361": other}, {"P31": "Q198", "P580": born}),
        "people": ({**person, "P106": "Q36180", "P26": other}, person),
        "health": ({**person, "P106": "Q39631", "P26": other}, person),
        "math": ({**person, "P106": "Q170790", "P184": other}, person),
        "nature": (
            {**taxon, "P105": "Q7432", "P141": "Q1", "P171": other},
            taxon | {"P105": "Q34740"},
        ),
        "society": ({"P31": "Q891723", "P159": f"Q{9300 + n}"}, {}),
        "technology": ({"P31": "Q9143", "P571": died, "P287": other}, person),
    }[category]


def definitions(category, name, other_name):
    """What the first sentences of Wikipedia's articles say."""
    if category in CALLINGS:
        return {name: f"Welsh {CALLINGS[category]}"}
    return {
        "geography": {other_name: f"city in {name}"},
        "society": {name: f"company based in Port {other_name[::-1].title()}"},
    }.get(category, {})


@pytest.mark.parametrize("category", recipes())
def test_a_fetched_category_gives_cases(category, db):
    items = [item(id_, f"class {id_}") for id_ in CLASSES]
    for n, (name, other_name) in enumerate(zip(NAMES, OTHER_NAMES, strict=True)):
        start, other = typical(category, n, f"Q{9100 + n}")
        items += [
            item(f"Q{9000 + n}", name, **start),
            item(f"Q{9100 + n}", other_name, **other),
            item(f"Q{9200 + n}", f"North {name[::-1].title()}", P31="Q3624078"),
            item(
                f"Q{9300 + n}", f"Port {other_name[::-1].title()}", P31="Q515", P17=f"Q{9200 + n}"
            ),
        ]
    with serving(items) as wikimedia:
        for name, other_name in zip(NAMES, OTHER_NAMES, strict=True):
            for title, kind in definitions(category, name, other_name).items():
                wikimedia.pages[title]["extract"] = f"{title} (see also) is a {kind}. And so on."
        fetch(wikimedia, db, category=category)
    cases = generate(10, facts=db, category=[category]).cases
    assert {case.category for case in cases} == {category}


@pytest.mark.parametrize(
    ("description", "gist"),
    [
        ("Welsh poet", "Welsh poet"),
        ("Ann Lee is a Welsh poet and critic.", "Welsh poet and critic"),
        ("Ann Lee (c. 1450 – 3 May 1502) was an Irish poet.", "Irish poet (c. 1450 – 3 May 1502)"),
    ],
)
def test_wikipedias_first_sentence_serves_as_wikidatas_description(description, gist):
    assert Entity("Q1", "Ann Lee", description).gist == gist
