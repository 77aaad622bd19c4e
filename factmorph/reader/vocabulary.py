"""The word lists of vocabulary.toml, and the classes of words that several rules share."""

import tomllib
from pathlib import Path

from factmorph.text import other_names
from factmorph.text.words import word_set

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
WORDS = {name: word_set(words) for name, words in _FILE["words"].items()}
PAIRS = {
    name: [pair.partition(":")[::2] for pair in pairs.split()]
    for name, pairs in _FILE["pairs"].items()
}
GROUPS: dict[str, list[str]] = _FILE["groups"]

PREPOSITIONS = WORDS["prepositions"]
AUXILIARIES = WORDS["auxiliaries"]
PRONOUNS = WORDS["pronouns"]
NEGATIONS = WORDS["negations"]
NOT_DENYING = WORDS["not_denying"]
FUNCTION_WORDS = WORDS["other_function_words"].union(
    PREPOSITIONS, AUXILIARIES, PRONOUNS, NEGATIONS, WORDS["question_words"], WORDS["adverbs"]
)
FILLERS = WORDS["fillers"]
DISCOURSE = WORDS["discourse"]
TITLES = WORDS["titles"]
KINDS = WORDS["kinds"]
INSTITUTIONS = WORDS["institutions"]
COUNTRY_OF = other_names.COUNTRY_OF
NATIONALITIES = WORDS["nationalities"] | set(COUNTRY_OF)
DISTINGUISHING = WORDS["distinguishing"]
UNITS = WORDS["units"]
