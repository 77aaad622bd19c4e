"""Deciding which recorded facts may support a case. When in doubt, a fact is left out."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import product
from typing import NamedTuple

from factmorph.facts.catalogue import INSTANCE_OF, Catalogue
from factmorph.facts.catalogue.schema import Relation
from factmorph.facts.world import contradictions, disagreements
from factmorph.facts.world.classes import DISPUTED, FICTION, PAST, Profile
from factmorph.facts.world.contradictions import Links, Pool
from factmorph.records.cases import Triple
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Entity, Fact
from factmorph.text.dates import year_of

# Where precision is lost, "born in the 20th century" becomes 1900, 1950 or 2000.
_HALF_CENTURY = re.compile(r"-?\d\d[05]0(-01-01)?")
_MOST_NESTED = 30
LONGEST_ANSWER = 10
"""In words. Rules cannot tell whether a longer text has been put in other words."""

ProfileOf = Callable[[str], Profile]


def screen(
    catalogue: Catalogue,
    facts: Mapping[str, Sequence[Fact]],
    entities: Mapping[str, Entity],
    profile: ProfileOf,
    struck: Collection[Triple],
    scoped: Collection[str],
) -> Pool:
    pool = Pool(catalogue, lambda fact: _fits(fact, catalogue.relations[fact[1]], profile))
    unsettled: list[Triple] = []
    for id_ in catalogue.relations:
        unsettled += _admit_current(pool, id_, facts.get(id_, ()), profile)
    pool.doubt(struck, "excluded")
    pool.contradict(contradictions.backward_spans(pool, facts))
    # A value that is unknown, or of the wrong class, still shows that the known one is not alone.
    # So values are counted before those are taken out.
    misspelt = list(contradictions.several_spellings(pool, entities, scoped))
    pool.contradict(contradictions.cycles(pool))
    described = disagreements.Described(entities, profile, facts.get(INSTANCE_OF, ()))
    disputed: set[str] = set()
    doubts = list(disagreements.on_values(pool, described))
    for id_, relation in catalogue.relations.items():
        if relation.nests:
            wholes = _wholes(pool.links(id_))
            disputed |= _screen_nesting(pool, id_, wholes, profile)
            doubts += disagreements.Places(pool, id_, wholes, described).doubts()
    pool.contradict(contradictions.several_values(pool))
    pool.contradict(misspelt)
    pool.doubt(unsettled, "not known to hold now")
    for id_, relation in catalogue.relations.items():
        if relation.value == "year":
            _keep_one_date(pool, id_)
        objections = defaultdict(list)
        for fact in pool.believed[id_]:
            if reason := _objection(fact, relation, profile, disputed):
                objections[reason].append(fact)
        for reason, doubted in objections.items():
            pool.doubt(doubted, reason)
    pool.contradict(contradictions.impossible_dates(pool))
    pool.contradict(contradictions.anachronisms(pool))
    doubts += [*disagreements.on_years(pool, described), *disagreements.on_ages(pool, described)]
    for disputed_facts, reason in doubts:
        pool.doubt(disputed_facts, reason)
    return pool


def _admit_current(pool: Pool, id_: str, facts: Sequence[Fact], profile: ProfileOf) -> list[Triple]:
    """Believe what has not ended, and return those facts that may not hold now."""
    relation, today = pool.catalogue.relations[id_], date.today().isoformat()
    changes, entailed = relation.changes, pool.catalogue.entailed[id_]
    is_order = any(pool.catalogue.relations[each.relation].acyclic for each in entailed)
    unsettled = []
    for subject, _, object_, start, end in facts:
        ended = end == UNKNOWN or "" < end < today[: len(end)]
        if changes and (ended or PAST in profile(subject).markers | profile(object_).markers):
            pool.left_out[id_]["no longer true"] += 1
            continue
        # Wikidata gives each country itself as its country. In an order, that is no value.
        if subject == object_ and is_order:
            pool.left_out[id_]["about itself"] += 1
            continue
        pool.believed[id_][subject, id_, object_] = None
        undated = relation.needs_start and not start and WIKIDATA_ID.fullmatch(subject)
        if undated or (start != UNKNOWN and start > today) or (changes and end):
            unsettled.append((subject, id_, object_))
    return unsettled


def _screen_nesting(
    pool: Pool, id_: str, wholes: dict[str, set[str]], profile: ProfileOf
) -> set[str]:
    """Leave out what straddles several wholes, and return what lies in a disputed one."""
    pool.contradict(contradictions.in_two_places(pool, id_, wholes, profile))
    shortcuts = [other for other, r in pool.catalogue.relations.items() if r.within == id_]
    for direct in pool.links(id_, without=shortcuts).values():
        in_a_line = any(direct.keys() <= {whole, *wholes.get(whole, ())} for whole in direct)
        if not in_a_line:
            pool.doubt((f for facts in direct.values() for f in facts), "in several wholes")
    return {
        part
        for part, around in wholes.items()
        if any(DISPUTED in profile(whole).markers for whole in around)
        and profile(part).is_any(pool.catalogue.relations[id_].subject)
    }


def _wholes(links: Links) -> dict[str, set[str]]:
    wholes = {}
    for part, direct in links.items():
        found = frontier = set(direct)
        for _ in range(_MOST_NESTED):
            frontier = {whole for middle in frontier for whole in links.get(middle, ())} - found
            if not frontier:
                break
            found = found | frontier
        wholes[part] = found
    return wholes


def _keep_one_date(pool: Pool, id_: str) -> None:
    relation = pool.catalogue.relations[id_]
    pool.doubt([fact for fact in pool.believed[id_] if year_of(fact[2]) is None], "no known year")
    if "person" in relation.subject:
        rounded = (f for f in pool.believed[id_] if _HALF_CENTURY.fullmatch(f[2]))
        pool.doubt([f for f in rounded if WIKIDATA_ID.fullmatch(f[0])], "perhaps only a century")
    if not relation.one_value:
        return
    first: dict[str, Triple] = {}
    for fact in sorted(pool.believed[id_], key=lambda fact: year_of(fact[2]) or 0):
        first.setdefault(fact[0], fact)
    pool.believed[id_] = dict.fromkeys(sorted(first.values()))


def _fits(fact: Triple, relation: Relation, profile: ProfileOf) -> bool:
    return profile(fact[0]).is_any(relation.subject) and (
        relation.value != "entity" or profile(fact[2]).is_any(relation.object)
    )


def _objection(fact: Triple, relation: Relation, profile: ProfileOf, disputed: set[str]) -> str:
    subject, _, object_ = fact
    if object_ == UNKNOWN:
        return "unknown value"
    if subject == object_ and relation.value == "entity":
        return "about itself"
    if relation.ask_recorded and object_.count(" ") >= LONGEST_ANSWER:
        return "too long to be an answer"
    if not _fits(fact, relation, profile):
        return "not of the declared classes"
    markers = profile(subject).markers
    if relation.value == "entity":
        markers |= profile(object_).markers
    if FICTION in markers:
        return "fictional"
    if relation.changes and (DISPUTED in markers or subject in disputed or object_ in disputed):
        return "disputed place"
    return ""


class Exclusions(NamedTuple):
    recorded: list[Triple]
    """The recorded facts that state a struck one, in any relation's terms."""
    claims: frozenset[Triple]
    """What no case may ask, whether recorded or derived."""
    unmatched: tuple[Triple, ...]


def match_exclusions(
    exclude: Iterable[Fact],
    catalogue: Catalogue,
    facts: Mapping[str, Sequence[Fact]],
    entities: Mapping[str, Entity],
) -> Exclusions:
    """Match the facts that a user strikes, written with ids or labels, to the recorded ones."""
    rows = [row[:3] for row in exclude]
    if not rows:
        return Exclusions([], frozenset(), ())
    ids = defaultdict(list)
    for entity in entities.values():
        ids[entity.label].append(entity.id)
    row_of: dict[Triple, Triple] = {}
    for subject, cell, object_ in rows:
        if id_ := catalogue.resolve(cell):
            for first, last in product([subject, *ids[subject]], [object_, *ids[object_]]):
                row_of[_comparable((first, id_, last), catalogue)] = subject, cell, object_
    recorded, matched = [], set()
    struck = {claim[1] for claim in row_of}
    stating = (each.relation for named in struck for each in catalogue.readings.get(named, ()))
    for id_ in struck.union(stating):
        for fact in facts.get(id_, ()):
            triple = fact.subject, id_, fact.object
            compared = _comparable(triple, catalogue)
            is_bookkeeping = id_ not in catalogue.relations
            for restated in [compared] if is_bookkeeping else catalogue.restatements(*compared):
                if restated in row_of:
                    recorded.append(triple)
                    matched.add(row_of[restated])
    unmatched = tuple(row for row in rows if row not in matched)
    return Exclusions(sorted(recorded), frozenset(row_of), unmatched)


def _comparable(fact: Triple, catalogue: Catalogue) -> Triple:
    subject, id_, object_ = fact
    dated = id_ in catalogue.relations and catalogue.relations[id_].value == "year"
    year = year_of(object_) if dated else None
    return fact if year is None else (subject, id_, str(year))
