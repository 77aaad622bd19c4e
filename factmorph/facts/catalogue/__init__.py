"""The relation catalogue: what each relation means to the rules, and how it is put into words."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.facts.catalogue.schema import (
    MEASURED,
    REFERENCES,
    CatalogueFile,
    EntityClass,
    Relation,
)
from factmorph.files import read_text
from factmorph.records.cases import Triple
from factmorph.records.facts import WIKIDATA_ID

INSTANCE_OF, SUBCLASS_OF, TAXON_RANK = "P31", "P279", "P105"
COMPLETE = "complete"
"""The fact (S, complete, R) declares that all of S's values of R are recorded."""

_BOOKKEEPING = {
    INSTANCE_OF: ("instance of", "type", "is a"),
    TAXON_RANK: ("taxon rank",),
    "P21": ("sex or gender",),
    "P576": ("dissolved",),
    COMPLETE: (),
}
_BUILT_IN = ("classes.toml", "properties.toml", "derived.toml")


def spelling(name: str) -> str:
    """The form in which names of relations and classes are compared."""
    return " ".join(name.replace("_", " ").casefold().split())


class DirectedRelation(NamedTuple):
    relation: str
    flipped: bool
    """Subject and object change places."""


@dataclass(frozen=True)
class Catalogue:
    classes: dict[str, EntityClass]
    relations: dict[str, Relation]
    own: frozenset[str] = frozenset()
    own_classes: frozenset[str] = frozenset()
    """The relations, and the classes, that a user's file describes."""

    def extended(self, more: CatalogueFile) -> "Catalogue":
        """With entries that refer only to earlier ones."""
        relations = self.relations | more.relations
        inverses = _inverses(relations)
        for id_ in more.relations:
            relations[id_] = _completed(id_, relations, inverses)
        return replace(self, classes=self.classes | more.classes, relations=relations)

    @cached_property
    def properties(self) -> frozenset[str]:
        """The Wikidata properties that the rules read."""
        return frozenset(filter(WIKIDATA_ID.fullmatch, [*self.relations, *_BOOKKEEPING]))

    @cached_property
    def categories(self) -> tuple[str, ...]:
        entries: list[EntityClass | Relation] = [*self.classes.values(), *self.relations.values()]
        return tuple(sorted({entry.category for entry in entries if entry.category}))

    @cached_property
    def complete_classes(self) -> tuple[str, ...]:
        return tuple(name for name, entry in self.classes.items() if entry.complete)

    @cached_property
    def _ids_by_spelling(self) -> dict[str, str]:
        names = {**_BOOKKEEPING, **{id_: (r.name, *r.also) for id_, r in self.relations.items()}}
        return {spelling(name): id_ for id_, also in names.items() for name in (*also, id_)}

    def resolve(self, cell: str) -> str | None:
        """The id of the relation that a table's cell names. A user's entry wins over ours."""
        return self._ids_by_spelling.get(spelling(cell))

    def describes_column(self, name: str) -> bool:
        """A column called "country" may mean anything, so no built-in name stands for one."""
        id_ = self.resolve(name)
        return id_ in self.own or (id_ in self.properties and id_ == name.upper())

    @cached_property
    def entailed(self) -> dict[str, list[DirectedRelation]]:
        """For each relation, all that one of its facts also states; itself first."""
        return {id_: self._entailed_by(id_) for id_ in self.relations}

    @cached_property
    def readings(self) -> dict[str, list[DirectedRelation]]:
        """For each relation, all those whose facts state it; itself first."""
        readings = {id_: [DirectedRelation(id_, False)] for id_ in self.relations}
        for id_, entailed in self.entailed.items():
            for other, flipped in entailed[1:]:
                readings[other].append(DirectedRelation(id_, flipped))
        return readings

    def restatements(self, subject: str, id_: str, object_: str) -> list[Triple]:
        """The fact, and each other way in which the catalogue can state it."""
        return [
            (object_, other, subject) if flipped else (subject, other, object_)
            for other, flipped in self.entailed[id_]
        ]

    def _entailed_by(self, id_: str) -> list[DirectedRelation]:
        found = [DirectedRelation(id_, False)]
        for current, flipped in found:
            relation = self.relations[current]
            turned = current if relation.symmetric else relation.inverse
            for other, flips in ((relation.implies, False), (turned, True)):
                if other and (reading := DirectedRelation(other, flipped != flips)) not in found:
                    found.append(reading)
        return found


def load_catalogue(own: Path | None = None) -> Catalogue:
    """The built-in catalogue, with a user's file laid over it."""
    if own is None:
        return _built_in()
    file = _read(own)
    merged = _merge([*_built_in_files(), file], own)
    return replace(merged, own=frozenset(file.relations), own_classes=frozenset(file.classes))


@cache
def _built_in_files() -> list[CatalogueFile]:
    return [_read(Path(__file__).with_name(name)) for name in _BUILT_IN]


@cache
def _built_in() -> Catalogue:
    return _merge(_built_in_files(), Path(__file__).parent)


def _read(path: Path) -> CatalogueFile:
    try:
        return CatalogueFile.model_validate(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InvalidInput(f"{path}: {first_problem(error)}") from None


def _merge(files: list[CatalogueFile], origin: Path) -> Catalogue:
    classes = {name: entry for file in files for name, entry in file.classes.items()}
    relations = {id_: entry for file in files for id_, entry in file.relations.items()}
    relations = _with_names_resolved(relations)
    _check_references(classes, relations, origin)
    needs = {id_: (*r.sources, *filter(None, [r.implies])) for id_, r in relations.items()}
    try:
        order = list(TopologicalSorter(needs).static_order())
        TopologicalSorter({name: (*c.is_a, *c.unless) for name, c in classes.items()}).prepare()
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise InvalidInput(f"{origin}: these are defined by one another: {cycle}") from None
    inverses = _inverses(relations)
    for id_ in order:
        relations[id_] = _completed(id_, relations, inverses)
    return Catalogue(classes, relations)


def _with_names_resolved(relations: dict[str, Relation]) -> dict[str, Relation]:
    """An entry may refer to another as a table does: "located in" for P131."""
    named = Catalogue({}, relations)

    def resolved(name: str) -> str:
        return name if name in relations else named.resolve(name) or name

    def references(entry: Relation) -> dict[str, object]:
        given = {field: getattr(entry, field) for field in REFERENCES}
        found: dict[str, object] = {field: resolved(name) for field, name in given.items() if name}
        return found | {"chain": entry.chain and tuple(map(resolved, entry.chain))}

    return {id_: entry.model_copy(update=references(entry)) for id_, entry in relations.items()}


def _check_references(
    classes: dict[str, EntityClass], relations: dict[str, Relation], origin: Path
) -> None:
    def require(kind: str, owner: str, *names: str | None) -> None:
        for name in filter(None, names):
            if name not in (classes if kind == "classes" else relations):
                raise InvalidInput(
                    f"{origin}: {owner} refers to {name!r}, but there is no [{kind}.{name}]. "
                    "Correct the name, or add that table."
                )

    for name, entry in classes.items():
        require("classes", name, *entry.is_a, *entry.unless, entry.passes_for)
    for id_, r in relations.items():
        require("classes", id_, *r.subject, *r.object, r.shared_class, *r.for_class)
        require("classes", id_, *r.must_describe)
        require("relations", id_, *r.wider)
        require("relations", id_, *r.sources, r.inverse, r.implies, r.within, r.inside, r.until)
        for dated in filter(None, (r.before, r.after, r.overlaps, r.until)):
            if relations[dated].value != "year" or not relations[dated].one_value:
                raise InvalidInput(
                    f'{origin}: {id_} compares {dated}, which needs value = "year" and '
                    "one_value = true."
                )
        if (ranked := r.less or r.more) and relations[ranked].value not in MEASURED:
            raise InvalidInput(
                f'{origin}: {id_} compares {ranked}, which needs value = "amount" or "date".'
            )
        if r.overlaps and not relations[r.overlaps].until:
            raise InvalidInput(f"{origin}: {id_} needs `until` and `during` on {r.overlaps}.")


def _inverses(relations: dict[str, Relation]) -> dict[str, str]:
    """For each relation that others name as their inverse, the first of those."""
    return {entry.inverse: id_ for id_, entry in reversed(relations.items()) if entry.inverse}


def _completed(id_: str, relations: dict[str, Relation], inverses: dict[str, str]) -> Relation:
    """Fill in what follows from other entries: the name, the inverse, a derived one's ends."""
    relation = relations[id_]
    filled: dict[str, object] = {
        "name": relation.name or id_.replace("_", " "),
        "inverse": relation.inverse or inverses.get(id_),
        "acyclic": relation.acyclic or relation.nests,
        "one_value": relation.one_value or relation.value == "flag",
    }
    if filled["inverse"] and relations[str(filled["inverse"])].transitive:
        filled["transitive"] = True
    if relation.chain:
        first, last = (relations[step] for step in relation.chain)
        filled["subject"] = relation.subject or first.subject
        filled["object"] = relation.object or last.object
        filled["value"] = last.value
    elif relation.sources and not relation.day_of:
        filled["subject"] = filled["object"] = (
            relation.subject or relations[relation.sources[0]].subject
        )
        filled["symmetric"] = bool(relation.shared or relation.overlaps)
    return relation.model_copy(update=filled)
