"""The word lists of words.toml."""

import re
import tomllib
from importlib.resources import files

PAGE_WORDS: dict[str, frozenset[str]] = {
    name: frozenset(word.replace("_", " ") for word in words.split())
    for name, words in tomllib.loads(
        files("factmorph.facts.sources.pages").joinpath("words.toml").read_text("utf-8")
    ).items()
}


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+(?:['.]\w+)*", text.casefold().replace("’", "'"))


def has_phrase(text: str, name: str) -> bool:
    """Whether the text has a word or a phrase of the list."""
    spaced = f" {' '.join(words_of(text))} "
    return any(f" {phrase.rstrip('.')} " in spaced for phrase in PAGE_WORDS[name])


def is_a_sentence(text: str) -> bool:
    """Rules cannot tell whether a sentence has been put in other words, so it is no key."""
    words = re.findall(r"[\w'’@.-]+", text)
    if len(words) < 2:
        return False
    plain = [word.rstrip(".") for word in words if not word.isupper() and word != "May"]
    has_a_clause = not PAGE_WORDS["clauses"].isdisjoint(words_of(" ".join(plain)))
    opens_with_a_verb = words[0].lower() in PAGE_WORDS["verbs"] and words[1].islower()
    is_closed = re.search(r"(?:[a-z]{4}\.|[?!:…])[\"”)]?$", text) is not None
    is_a_description = (
        sum(x.islower() and len(x) > 3 for x in words) > 3 and not words[0].isdecimal()
    )
    return len(words) > 2 and (has_a_clause or opens_with_a_verb or is_closed or is_a_description)
