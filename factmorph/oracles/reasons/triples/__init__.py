"""The facts that a reply states, as triples of its own words."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from factmorph.oracles.reasons.triples.mentions import Gazetteer
from factmorph.reader.reply import sentences_of

_MOST_SENTENCES = 40
_LONGEST_SENTENCE = 600
_MARK_IN_A_TITLE = re.compile(r'[!?](?=["”]? [a-z])')
# These mention a claim without making it.
_UNASSERTED = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w+|statement|claim|question|option|mistaken\w*"
    r"|confused|(?:not|n't) (?:know|sure|certain|recall|remember)|unsure|might|may have|would"
    r"|could|is (?:false|incorrect|wrong|not true))\b"
)


class Stated(NamedTuple):
    subject: str
    relation: str
    """Empty where two names merely stand side by side, as in "Ulm, Germany"."""
    object: str
    holds: bool = True


class TripleExtractor(Protocol):
    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[Stated]]:
        """The triples of each sentence. They are one text, so a pronoun may point back."""


def reasons_in(reply: str, question: str, *, cut_off: bool) -> list[str]:
    """The sentences of the reply's list, or all of them if it has none."""
    sentences = sentences_of(_MARK_IN_A_TITLE.sub("", reply), question)
    if cut_off and not reply.rstrip().endswith("."):
        sentences = sentences[:-1]  # "is in Kyoto" may have been on its way to "Kyoto Prefecture".
    listed = [sentence for sentence in sentences if sentence.listed] or sentences
    texts = dict.fromkeys(s.text for s in listed if len(s.text) <= _LONGEST_SENTENCE)
    asserted = [text for text in texts if not _UNASSERTED.search(text[:1].lower() + text[1:])]
    return asserted[:_MOST_SENTENCES]
