"""Entries for what is asked through a link to another table's row."""

from collections.abc import Iterable, Mapping
from typing import Any

from factmorph.facts.catalogue import Catalogue, spelling
from factmorph.facts.catalogue.lexicon import SHORT_FORMS
from factmorph.facts.catalogue.schema import CatalogueFile, Relation

_PLACES = ("country", "city", "town", "state", "province", "region", "county", "continent")


def two_step_entries(
    links: Mapping[str, list[str]], catalogue: Catalogue, ids: Mapping[str, str]
) -> tuple[CatalogueFile, list[str]]:
    """The entries, and for each link the one that is asked of every row: a place, or the first.

    `ids` has the relation of each column. A chain that the user has defined is taken as it is.
    """
    relations = catalogue.relations
    chains = {entry.chain: id_ for id_, entry in relations.items() if id_ in catalogue.own}
    entries, leading = {}, list[str]()
    for name, onward in links.items():
        if (first := ids.get(name, "")) not in relations:
            continue
        seconds = [ids[column] for column in onward if ids.get(column) in relations]
        for second in seconds:
            if (first, second) not in chains:
                chains[first, second] = id_ = f"{first}: {second}"
                entries[id_] = _chain(relations[first], relations[second]) | {
                    "chain": (first, second)
                }
        askable = [
            second for second in seconds if relations[second].ask and "description" not in second
        ]
        places = [x for place in _PLACES for x in askable if spelling(relations[x].name) == place]
        leading += (chains[first, second] for second in [*places, *askable][:1])
    return CatalogueFile.model_validate({"relations": entries}), leading


def _chain(first: Relation, second: Relation) -> dict[str, Any]:
    """It takes the words of its second step."""
    # Brackets and braces mean something in a wording.
    noun = first.name.translate(str.maketrans("[]{}|", "()()/")).removesuffix(" name")
    noun = "manager" if spelling(noun) == "reports to" else SHORT_FORMS.get(noun, noun)

    def through(templates: Iterable[str]) -> list[str]:
        return [text.replace("{subject}", f"the {noun} of {{subject}}") for text in templates]

    ask, place = [*second.ask], spelling(second.name)
    if place in _PLACES and ask == [f"What is the {second.name} of {{subject}}?"]:
        ask = [f"In which {place} is {{subject}}?"]
    return {
        "name": f"{second.name} of the {noun}",
        "definite": first.one_value or first.complete,
        "value": second.value,
        "wordings": through(wording.text for wording in second.wordings),
        "ask": through(ask),
        "ask_any": through(second.ask_any),
    }
