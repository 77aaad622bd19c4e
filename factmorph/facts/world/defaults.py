"""Matching a fact base's relations to the catalogue, and drafting the user's that it lacks."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from factmorph.facts.base import FactBase
from factmorph.facts.catalogue import Catalogue, spelling
from factmorph.facts.catalogue.drafts import Drafted, draft_relation, within
from factmorph.facts.catalogue.schema import FLAGS, CatalogueFile
from factmorph.facts.catalogue.two_steps import two_step_entries
from factmorph.records.facts import WIKIDATA_ID, Entity, Fact
from factmorph.text.dates import date_in_words


class Catalogued(NamedTuple):
    catalogue: Catalogue
    """With the drafts in it."""
    facts: dict[str, list[Fact]]
    """By the id of their relation."""
    drafts: list[Drafted]
    uncatalogued: dict[str, int]
    """The relations that the given catalogue lacks, and their numbers of facts."""
    two_steps: list[str]
    """The chains through joined tables that are asked of every row."""


def catalogued(base: FactBase, catalogue: Catalogue, entities: Mapping[str, Entity]) -> Catalogued:
    facts: dict[str, list[Fact]] = defaultdict(list)
    unknown: dict[str, list[str]] = defaultdict(list)
    uncatalogued, columns, links = {}, base.columns, base.links
    ids, scoped = {}, {record.relation: record for record in base.scoped}
    for cell, count in base.relations().items():
        id_ = resolve(cell, catalogue, entities)
        if id_ and (cell not in columns or catalogue.describes_column(cell)):
            facts[id_] += base.facts([cell])
            ids[cell] = id_
            continue
        uncatalogued[cell] = count
        # Wikidata leaves too much unrecorded for its values to be the only right answers.
        if not WIKIDATA_ID.fullmatch(cell):
            unknown[spelling(cell)].append(cell)
    uses_built_ins = any(id_ in catalogue.relations.keys() - catalogue.own for id_ in facts)
    drafts = []
    for cell, *others in unknown.values():
        id_ = f"{cell} (column)" if catalogue.resolve(cell) == cell else cell
        facts[id_] += base.facts([cell, *others])
        name = entities[cell].label if cell in entities else cell.replace("_", " ")
        name = scoped[cell].name if cell in scoped else name or cell
        draft = draft_relation(id_, name, facts[id_], columns.get(cell, ""))
        if cell in scoped:
            draft = within(draft, scoped[cell].scope)
        if cell in links:
            draft = draft._replace(entry=draft.entry | {"value": "entity"}, comparisons={})
        drafts.append(draft)
        ids |= dict.fromkeys([cell, *others], id_)
    kept = catalogue.classes if uses_built_ins else catalogue.own_classes
    kinds = [
        kind
        for kind in dict.fromkeys(columns.values())
        if spelling(kind) not in map(spelling, kept)
    ]
    if drafts or kinds:
        catalogue = catalogue.extended(_entries(drafts, kinds))
    chains, two_steps = two_step_entries(links, catalogue, ids)
    if chains.relations:
        catalogue = catalogue.extended(chains)
    for id_, relation in catalogue.relations.items():
        if relation.value == "flag":
            facts[id_] = [f._replace(object=FLAGS.get(f.object.lower(), "?")) for f in facts[id_]]
    return Catalogued(catalogue, facts, drafts, uncatalogued, two_steps)


def resolve(cell: str, catalogue: Catalogue, entities: Mapping[str, Entity]) -> str | None:
    # A Wikidata property means what Wikidata says, even if its label is one of our names.
    labelled = cell in entities and not WIKIDATA_ID.fullmatch(cell)
    return catalogue.resolve(cell) or (
        catalogue.resolve(entities[cell].label) if labelled else None
    )


def date_labels(found: Catalogued) -> dict[str, Entity]:
    """A question says "4 March 2024" where the fact base has 2024-03-04."""
    dated = (id_ for id_, entry in found.catalogue.relations.items() if entry.value == "date")
    dates = (fact.object for id_ in dated for fact in found.facts[id_])
    return {date: Entity(date, date_in_words(date)) for date in dates}


def _entries(drafts: list[Drafted], kinds: list[str]) -> CatalogueFile:
    relations = {draft.id: draft.entry for draft in drafts}
    for draft in drafts:
        relations |= draft.comparisons if draft.compares_soundly else {}
    classes = {kind: {"category": kind} for kind in kinds}
    return CatalogueFile.model_validate({"relations": relations, "classes": classes})
