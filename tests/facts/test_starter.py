import csv
import gzip
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest

from factmorph.facts import starter
from factmorph.facts.base import fact_base_in_memory
from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF, load_catalogue
from factmorph.facts.sources.files import read_files
from factmorph.facts.world import build_world
from factmorph.facts.world.classes import Classifier
from factmorph.records.facts import Entity, Fact
from factmorph.text.dates import year_of
from tests.support import shared_data

CATALOGUE = load_catalogue()
TABLES = {path.stem: path for path in Path(starter.__file__).parent.glob("*.tsv")}
CATEGORIES = [
    *("culture", "geography", "health", "history", "math"),
    *("nature", "people", "society", "technology"),
]

# Where Wikidata's sample says otherwise and the starter fact stands, by subject and relation.
SETTLED = {
    ("andorra", "borders"): "Catalonia is a region of Spain, and only states are asked about",
    ("liechtenstein", "borders"): "Austria and Switzerland enclose it; Germany is not a neighbour",
    ("poland", "official language"): "Belarusian is auxiliary in a few districts, not national",
    ("bonn", "located in"): "France held the Rhine's left bank only until 1814",
    ("cologne", "located in"): "France held the Rhine's left bank only until 1814",
    ("genoa", "located in"): "It was French only under Napoleon",
    ("south-australia", "located in"): "The sample gives the ruler of the colony before 1901",
    ("volkswagen-group", "headquarters location"): "The group's seat is Wolfsburg, not Lausanne",
    ("apple", "headquarters location"): "A namesake: the Beatles' record label",
    ("apple", "inception"): "A namesake: the Beatles' record label",
    ("apple", "founded by"): "A namesake: the Beatles' record label",
    ("franklin-d-roosevelt", "date of birth"): "A namesake: his son who died in infancy",
    ("franklin-d-roosevelt", "date of death"): "A namesake: his son who died in infancy",
}


@pytest.fixture(scope="module")
def records():
    return list(starter.starter_records())


@pytest.fixture(scope="module")
def facts(records):
    return [record for record in records if isinstance(record, Fact)]


@pytest.fixture(scope="module")
def world(records):
    with fact_base_in_memory(records) as base:
        return build_world(base, CATALOGUE)


def askable(facts):
    """Without classes, sexes and declarations of completeness."""
    return [fact for fact in facts if CATALOGUE.resolve(fact.relation) in CATALOGUE.relations]


def test_there_are_thousands_of_facts_and_no_row_is_repeated(records, facts):
    assert len(askable(facts)) >= 3000
    assert [record for record, count in Counter(records).items() if count > 1] == []


def test_there_is_a_table_for_each_category():
    assert TABLES.keys() == {*CATEGORIES, "entities"}


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_category_has_enough_facts(category):
    assert len(askable(read_files([TABLES[category]]))) >= 150


def test_each_entity_has_a_label_a_description_and_a_class_of_the_catalogue(facts, world):
    classes = [fact for fact in facts if CATALOGUE.resolve(fact.relation) == INSTANCE_OF]
    assert {fact.subject for fact in classes} == world.entities.keys()
    assert {fact.object for fact in classes} <= CATALOGUE.classes.keys()
    assert [e.id for e in world.entities.values() if not (e.label and e.description)] == []


def test_each_id_names_an_entity_and_each_entity_is_in_a_fact(facts, world):
    named = {fact.subject for fact in askable(facts)} | {
        fact.object
        for fact in askable(facts)
        if CATALOGUE.relations[CATALOGUE.resolve(fact.relation)].value == "entity"
    }
    assert named == world.entities.keys()


def test_each_person_has_a_sex_so_that_a_false_father_is_a_man(facts, world):
    people = {id_ for id_ in world.entities if "person" in world.profile(id_).classes}
    sexes = {fact.subject: fact.object for fact in facts if fact.relation == "sex or gender"}
    assert sexes.keys() == people
    assert {sexes[father] for _, _, father in world.facts["P22"]} == {"male"}
    assert {sexes[mother] for _, _, mother in world.facts["P25"]} == {"female"}


def test_the_rules_may_use_every_fact(facts, world):
    assert world.uncatalogued == {}
    assert world.contradictions == ()
    assert {id_: reasons for id_, reasons in world.left_out.items() if reasons} == {}
    assert sum(map(len, world.facts.values())) == len(askable(facts))


def test_a_complete_set_has_a_value(facts, world):
    assert len(world.declared_complete) == sum(fact.relation == COMPLETE for fact in facts)
    assert [pair for pair in world.declared_complete if not world.values(*pair)] == []


def test_no_two_entities_of_a_sort_share_a_name(world):
    names = Counter(
        (world.profile(entity.id).sort[0], name)
        for entity in world.entities.values()
        for name in names_of(entity)
    )
    assert [name for name, count in names.items() if count > 1] == []


def names_of(entity):
    return {name.casefold() for name in (entity.label, *entity.aliases)}


def wikidata_rows(name):
    with gzip.open(shared_data(f"wikidata/{name}.tsv.gz"), "rt", encoding="utf-8") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


class Wikidata:
    """The reference sample, unscreened, and its items that stand for the starter's entities."""

    def __init__(self, world):
        self.world = world
        self.entities = {
            id_: Entity(id_, label, description, tuple(filter(None, aliases.split("|"))))
            for id_, label, description, aliases in wikidata_rows("entities")
        }
        facts, self.values = defaultdict(list), defaultdict(set)
        for row in wikidata_rows("facts"):
            facts[row[1]].append(Fact(*row))
            if row[1] in CATALOGUE.relations:
                for subject, relation, object_ in CATALOGUE.restatements(*row):
                    self.values[subject, relation].add(object_)
        self.profile = Classifier(CATALOGUE, facts, self.entities).profile
        self.labelled = defaultdict(list)
        for entity in self.entities.values():
            self.labelled[entity.label.casefold()].append(entity.id)
        self.items = cache(self._items)
        self.matched = {item for id_ in world.entities for item in self.items(id_)}

    def _items(self, id_):
        """Those of the same name, unless their class shows them to be something else."""
        named = (
            item for name in names_of(self.world.entities[id_]) for item in self.labelled[name]
        )
        ours = set(self.world.profile(id_).classes) - {"place", "work"}
        return {
            item
            for item in named
            if not (theirs := self.profile(item).classes) or ours.intersection(theirs)
        }

    def says(self, id_, relation):
        return {value for item in self.items(id_) for value in self.values[item, relation]}

    def and_around(self, items, nesting):
        found = set(items)
        while wider := {whole for item in found for whole in self.values[item, nesting]} - found:
            found |= wider
        return found

    def verdict(self, subject, id_, object_):
        """True if it confirms the fact, False if it says otherwise, None if it is silent."""
        relation, theirs = CATALOGUE.relations[id_], self.says(subject, id_)
        if not theirs:
            return None
        if relation.value == "year":
            years = set(map(year_of, theirs))
            return ({min(years)} if relation.earliest else years) == {year_of(object_)}
        if relation.value == "text":
            return theirs == {object_}
        if nesting := relation.within or (relation.nests and id_):
            return self._nested_verdict(theirs, object_, nesting)
        if theirs & self.items(object_):
            return True
        return False if relation.one_value else None

    def _nested_verdict(self, theirs, object_, nesting):
        """Either side may name the smaller place, and the sample lacks many links."""
        around = self.and_around(theirs, nesting)
        if around & self.items(object_):
            return True
        wholes = [object_]
        for whole in wholes:
            wholes += self.world.values(whole, nesting)
        ours = {item for whole in wholes for item in self.items(whole)}
        return False if (theirs & self.matched) - ours else None

    def beyond(self, subject, relation):
        """Its further values of a complete set, if the starter could offer them as false."""
        ours = {item for id_ in self.world.values(subject, relation) for item in self.items(id_)}
        return (self.says(subject, relation) & self.matched) - ours


@pytest.fixture(scope="module")
def wikidata(world):
    return Wikidata(world)


@pytest.mark.slow
def test_each_disagreement_with_wikidata_is_settled(world, wikidata):
    verdicts = {fact: wikidata.verdict(*fact) for facts in world.facts.values() for fact in facts}
    disputed = {fact[:2] for fact, verdict in verdicts.items() if verdict is False}
    disputed |= {pair for pair in world.declared_complete if wikidata.beyond(*pair)}
    assert {(id_, CATALOGUE.relations[relation].name) for id_, relation in disputed} == set(SETTLED)
    assert Counter(verdicts.values())[True] >= 850


@pytest.mark.slow
def test_the_comparison_notices_wrong_facts(wikidata):
    assert wikidata.verdict("abraham-lincoln", "P569", "1809") is True
    assert wikidata.verdict("abraham-lincoln", "P569", "1810") is False
    assert wikidata.verdict("france", "P36", "lyon") is False
    assert wikidata.verdict("munich", "P131", "lombardy") is False


@pytest.mark.slow
def test_no_fact_is_one_that_codex_found_false(world, wikidata):
    false = {tuple(row[:3]) for row in wikidata_rows("known_false")}
    restated = {
        (subject, relation, object_)
        for id_, facts in world.facts.items()
        if CATALOGUE.relations[id_].value == "entity"
        for first, relation, last in facts
        for subject in wikidata.items(first)
        for object_ in wikidata.items(last)
    }
    assert restated & false == set()
