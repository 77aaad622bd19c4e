"""Contexts as sentences to look things up in. JSON and tables become a sentence for each fact."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from factmorph.detectors.claims.evidence import Sentence, sentences_of
from factmorph.detectors.claims.figures import Figure, FigureIndex
from factmorph.detectors.claims.hours import week_of
from factmorph.detectors.claims.markup import markdown_paragraphs
from factmorph.detectors.claims.terms import SYNONYMS, Terms, Word, is_english, terms_of
from factmorph.retrieval import Passage
from factmorph.suites.literals import literal
from factmorph.text.sentences import split_sentences

_LINK = re.compile(
    r"(?:[-*] )?(?:\[[^\[\]\n]{0,200}\]\(\S+\)|<?(?:\w{2,10}://|www\.)\S+"
    r"|[\w./\\-]{1,300}\.[a-z]{2,5}(?:[#?]\S*)?)[,;]?"
)
_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_NAMING = ("name", "title", "product", "productname", "label", "item", "plan")
_INSIDE_A_KEY = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_FIELD = re.compile(r"(?:^|; )(?P<key>[^:;.]{1,80}): (?P<value>[^;]{0,80}?)\.?(?=; |$)")
_STATES = (
    dict.fromkeys(("yes", "true"), True)
    | dict.fromkeys(("no", "false", "none"), False)
    | dict.fromkeys(("unknown", "null", "n/a"), None)
)
_OWN_LINE = re.compile(r"[^:.|]{1,40}: ")
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her) ")
_LATE_PRONOUN = re.compile(r"(?:[A-Z]\w* )?[\w,]+ (?:he|she) ")
_ROOT = 5
_MOST_SENTENCES = 150
_STEP = 5
_DEEPEST = 20


class Switch(NamedTuple):
    """A field that is yes, no or unknown, such as "Outdoor seating: no"."""

    keys: tuple[str, ...]
    state: bool | None
    sentence: int


class Contexts:
    """The sentences, indexed by their words and figures."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences = sentences
        self.terms = [terms_of(each.text) for each in self.sentences]
        headings = {x: terms_of(x) for x in {each.heading for each in self.sentences}}
        self.subjects = list(_subjects(self.sentences))
        """For a field, or a sentence that opens with a pronoun, the sentence that names it."""
        self.keys: list[frozenset[str]] = []
        self.holding: dict[str, list[int]] = {}
        self.figures: list[list[Figure]] = []
        for at, (terms, subject) in enumerate(zip(self.terms, self.subjects, strict=True)):
            heading = headings[self.sentences[at].heading]
            named = _name_in(self.sentences[subject].text, self.terms[subject])
            self.keys.append(terms.keys | heading.keys | named)
            for key in self.keys[at]:
                self.holding.setdefault(key, []).append(at)
            self.figures.append([*terms.figures, *heading.figures])
        self.index = FigureIndex((at, x) for at, own in enumerate(self.figures) for x in own)
        words = [word for terms in self.terms for word in terms.content]
        self.names = {x.key for x in words if x.is_name} - {x.key for x in words if not x.capital}
        self._roots = {word.key[:_ROOT] for word in words if len(word.key) >= _ROOT}
        self._initials = "".join(word.key[0] if word.capital else " " for word in words)
        self.switches: dict[tuple[str, ...], list[Switch]] = {}
        for switch in _switches(self.sentences):
            self.switches.setdefault(switch.keys, []).append(switch)
        self.switching = {x.sentence for group in self.switches.values() for x in group}
        texts = [each.text for each in self.sentences]
        self.week = week_of([(x, t.figures) for x, t in zip(texts, self.terms, strict=True)])
        self.is_english = is_english(" ".join(texts[:50]))

    def antecedent(self, at: int) -> int:
        """The sentence that names whom this one is about, also for "In 1903 she won"."""
        is_late = at > 0 and _LATE_PRONOUN.match(self.sentences[at].alone)
        return self.subjects[at - 1 if is_late else at]

    @property
    def passages(self) -> list[Passage]:
        """As they were read, with JSON as facts."""
        return list(dict.fromkeys(each.passage for each in self.sentences))

    def narrowed(self, asked: Terms, said: Sequence[Terms]) -> "Contexts":
        """The stretches that an answer is about. A whole library has every word somewhere."""
        if len(self.sentences) <= _MOST_SENTENCES:
            return self
        own = list(map(self._stretches, said))
        whole = self._stretches(asked)
        for each in own:
            whole.update(each)
        chosen = {stretch for stretch, _ in whole.most_common(2)}
        best = max(whole.values(), default=0)
        # Each statement adds its own best stretch, leaning to those that fit the whole answer.
        for each in filter(None, own):
            chosen.add(max((worth * (best + whole[x]), x) for x, worth in each.items())[1])
        near = {at for x in chosen for at in range((x - 1) * _STEP, (x + 1) * _STEP)}
        kept = {x for at in near if 0 <= at < len(self.sentences) for x in (at, self.subjects[at])}
        return Contexts([self.sentences[at] for at in sorted(kept)])

    def _stretches(self, terms: Terms) -> Counter[int]:
        """The worth of the terms in each stretch, which is two steps long and overlaps the next."""
        held: list[tuple[float, Collection[int]]] = [
            (weight, self.holding.get(key, ())) for key, weight in _weights(terms.content).items()
        ]
        held += [(1, {at for at, _ in self.index.bearing_out(x)}) for x in terms.figures]
        found: Counter[int] = Counter()
        for weight, holders in held:
            stretches = sorted({at // _STEP + n for at in holders for n in (0, 1)})
            found.update(dict.fromkeys(stretches, round(100 * weight * self.rarity(len(holders)))))
        return found

    def rarity(self, holders: int) -> float:
        """The worth of something that so many sentences have."""
        return math.log(1 + (len(self.sentences) + 1) / (holders + 1))

    def overlaps(self, words: Iterable[Word]) -> dict[int, float]:
        """For each sentence, the worth of the words that it has. Rare ones count more."""
        found: dict[int, float] = defaultdict(float)
        for key, weight in _weights(words).items():
            others = (at for x in sorted(SYNONYMS.get(key, ())) for at in self.holding.get(x, ()))
            holders = self.holding.get(key) or dict.fromkeys(others)
            worth = weight * self.rarity(len(holders))
            for at in holders:
                found[at] += worth
        return found

    def having(self, words: Sequence[Word]) -> set[int]:
        """The sentences that have them all."""
        return set.intersection(*(set(self.holding.get(word.key, ())) for word in words))

    def has_root(self, word: Word) -> bool:
        """Stems differ for "produce" and "production"."""
        return word.key[:_ROOT] in self._roots

    def has_initials(self, letters: str) -> bool:
        return letters.isupper() and len(letters) > 1 and letters.lower() in self._initials


def contexts_of(evidence: Iterable[Passage | str]) -> Contexts:
    """Plain texts get the ids 1, 2 and so on."""
    numbered = enumerate(evidence, 1)
    return _indexed(tuple(Passage(str(n), "", x) if isinstance(x, str) else x for n, x in numbered))


@lru_cache(maxsize=8)
def _indexed(evidence: tuple[Passage, ...]) -> Contexts:
    return Contexts(sentences_of(part for each in evidence for part in _readable(each)))


def _weights(words: Iterable[Word]) -> dict[str, float]:
    return {key: word.weight for word in words for key in (word.key, word.numbered) if key}


def _readable(passage: Passage) -> Iterator[Passage]:
    text = passage.text.strip()
    data = _structure(text)
    if isinstance(data, list) and all(isinstance(x, str) for x in data):
        for each in data:
            yield from _readable(Passage(passage.id, passage.title, each))
    elif data is not None:
        for name, fact in _facts(data, passage.title, "", 0):
            yield Passage(passage.id, name, fact, tuple(split_sentences(fact)))
    elif passage.sentences:
        yield passage
    elif not all(map(_is_link, text.splitlines())):
        for title, paragraph in markdown_paragraphs(_lines(text), passage.title):
            yield replace(passage, title=title, text=paragraph)


def _is_link(line: str) -> bool:
    return all(map(_LINK.fullmatch, line.split())) or bool(_LINK.fullmatch(line.strip()))


def _lines(text: str) -> Iterator[str]:
    """Fields on lines of their own stay apart."""
    for line in map(str.strip, text.splitlines()):
        yield f"- {line}" if _OWN_LINE.match(line) and line[0].isalpha() else line


def _structure(text: str) -> object:
    """JSON, JSON Lines or what Python prints of a dict or a list. None for anything else."""
    text = _FENCE.sub("", text)
    if not (text.startswith(("{", "[")) and text.endswith(("}", "]"))):
        return None
    for read in (literal, lambda x: list(map(json.loads, x.splitlines()))):
        with suppress(ValueError, RecursionError):
            if isinstance(data := read(text), list | dict):
                return data
    return None


def _facts(data: object, name: str, key: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each value after its key, with the name of the record that it belongs to."""
    if depth > _DEEPEST:
        return
    if isinstance(data, dict):
        names = (x for k, x in data.items() if _is_naming(k))
        own = next((x for x in names if isinstance(x, str)), "")
        for inner, value in data.items():
            said = _INSIDE_A_KEY.sub(" ", str(inner)).strip()
            path = said if own or not key else f"{key.rpartition(', ')[2]}, {said}"
            yield from _facts(value, own or name, path, depth + 1)
    elif isinstance(data, list):
        for item in data:
            yield from _facts(item, name, key, depth + 1)
    elif not _LINK.fullmatch(value := _in_words(data)):
        yield name, f"{key}: {value}" if key else value


def _in_words(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {True: "yes", False: "no", None: "unknown"}[value]
    return str(value)


def _subjects(sentences: Sequence[Sentence]) -> Iterator[int]:
    for record in _records(sentences):
        keys = ((at, sentences[at].text.partition(": ")[0]) for at in record)
        yield from [next((at for at, key in keys if _is_naming(key)), record[0])] * len(record)


def _records(sentences: Sequence[Sentence]) -> list[list[int]]:
    """Runs of sentences that are about the same thing."""
    records: list[list[int]] = []
    for at, sentence in enumerate(sentences):
        text, first = sentence.text, sentences[records[-1][0] if records else 0]
        field = _OWN_LINE.match(text)
        # A table's row is a whole record, and a key that comes again opens the next one.
        goes_on = field and "; " not in text and not first.text.startswith(field[0])
        same = (first.passage.id, first.passage.title) == (
            sentence.passage.id,
            sentence.passage.title,
        )
        if records and same and (goes_on or _PRONOUN.match(text)):
            records[-1].append(at)
        else:
            records.append([at])
    return records


def _name_in(text: str, terms: Terms) -> set[str]:
    """The words with a capital, and all of a value such as that of "product: Smoked salmon"."""
    key = text.partition(": ")[0]
    start = len(key) if _is_naming(key) else len(text)
    return set(_weights(word for word in terms.content if word.capital or word.start > start))


def _is_naming(key: object) -> bool:
    return re.sub("[ _]", "", str(key).lower()) in _NAMING


def _switches(sentences: Sequence[Sentence]) -> Iterator[Switch]:
    fields = [
        (at, [x.key for x in terms_of(found["key"].rpartition(", ")[2]).words], found["value"])
        for at, sentence in enumerate(sentences)
        for found in _FIELD.finditer(sentence.text)
    ]
    openings = Counter(keys[0] for keys in {tuple(keys) for _, keys, _ in fields} if keys[1:])
    for at, keys, value in fields:
        if keys and value.lower() in _STATES:
            # A word that opens several keys names their group, and replies leave it out.
            grouped = keys[1:] and openings[keys[0]] > 1 and keys[0] not in ("free", "non", "no")
            yield Switch(tuple(keys[1:] if grouped else keys), _STATES[value.lower()], at)
