"""The user's things, attributes and values, found by the words that name them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from factmorph.oracles.refutation.layout import plain
from factmorph.oracles.refutation.vocabulary import (
    PLACES,
    Concept,
    Key,
    classes_of,
    concept_of,
    heading_stems,
    key_of,
    stems_of,
    without,
)
from factmorph.reader.vocabulary import FUNCTION_WORDS
from factmorph.records.refutations import Cell, FactSheet, SheetColumn
from factmorph.text.amounts import Amount, read_amount
from factmorph.text.dates import date_in_words

_SAMPLE = 200
_REMEMBERED = 4096
_LONGEST_NAME = 120
_MOST_NAMESAKES = 40
_LISTED_AS = re.compile(r'is listed as "(.*)"')


class Thing(NamedTuple):
    table: int
    row: int


@dataclass(eq=False)
class Attribute:
    table: int
    column: SheetColumn
    concept: Concept
    links_to: int | None = None
    """The table whose things its values name."""
    names_things: bool = False
    """Also if they are of its own table, as managers are."""

    @cached_property
    def sample(self) -> list[str]:
        return list(islice(chain.from_iterable(self.column.cells), _SAMPLE))

    @cached_property
    def kind(self) -> str:
        """That of its column, or "pack" for numbers with words, such as "24 - 12 oz bottles"."""
        if self.concept.name == "pack" and any(value[:1].isdecimal() for value in self.sample):
            return "pack"
        return "flag" if self.concept.name == "discontinued" else self.column.value

    @cached_property
    def amounts(self) -> list[Amount]:
        return list(filter(None, map(read_amount, self.sample))) if self.kind == "amount" else []

    @cached_property
    def is_price(self) -> bool:
        return any(self.concept.name in ("price", "salary") or x.is_price for x in self.amounts)

    @cached_property
    def dimensions(self) -> frozenset[str]:
        return frozenset(x.units[0].dimension for x in self.amounts if x.has_known_unit)

    def values(self, thing: Thing) -> tuple[str, ...]:
        return self.column.cells[thing.row] if thing.table == self.table else ()


@dataclass
class Cue:
    """What a phrase says of the attributes that it calls: see the concepts of words.toml."""

    before: list[Attribute] = field(default_factory=list)
    after: list[Attribute] = field(default_factory=list)
    loose: list[Attribute] = field(default_factory=list)
    makes: list[Attribute] = field(default_factory=list)
    says: list[tuple[Attribute, str]] = field(default_factory=list)


@dataclass
class Name:
    """All that some words may name."""

    things: list[Thing] = field(default_factory=list)
    values: dict[Attribute, list[str]] = field(default_factory=dict)

    def add_value(self, attribute: Attribute, value: str) -> None:
        self.values.setdefault(attribute, []).append(value)


class FactIndex:
    def __init__(self, sheet: FactSheet) -> None:
        self.tables = sheet.tables
        self.attributes = [
            Attribute(number, column, concept_of(heading_stems(column.name)))
            for number, table in enumerate(self.tables)
            for column in table.columns
        ]
        self.kinds = {stem for table in self.tables for stem in stems_of(table.kind)[-1:]}
        self.names: dict[Key, Name] = {}
        self._by_label: dict[str, list[Thing]] = defaultdict(list)
        self._keys: dict[str, Key] = {}
        self._add_things()
        self._add_values()
        self._with_word: dict[str, list[Key]] = defaultdict(list)
        for key in self.names:
            for word in set(key):
                self._with_word[word].append(key)
        self._add_places()
        self.longest: dict[str, int] = {}
        """By its first word, the most words that a name has."""
        for key in self.names:
            self.longest[key[0]] = max(len(key), self.longest.get(key[0], 0))
        self.cues: dict[Key, Cue] = defaultdict(Cue)
        for attribute in self.attributes:
            self._add_cues(attribute)
        self.longest_cue = max(map(len, self.cues), default=0)
        self.cue_openers = {phrase[0] for phrase in self.cues}
        self.by_short_form = lru_cache(maxsize=_REMEMBERED)(self._by_short_form)
        self.words_for = lru_cache(maxsize=_REMEMBERED)(self._words_for)

    def label(self, thing: Thing) -> str:
        return self.tables[thing.table].names[thing.row][0]

    def key(self, name: str) -> Key:
        if name not in self._keys:
            self._keys[name] = key_of(plain(name).text) if len(name) <= _LONGEST_NAME else ()
        return self._keys[name]

    def linked(self, thing: Thing) -> Iterator[Thing]:
        """The things of other tables that its cells name."""
        for attribute in self.attributes:
            for value in attribute.values(thing) if attribute.links_to is not None else ():
                yield from (
                    x for x in self._by_label.get(value, ()) if x.table == attribute.links_to
                )

    def led_to(self, thing: Thing, attribute: Attribute) -> list[Thing]:
        return [x for value in attribute.values(thing) for x in self._by_label.get(value, ())]

    def is_linked_to(self, table: int) -> bool:
        return any(attribute.links_to == table for attribute in self.attributes)

    def _words_for(self, thing: Thing) -> set[str]:
        """The stems by which it may be called: a cheese, if its name or its category says so."""
        texts = [self.label(thing)]
        for each in (thing, *self.linked(thing)):
            for attribute in self.attributes:
                if attribute.kind == "text" and not attribute.concept.place:
                    texts += (value[:_LONGEST_NAME] for value in attribute.values(each))
        return {stem for text in texts for stem in stems_of(text)}

    def cell(self, thing: Thing, attribute: Attribute) -> Cell:
        column, values = attribute.column, attribute.values(thing)
        row = column.rows[thing.row]
        across = "row" if column.row_word == "column" else "column"
        place = (
            column.source,
            f"{column.row_word} {row}" if row else "",
            column.heading and f"{across} {column.heading}",
        )
        return Cell(
            subject=self.label(thing),
            relation=column.name,
            value=" | ".join(map(date_in_words, values) if column.value == "date" else values),
            source=column.source or None,
            row=row or None,
            column=column.heading or None,
            place=", ".join(filter(None, place)),
        )

    def _by_short_form(self, key: Key) -> Name | None:
        """What has these words in its name, and others."""
        postings = min((self._with_word.get(word, []) for word in key), key=len)
        found = [self.names[x] for x in postings if set(key) <= set(x)]
        name = Name([*dict.fromkeys(thing for each in found for thing in each.things)])
        for each in found:
            for attribute, values in each.values.items():
                if attribute.concept.name and not attribute.concept.place:
                    name.values.setdefault(attribute, []).extend(values)
        return name if (name.things or name.values) and len(found) <= _MOST_NAMESAKES else None

    def _named(self, text: str) -> Iterator[Name]:
        """A firm also goes by its name without "Ltd."."""
        key = short = self.key(text)
        while len(short) > 1 and "legal_forms" in classes_of(short[-1], short[-1]):
            short = short[:-1]
        for each in {key, short} if key and not text.isdecimal() else ():
            yield self.names.setdefault(each, Name())

    def _add_things(self) -> None:
        for number, table in enumerate(self.tables):
            for row, names in enumerate(table.names):
                thing = Thing(number, row)
                self._by_label[names[0]].append(thing)
                for name in (name for text in names for name in self._named(text)):
                    if name.things[-1:] != [thing]:
                        name.things.append(thing)

    def _add_values(self) -> None:
        for attribute in (x for x in self.attributes if x.kind == "text"):
            named = [x.table for value in attribute.sample for x in self._by_label.get(value, ())]
            others = [table for table in named if table != attribute.table]
            attribute.names_things = 2 * len(named) > len(attribute.sample)
            if 2 * len(others) > len(attribute.sample):
                attribute.links_to = max(sorted(set(others)), key=others.count)
            values = dict.fromkeys(chain.from_iterable(attribute.column.cells))
            if attribute.links_to is not None:
                values |= {names[0]: None for names in self.tables[attribute.links_to].names}
            for value in (x for x in values if not read_amount(x)):
                for name in self._named(value):
                    name.add_value(attribute, value)

    def _add_places(self) -> None:
        """An office may be a city or a room, so the facts must show that they hold places."""
        for attribute in (x for x in self.attributes if x.kind == "text" and x.concept.place):
            places = PLACES[attribute.concept.place]
            if any(self.key(value) in places for value in attribute.sample):
                for key, place in places.items():
                    self.names.setdefault(key, Name()).values.setdefault(attribute, [place])

    def _add_cues(self, attribute: Attribute) -> None:
        column, concept = attribute.column, attribute.concept
        heading = heading_stems(column.name)
        spellings = (heading, without(heading, "heading_fillers"), stems_of(column.heading))
        own = set(filter(_is_telling, spellings))
        if concept.name:  # "Units on order" would take the noun from "20 more units".
            own = {
                x for x in own if "packs" not in classes_of(x[0], x[0]) or concept.name == "price"
            }
        worded = (_LISTED_AS.sub(r"\1", wording) for wording in column.wordings)
        wordings = set(filter(_is_telling, (_without_auxiliary(x) for x in worded)))
        says = dict(concept.says)
        if attribute.kind == "flag":
            says = {phrase: "no" if x in ("0", "no") else "yes" for phrase, x in says.items()}
            says |= dict.fromkeys(own | wordings, "yes")
        for phrase, value in says.items():
            self.cues[phrase].says.append((attribute, value))
        if attribute.kind == "flag":
            return
        roles = {
            "before": own | wordings | concept.before,
            "after": concept.after if concept.name else own,
            "loose": concept.loose,
            "makes": concept.makes,
        }
        for role, phrases in roles.items():
            for phrase in phrases:
                getattr(self.cues[phrase], role).append(attribute)


def _without_auxiliary(wording: str) -> Key:
    return stems_of(re.sub(r"^(?:is|are|was|were|has|have)\b", "", wording))


def _is_telling(phrase: Key) -> bool:
    if len(phrase) != 1:
        return bool(phrase)
    return phrase[0] not in FUNCTION_WORDS and "things" not in classes_of(phrase[0], phrase[0])
