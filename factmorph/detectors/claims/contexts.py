"""Contexts as sentences to look things up in. JSON and tables become a sentence for each fact."""

import ast
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from factmorph.detectors.claims.evidence import Sentence, sentences_of
from factmorph.detectors.claims.terms import Terms, is_english, terms_of
from factmorph.retrieval import Passage
from factmorph.retrieval.documents import markdown_paragraphs
from factmorph.text.sentences import split_sentences

_LINK = re.compile(
    r"(?:[-*] )?(?:\[[^\[\]\n]{0,200}\]\(\S+\)|<?(?:\w{2,10}://|www\.)\S+"
    r"|[\w./\\-]{1,300}\.[a-z]{2,5}(?:[#?]\S*)?)[,;]?"
)
_FENCE = re.compile(r"\A```\w*\n|\n```\Z")
_NAMING = ("name", "title", "product", "productname", "label")
_INSIDE_A_KEY = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_FIELD = re.compile(r"(?:^|; )(?P<key>[^:;.]{1,80}): (?P<value>[^;]{0,80}?)\.?(?=; |$)")
_STATES = (
    dict.fromkeys(("yes", "true"), True)
    | dict.fromkeys(("no", "false", "none"), False)
    | dict.fromkeys(("unknown", "null", "n/a"), None)
)
_OWN_LINE = re.compile(r"[^:.|]{1,40}: ")
_DEEPEST = 20


class Switch(NamedTuple):
    """A field that is yes, no or unknown, such as "Outdoor seating: no"."""

    keys: tuple[str, ...]
    state: bool | None
    sentence: int


class Contexts:
    def __init__(self, evidence: Sequence[Passage]) -> None:
        self.sentences = sentences_of(part for each in evidence for part in _readable(each))
        self.terms: list[Terms] = [terms_of(each.text) for each in self.sentences]
        headings = {x.heading: terms_of(x.heading) for x in self.sentences}
        self.keys = [
            terms.keys | headings[each.heading].keys
            for each, terms in zip(self.sentences, self.terms, strict=True)
        ]
        self.holding: dict[str, list[int]] = defaultdict(list)
        for at, keys in enumerate(self.keys):
            for key in keys:
                self.holding[key].append(at)
        self.figures = [
            (at, figure)
            for at, (each, terms) in enumerate(zip(self.sentences, self.terms, strict=True))
            for figure in (*terms.figures, *headings[each.heading].figures)
        ]
        self.switches = list(_switches(self.sentences))
        self.is_english = is_english(" ".join(each.text for each in self.sentences[:50]))

    def rarity(self, key: str) -> float:
        return math.log(1 + (len(self.sentences) + 1) / (len(self.holding.get(key, ())) + 1))

    def overlaps(self, wanted: Mapping[str, float]) -> Counter[int]:
        """For each sentence, the weight of the wanted stems that it has. Rare ones count more."""
        found: Counter[int] = Counter()
        for key, weight in wanted.items():
            worth = weight * self.rarity(key)
            for at in self.holding.get(key, ()):
                found[at] += worth  # type: ignore[assignment]
        return found


def contexts_of(evidence: Iterable[Passage | str]) -> Contexts:
    """Plain texts get the ids 1, 2 and so on."""
    numbered = enumerate(evidence, 1)
    return _indexed(tuple(Passage(str(n), "", x) if isinstance(x, str) else x for n, x in numbered))


_indexed = lru_cache(maxsize=8)(Contexts)


def _readable(passage: Passage) -> Iterator[Passage]:
    text = passage.text.strip()
    if (data := _structure(text)) is not None:
        for name, fact in _facts(data, passage.title, "", 0):
            yield Passage(passage.id, name, fact, tuple(split_sentences(fact)))
    elif passage.sentences:
        yield passage
    else:
        for title, paragraph in markdown_paragraphs(_lines(text), passage.title):
            yield replace(passage, title=title, text=paragraph)


def _lines(text: str) -> Iterator[str]:
    """Without those that are only a link. Fields on lines of their own stay apart."""
    for line in map(str.strip, text.splitlines()):
        if not all(map(_LINK.fullmatch, line.split())) and not _LINK.fullmatch(line):
            yield f"- {line}" if _OWN_LINE.match(line) and line[0].isalpha() else line
        else:
            yield ""


def _structure(text: str) -> object:
    """JSON, JSON Lines or what Python prints of a dict. None for anything else."""
    text = _FENCE.sub("", text)
    if not (text.startswith(("{", "[")) and text.endswith(("}", "]"))):
        return None
    for read in (json.loads, ast.literal_eval, lambda x: list(map(json.loads, x.splitlines()))):
        try:
            return read(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _facts(data: object, name: str, key: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each value after its key, with the name of the record that it belongs to."""
    if depth > _DEEPEST:
        return
    if isinstance(data, dict):
        names = (x for k, x in data.items() if str(k).lower().replace("_", "") in _NAMING)
        own = next((x for x in names if isinstance(x, str)), "")
        for inner, value in data.items():
            said = _INSIDE_A_KEY.sub(" ", str(inner)).strip()
            path = said if own or not key else f"{key.rpartition(', ')[2]}, {said}"
            yield from _facts(value, own or name, path, depth + 1)
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _facts(item, name, key, depth + 1)
    elif not _LINK.fullmatch(value := _in_words(data)):
        yield name, f"{key}: {value}" if key else value


def _in_words(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {True: "yes", False: "no", None: "unknown"}[value]
    return str(value)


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
