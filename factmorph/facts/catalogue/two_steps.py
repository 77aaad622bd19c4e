"""Entries for joined tables: a link to another table's row, and what is asked through it."""

from collections.abc import Mapping
from typing import Any

from factmorph.facts.catalogue import Catalogue, spelling
from factmorph.facts.catalogue.schema import CatalogueFile, Relation
from factmorph.records.facts import Link
from factmorph.text.words import word_set

_PLACES = word_set("country city town state province region county continent")
_PEOPLE = word_set(
    "supplier vendor manufacturer maker publisher author artist director actor composer owner "
    "customer client employee manager supervisor boss mentor teacher instructor rep shipper"
)


def link_entry(link: Link, name: str) -> dict[str, Any]:
    """A cell with one id names one row. That is how such tables work, and so is no guess."""
    noun = _noun(name)
    asker = "Who" if noun.rpartition(" ")[2] in _PEOPLE else "What"
    return {
        "name": name,
        "value": "entity",
        # The other way round, the two names would run together in a question.
        "wordings": [f"{{object}} [is] the {noun} of {{subject}}"],
        "ask": [f"{asker} is the {noun} of {{subject}}?"],
        "ask_any": [f"Name one {noun} of {{subject}}."],
        "ask_recorded": True,
        **({"one_value": True} if link.one_value else {}),
    }


def two_step_entries(
    links: list[Link], catalogue: Catalogue, ids: Mapping[str, str]
) -> CatalogueFile:
    """Each takes the words of its second step. `ids` has the relation of each column."""
    relations = catalogue.relations
    defined = {entry.chain or entry.shared for entry in relations.values()}
    entries = {}
    for link in (link for link in links if ids.get(link.name) in relations):
        first = ids[link.name]
        name = relations[first].name
        for second in filter(relations.__contains__, map(ids.get, link.onward)):
            if second and (first, second) not in defined and link.is_single:
                entry = _chain(_noun(name), relations[second], is_own=second in catalogue.own)
                entries[f"{first}: {second}"] = entry | {
                    "name": f"{relations[second].name} of the {name}",
                    "chain": (first, second),
                    "definite": relations[first].one_value,
                }
        if relations[first].one_value and first not in defined:
            entries[f"{first}: shared"] = {
                "name": f"same {name} as",
                "shared": first,
                "wordings": [f"{{subject}} [has|does have] the same {_noun(name)} as {{object}}"],
            }
    return CatalogueFile.model_validate({"relations": entries})


def _chain(noun: str, second: Relation, *, is_own: bool) -> dict[str, Any]:
    def through(*templates: str) -> list[str]:
        return [text.replace("{subject}", f"the {noun} of {{subject}}") for text in templates]

    wordings, ask = [wording.text for wording in second.wordings], [*second.ask]
    place = spelling(second.name)
    is_default = not is_own or ask == [f"What is the {second.name} of {{subject}}?"]
    if place in _PLACES and second.value != "flag" and is_default:
        wordings, ask = ["{subject} [is] in {object}"], [f"In which {place} is {{subject}}?"]
    return {
        "value": second.value,
        "wordings": through(*wordings),
        "ask": through(*ask),
        "ask_any": through(*second.ask_any),
    }


def _noun(name: str) -> str:
    """Brackets and braces mean something in a wording."""
    noun = name.translate(str.maketrans("[]{}|", "()()/")).removesuffix(" name")
    return "manager" if spelling(noun) == "reports to" else noun
