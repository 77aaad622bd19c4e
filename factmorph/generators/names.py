"""What a question calls an entity: a name that is clear, and that gives no answer away."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import islice

from factmorph.facts.catalogue.wording import fill, slots
from factmorph.facts.world import World
from factmorph.facts.world.classes import PAST
from factmorph.facts.world.descriptions import described_year
from factmorph.generators.english import with_article
from factmorph.generators.namesakes import WORLD_FAMOUS, Hiding, Namesakes
from factmorph.records.facts import WIKIDATA_ID
from factmorph.text.dates import year_in_words, year_of
from factmorph.text.words import folded, lower_words

_GENERIC = re.compile(
    r"(city|count|provi|prefe|regio|state|distr|river|north|south|east|west|centr|unite|repub|unive"
    r"|natio|saint|great|upper|lower|house|film|with|from|born|arron|depar|munic|metro|genus|famil"
    r"|order|class|phylu|canto|town|book|compa|syste|battl|band|album|artwo|isla|kingd)"
)
_STEM = 5
_ECHO = 0.75
_MANY_ENTITIES, _MOST_DESCRIPTIONS = 10_000, 200_000
_BORN = "(born "
"""In a question's `Hiding`, it bars the qualifiers that hold it."""
_UNFIT_WIKIDATA_LABEL = re.compile(
    r"[_()\[\]{}<>|\"]|\b[QP]\d+\b|^(Category|Template|Portal):|^list of"
)
_PROPER_ALIAS = re.compile(r"(?=.*[a-z])[A-Z][\w'’-]+( [\w'’.-]+)*(?<!\.)")
_OFFICIAL_NAME = re.compile(r"(Federal |Federative )?(Republic|Kingdom|State|Commonwealth) of (.+)")
_BRIEF_AND_UNDATED = re.compile(r"[^\d_()\"]{5,50}(?<!\.)")
_GENERATION = re.compile(r" ([IVX]+|[JS]r|Junior|Senior|the (Elder|Younger))\b")
_TITLED = re.compile(r", (?![JS]r\b)")
_KIND_OF_THING = re.compile(r"\b(?!the|of|by|with|born)[a-z]+\b(?![^{]*\})")


@lru_cache(maxsize=1 << 16)
def _words(text: str) -> tuple[str, ...]:
    return tuple(lower_words(folded(text, every_mark=True)))


def contains(text: str, name: str) -> bool:
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(text))} "


def share_a_stem(first: str, second: str) -> bool:
    """ "Kyoto" and "Kyoto Prefecture" do, and so do "Mexico" and "Mexican"."""
    return not _stems(first).isdisjoint(_stems(second))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _words(text) if len(word) > 3 and not _GENERIC.match(word)}


def echoes(name: str, other: str) -> bool:
    """As "Higashihiroshima" does Hiroshima, and "Castagnole Piemonte" does Piedmont."""
    return any(
        word.endswith(long)
        or (word[:2] == long[:2] and SequenceMatcher(None, word, long).ratio() > _ECHO)
        for long in _words(other)
        if len(long) > _STEM and not _GENERIC.match(long)
        for word in _words(name)
        if word != long
    )


def number_one_series(first: str, second: str) -> bool:
    """Numbers tell the order of "Apollo 11" and "Apollo 12"."""
    words = [{word for word in _words(text) if word.isalpha()} for text in (first, second)]
    return all(re.search(r"\d", text) for text in (first, second)) and bool(words[0] & words[1])


def are_generations(first: str, second: str) -> bool:
    """ "Oscar I" came before "Oscar II", and "Fritz Leiber Senior" before "Fritz Leiber Junior"."""
    return first.split()[:1] == second.split()[:1] and all(map(_GENERATION.search, (first, second)))


def holds_a_year(text: str) -> bool:
    return re.search(r"\b(1\d|20)\d\d\b", text) is not None


class Names:
    def __init__(self, world: World) -> None:
        self._world, self._classes = world, world.catalogue.classes
        self.namesakes = Namesakes(world)
        self.phrase = cache(self._phrase)
        self.hiding = cache(self._hiding)

    def is_nameable(self, id_: str) -> bool:
        label = self._world.label(id_)
        if not _is_wikidata(id_):
            return bool(label)
        patterns = (self._classes[name].unnameable for name in self._world.profile(id_).classes)
        unfit = (_UNFIT_WIKIDATA_LABEL, *filter(None, patterns))
        return bool(label) and not any(pattern.search(label) for pattern in unfit)

    def _hiding(self, id_: str) -> Hiding:
        catalogue = self._world.catalogue
        relation = catalogue.relations[id_]
        related = {r.relation for r in (*catalogue.readings[id_], *catalogue.entailed[id_])}
        for each in list(related):
            related.update(filter(None, [catalogue.relations[each].inside, relation.until]))
        # A year of birth would tell the order in time, or stutter: "X (born 1972) born?"
        is_timed = any(catalogue.relations[each.relation].time for each in catalogue.entailed[id_])
        if is_timed or "born" in relation.wordings[0].tail:
            related.add(_BORN)
        return frozenset(related.union(*map(self.hiding, relation.sources)))

    def _phrase(self, id_: str, hiding: Hiding = frozenset()) -> str | None:
        """None if the entity cannot be told from its namesakes without giving an answer away."""
        if not self.is_nameable(id_):
            return None
        namesakes, classes = self.namesakes.of(id_), self._world.profile(id_).classes
        always = _is_wikidata(id_) and any(self._must_qualify(id_, name) for name in classes)
        if self.namesakes.may_be_unseen(id_, hiding):
            if not (introduced := self._introduced(id_, hiding)):
                return None
            if not (namesakes or always or self.namesakes.has_a_common_surname(id_)):
                return introduced
        elif not namesakes and not always:
            return self.plain(id_)
        own = self._own_phrase(id_)
        if own and not always and all(self._own_phrase(other) != own for other in namesakes):
            return own
        for class_, template in self._qualifiers(id_):
            text = self._filled(template, id_, hiding)
            if text and not any(
                self._could_mean(other, id_, class_, template) for other in namesakes
            ):
                # "The city of New York City" would say it twice.
                says_its_kind = len(slots(template)) == 1 and any(
                    kind.title() in self._world.label(id_)
                    for kind in _KIND_OF_THING.findall(template)
                )
                return self.plain(id_) if says_its_kind else text
        return None

    def _introduced(self, id_: str, hiding: Hiding) -> str | None:
        for name in self._world.profile(id_).classes:
            for relation, given in self._classes[name].introductions.items():
                if relation in hiding:
                    templates = [given] if isinstance(given, str) else given
                    return next(
                        filter(None, (self._filled(t, id_, hiding) for t in templates)), None
                    )
        return None

    def plain(self, id_: str) -> str:
        """The name inside a sentence, with no regard for namesakes."""
        if own := self._own_phrase(id_):
            return own
        label, classes = self._world.label(id_) or id_, self._world.profile(id_).classes
        for name in classes:
            entry = self._classes[name]
            if entry.phrase and not (entry.plain_if and entry.plain_if.search(label)):
                text = fill(entry.phrase, {"label": label})
                return label if text == f"the {label}" and label.startswith("The ") else text
        if "work" in classes:
            return f'"{label}"'
        if "person" in classes:
            return f"{label}," if _is_wikidata(id_) and _TITLED.search(label) else label
        return with_article(label, is_place=_is_wikidata(id_) and "place" in classes)

    def aliases(self, id_: str) -> list[str]:
        """Other names that can only mean this entity, as phrases."""
        entity, label = self._world.entities.get(id_), self._world.label(id_)
        classes = self._world.profile(id_).classes
        if not entity or self.phrase(id_) not in (label, f"the {label}"):
            return []
        found = [
            alias
            for alias in entity.aliases
            if self.namesakes.is_sole_alias(alias)
            and _PROPER_ALIAS.fullmatch(alias)
            # "Washington" is for reading answers; in a question it could mean many things.
            and (" " in alias or " " not in label)
            and (_is_fuller_name(alias, label, classes) if _is_wikidata(id_) else not entity.phrase)
        ]
        if "person" in classes:
            return found
        # "The euro" passes its article on to an alias; "the Netherlands" does not.
        passes_it_on = self.phrase(id_) != label and "place" not in classes
        return [f"the {alias}" if passes_it_on else with_article(alias) for alias in found]

    def has_unlisted_names(self, id_: str) -> bool:
        """Of a town: Mahilioŭ, which has no alias, is Mogilev, and Constantinople is Istanbul."""
        entity, profile = self._world.entities.get(id_), self._world.profile(id_)
        if not entity or not _is_wikidata(id_) or "settlement" not in profile.classes:
            return False
        return PAST in profile.markers or not (entity.aliases or entity.label.isascii())

    def is_metropolis(self, id_: str) -> bool:
        """Wikidata puts one for its suburbs, so a more exact answer would be taken as wrong."""
        is_town = _is_wikidata(id_) and "settlement" in self._world.profile(id_).classes
        return is_town and self.namesakes.is_famous(id_, WORLD_FAMOUS)

    def _own_phrase(self, id_: str) -> str:
        entity = self._world.entities.get(id_)
        return entity.phrase if entity else ""

    def _qualifiers(self, id_: str) -> Iterator[tuple[str, str]]:
        for name in self._world.profile(id_).classes:
            entry = self._classes[name]
            if entry.phrase and _KIND_OF_THING.search(entry.phrase):
                yield name, entry.phrase
            yield from ((name, template) for template in entry.qualifiers)
            if _is_wikidata(id_) and self._must_qualify(id_, name):
                return

    def _must_qualify(self, id_: str, class_: str) -> bool:
        pattern = self._classes[class_].qualify_if
        return bool(pattern and pattern.search(self._world.label(id_)))

    def _could_mean(self, other: str, id_: str, class_: str, template: str) -> bool:
        own, theirs = (self._world.profile(each).classes for each in (id_, other))
        described = self._world.entities[other].gist.split()
        is_of_its_kind = (
            class_ in theirs
            or any(name in own and self._classes[name].is_a for name in theirs)
            or any(kind in described for kind in _KIND_OF_THING.findall(template))
        )
        texts = (None, self._filled(template, id_, frozenset()))
        return is_of_its_kind and self._filled(template, other, frozenset()) in texts

    def _filled(self, template: str, id_: str, hiding: Hiding) -> str | None:
        if _BORN in hiding and _BORN in template and _is_wikidata(id_):
            return None
        values = {slot: self._slot(slot, id_, hiding) for slot in slots(template)}
        return fill(template, values) if all(values.values()) else None

    def _slot(self, slot: str, id_: str, hiding: Hiding) -> str:
        world = self._world
        if slot in ("label", "name"):
            return world.label(id_) if slot == "label" else with_article(world.label(id_))
        if slot == "description":
            described = world.entities[id_].gist.partition(" (")[0]
            return described if _BRIEF_AND_UNDATED.fullmatch(described) else ""
        if slot in self._classes:
            wholes = filter(self.is_nameable, self.namesakes.wholes(id_, hiding))
            return next((world.label(w) for w in wholes if slot in world.profile(w).classes), "")
        if slot not in world.catalogue.relations:
            return self._described_part(slot, id_)
        if slot in hiding:
            return ""
        values, relation = world.values(id_, slot), world.catalogue.relations[slot]
        if relation.value != "year":
            stated = relation.described and relation.described.search(world.entities[id_].gist)
            named = stated.groupdict().get("object", "") if stated else ""
            if _is_wikidata(id_) and not named and (values[1:] or (id_, slot) in world.doubtful):
                return ""  # A film of two directors is not the one's film.
            return next((world.label(value) for value in values if self.is_nameable(value)), named)
        year = year_of(values[0]) if values else None
        if year is None and relation.earliest:
            year = described_year(world.entities.get(id_))
        return "" if year is None else year_in_words(year)

    def _described_part(self, slot: str, id_: str) -> str:
        description = self._world.entities[id_].gist if _is_wikidata(id_) else ""
        for name in self._world.profile(id_).classes:
            pattern = self._classes[name].description_parts
            if pattern and slot in pattern.groupindex and (match := pattern.search(description)):
                part = match[slot] or ""
                return part if self._is_well_spelt(part) else ""
        return ""

    def _is_well_spelt(self, text: str) -> bool:
        """Among many descriptions, a word that few have is a slip: "Franch translator"."""
        uses = self._described_words
        return len(self._world.entities) < _MANY_ENTITIES or all(uses[w] > 2 for w in text.split())

    @cached_property
    def _described_words(self) -> Counter[str]:
        entities = islice(self._world.entities.values(), _MOST_DESCRIPTIONS)
        return Counter(" ".join(entity.gist for entity in entities).split())


def _is_wikidata(id_: str) -> bool:
    return WIKIDATA_ID.fullmatch(id_) is not None


def _is_fuller_name(alias: str, label: str, classes: tuple[str, ...]) -> bool:
    """Wikidata's aliases hold nicknames and errors too: "Holland" for the Netherlands."""
    if "person" in classes:
        words, fuller = label.split(), alias.split()
        ends_agree = len(words) > 1 and (words[0], words[-1]) == (fuller[0], fuller[-1])
        return ends_agree and set(words) < set(fuller)
    official = _OFFICIAL_NAME.fullmatch(alias)
    return "sovereign state" in classes and official is not None and official[3] == label
