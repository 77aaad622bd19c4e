"""A world: the facts of a fact base that may support a case, in the catalogue's terms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from factmorph.facts.base import FactBase
from factmorph.facts.catalogue import COMPLETE, Catalogue
from factmorph.facts.catalogue.drafts import Drafted
from factmorph.facts.world.cells import Cell, own_cells
from factmorph.facts.world.classes import Classifier, Profile
from factmorph.facts.world.contradictions import Contradiction, Pool
from factmorph.facts.world.defaults import Catalogued, catalogued, date_labels, resolve
from factmorph.facts.world.drafted import DraftedFacts, screen_drafted
from factmorph.facts.world.likeness import KnownNames
from factmorph.facts.world.screening import match_exclusions, screen
from factmorph.records.cases import Quotation, Triple
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Entity, Fact, Origin, Page, Scoped
from factmorph.text.dates import year_of


@dataclass(frozen=True)
class World:
    catalogue: Catalogue
    digest: str
    entities: Mapping[str, Entity]
    profile: Callable[[str], Profile]
    facts: Mapping[str, Mapping[Triple, None]]
    """By relation, as ordered sets."""
    starts: Mapping[Triple, str]
    """When a fact began to hold, where that is known."""
    declared_complete: frozenset[tuple[str, str]]
    doubtful: frozenset[tuple[str, str]]
    """Subjects that may have a value of the relation beyond those in `facts`."""
    excluded: frozenset[Triple]
    contradictions: tuple[Contradiction, ...]
    left_out: Mapping[str, Counter[str]]
    """By relation, how many facts were left out for each reason."""
    uncatalogued: Mapping[str, int]
    """The relations that the catalogue lacks, and their numbers of facts."""
    drafts: tuple[Drafted, ...]
    """The entries made for those of them that are the user's own."""
    known_names: KnownNames | None
    """None where nothing is declared complete, since no name is then known to be made up."""
    unknown_classes: Callable[[], list[str]]
    own_kinds: Callable[[], Counter[str]]
    """The classes that the user's own things are instances of, with their sizes."""
    own_cells: Callable[[], dict[Cell, str]]
    unmatched_exclusions: tuple[Triple, ...]
    recorded: Mapping[str, Sequence[Fact]]
    """By relation, before any screening."""
    degrees: Mapping[str, int]
    """How many facts of the whole fact base name each entity."""
    origins: tuple[Origin, ...] = ()
    quotations: Mapping[Triple, Quotation] = field(default_factory=dict)
    """Of the facts that stand in documents."""
    drafted: DraftedFacts = field(default_factory=lambda: DraftedFacts({}, {}))
    """They are no part of `facts`, so no rule draws a conclusion from one."""
    scoped: Mapping[str, Scoped] = field(default_factory=dict)
    pages: tuple[Page, ...] = ()
    _values: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def label(self, id_: str) -> str:
        """Empty for a Wikidata item that has none. A plain cell is its own label."""
        if (entity := self.entities.get(id_)) and entity.label:
            return entity.label
        return "" if WIKIDATA_ID.fullmatch(id_) and id_[0] == "Q" else id_

    def values(self, subject: str, relation: str) -> list[str]:
        """The subject's recorded values, in whichever relation's terms they were recorded."""
        if relation not in self._values:
            values: dict[str, dict[str, None]] = defaultdict(dict)
            for recorded, flipped in self.catalogue.readings.get(relation, ()):
                for first, _, last in self.facts[recorded]:
                    values[last if flipped else first][first if flipped else last] = None
            self._values[relation] = {key: list(found) for key, found in values.items()}
        return self._values[relation].get(subject, [])

    def wholes(self, id_: str, nestings: Sequence[str]) -> list[str]:
        """All that it lies within by those relations, the nearest first."""
        found = [id_]
        for part in found:
            for nesting in nestings:
                found += (whole for whole in self.values(part, nesting) if whole not in found)
        return found[1:]

    def members(self, class_: str) -> list[str]:
        """Also those of which no fact is believed."""
        named = {fact.subject for facts in self.recorded.values() for fact in facts}
        return sorted(id_ for id_ in named if class_ in self.profile(id_).classes)

    def is_complete(self, subject: str, relation: str) -> bool:
        declared = (subject, relation) in self.declared_complete
        complete = declared or self.catalogue.relations[relation].complete
        return complete and (subject, relation) not in self.doubtful

    @cached_property
    def things(self) -> dict[str, None]:
        """Every entity and text value that a fact names, as an ordered set."""
        things: dict[str, None] = {}
        for id_, facts in self.facts.items():
            ends = 1 if self.catalogue.relations[id_].value == "year" else 3
            things.update(dict.fromkeys(end for fact in facts for end in fact[:ends:2]))
        return things

    @cached_property
    def latest_year(self) -> int:
        dated = (id_ for id_, r in self.catalogue.relations.items() if r.value == "year")
        return max((year_of(fact[2]) or 0 for id_ in dated for fact in self.facts[id_]), default=0)


def build_world(base: FactBase, catalogue: Catalogue, exclude: Iterable[Fact] = ()) -> World:
    entities = {entity.id: entity for entity in base.entities()}
    found = catalogued(base, catalogue, entities)
    catalogue, facts = found.catalogue, found.facts
    entities.update(date_labels(found))
    exclusions = match_exclusions(exclude, catalogue, facts, entities)
    struck = set(exclusions.recorded)
    # Classes and declarations are read before any screening.
    for id_ in {fact[1] for fact in struck} - catalogue.relations.keys():
        facts[id_] = [f for f in facts[id_] if (f.subject, id_, f.object) not in struck]
    classifier = Classifier(catalogue, facts, entities)
    profile = classifier.profile
    screened = [fact for fact in exclusions.recorded if fact[1] in catalogue.relations]
    scoped = {catalogue.resolve(x.relation) or x.relation: x for x in base.scoped}
    pool = screen(catalogue, facts, entities, profile, screened, scoped)
    return World(
        catalogue=catalogue,
        digest=base.digest,
        entities=entities,
        profile=profile,
        facts=pool.believed,
        starts={
            (fact.subject, id_, fact.object): fact.start
            for id_, recorded in facts.items()
            for fact in recorded
            if fact.start not in ("", UNKNOWN)
        },
        declared_complete=frozenset(
            (fact.subject, named)
            for fact in facts.get(COMPLETE, ())
            if (named := resolve(fact.object, catalogue, entities) or "") in catalogue.relations
        ),
        doubtful=_doubtful(pool),
        excluded=exclusions.claims,
        contradictions=tuple(pool.contradictions),
        left_out=pool.left_out,
        uncatalogued=found.uncatalogued,
        drafts=tuple(found.drafts),
        known_names=_known_names(found, entities),
        unknown_classes=classifier.unknown_classes,
        own_kinds=classifier.own_kinds,
        own_cells=partial(own_cells, facts, pool, found.two_steps),
        unmatched_exclusions=exclusions.unmatched,
        recorded=facts,
        degrees=base.degrees(),
        origins=base.origins,
        drafted=screen_drafted(base.drafted),
        quotations=_quotations(base, catalogue, entities),
        scoped=scoped,
        pages=base.pages,
    )


def _quotations(
    base: FactBase, catalogue: Catalogue, entities: Mapping[str, Entity]
) -> dict[Triple, Quotation]:
    """A fact that stands in several places is quoted from the first."""
    id_of = cache(lambda relation: resolve(relation, catalogue, entities) or relation)
    return {(s, id_of(r), o): quotation for s, r, o, quotation in reversed(base.quoted)}


def _known_names(found: Catalogued, entities: Mapping[str, Entity]) -> KnownNames | None:
    """Also from the facts that screening leaves out: a discontinued product did exist."""
    catalogue = found.catalogue
    if not (catalogue.complete_classes or any(r.complete for r in catalogue.relations.values())):
        return None
    names = [name for entity in entities.values() for name in (entity.label, *entity.aliases)]
    recorded = [fact for facts in found.facts.values() for fact in facts]
    names += (fact.subject for fact in recorded if fact.subject not in entities)
    return KnownNames(filter(None, set(names)), {fact.object for fact in recorded})


def _doubtful(pool: Pool) -> frozenset[tuple[str, str]]:
    restated = (each for fact in pool.doubted for each in pool.catalogue.restatements(*fact))
    return frozenset((subject, relation) for subject, relation, _ in restated)
