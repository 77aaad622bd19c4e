"""What a yes/no or true/false case asks the model to affirm or deny."""

from collections.abc import Sequence
from functools import cached_property

from factmorph.reader.sentences import asked_sentence
from factmorph.reader.spans import Span, names_in
from factmorph.reader.vocabulary import NEGATIONS, vocabulary
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case

_SYNONYMS = """
    before earlier older prior preceded
    after later younger
    contain include including
    begin start
    released published
    created made produced
    founded established formed
    discovered invented
    based headquartered headquarters
    belong classified member part
    married wife husband spouse
"""
_SENSE = {
    word.stem: group[0].stem
    for group in map(words_of, _SYNONYMS.strip().splitlines())
    for word in group
}
BEFORE, AFTER = (word.stem for word in words_of("before after"))
_LIGHT = vocabulary(
    """share shares ever point exactly directly direct indirect mainly necessarily always territory
    year serve serves among originally someone person come came out date dates take took place
    happen happened occur occurred other"""
)
"""Words that a restatement can leave out."""


def sense(word: Word) -> str:
    return _SENSE.get(word.stem, word.stem)


class Statement:
    def __init__(self, case: Case) -> None:
        self.case = case

    def answer(self, affirms: bool) -> str:
        return self.case.traits.words[not affirms]

    @cached_property
    def words(self) -> list[Word]:
        return words_of(asked_sentence(self.case.question))

    @cached_property
    def negations(self) -> int:
        """A capitalised No or Never is part of a title."""
        plain = (w.key for w in self.words if not w.text.istitle() or w.key == "neither")
        return sum(key in NEGATIONS and key != "nor" for key in plain)

    @property
    def is_negative(self) -> bool:
        return self.negations % 2 == 1

    @cached_property
    def names(self) -> list[Span]:
        return names_in(self.words)

    @cached_property
    def predicate(self) -> list[set[str]]:
        """What is said of the names. A restatement needs one sense from each set."""
        named = {at for name in self.names for at in range(name.first, name.last + 1)}
        named |= {at for name in self.names for at in _descriptor(self.words, name)}
        senses: list[set[str]] = []
        for at, word in enumerate(self.words):
            is_telling = word.is_content or sense(word) in (BEFORE, AFTER)
            if at in named or not is_telling or word.key in _LIGHT:
                continue
            if senses and self.words[at - 1].key == "or":
                senses[-1].add(sense(word))
            else:
                senses.append({sense(word)})
        return senses

    def aliases(self, keys: list[str]) -> list[list[str]]:
        """Every spelling of the thing in the proof that has this one."""
        return next((spellings for spellings in self._known_names if keys in spellings), [])

    @cached_property
    def _known_names(self) -> list[list[list[str]]]:
        return [
            [[word.key for word in words] for words in map(words_of, names) if names_in(words)]
            for names in self.case.names.values()
        ]


def _descriptor(words: Sequence[Word], name: Span) -> range:
    """Where "the band" or "the programming language" stands before a name."""
    first = words[name.first]
    if not first.is_proper or (first.article and '"' not in first.gap):
        return range(0)
    for at in range(name.first - 1, max(name.first - 3, 0) - 1, -1):
        if not words[at].is_content or (words[at + 1].article and at + 1 < name.first):
            break
        if words[at].article == "the":
            return range(at, name.first)
    return range(0)
