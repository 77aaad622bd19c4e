"""Triples from stanza's dependency parse, for text about entities that no case names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from factmorph.errors import InvalidInput, require_extra
from factmorph.oracles.reasons.triples import Stated
from factmorph.oracles.reasons.triples.mentions import Gazetteer
from factmorph.reader.vocabulary import NEGATIONS, PRONOUNS

_NAME_PARTS = ("compound", "flat", "nummod", "amod", "fixed")
_OBJECTS = ("obj", "obl", "xcomp")


class DependencyExtractor:
    def __init__(self) -> None:
        require_extra("stanza", "stanza", needed_for="--extractor stanza")
        import stanza

        try:
            self._parse = stanza.Pipeline(
                "en",
                processors="tokenize,mwt,pos,lemma,depparse",
                tokenize_no_ssplit=True,
                download_method=None,
                verbose=False,
            )
        except FileNotFoundError as error:
            raise InvalidInput(
                "stanza's English models are not installed. Get them with: "
                """python -c 'import stanza; stanza.download("en")'"""
            ) from error

    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[Stated]]:
        # With tokenize_no_ssplit, only a blank line ends a sentence.
        return document_triples(self._parse("\n\n".join(sentences))) if sentences else []


def document_triples(document: Any) -> list[list[Stated]]:
    """The triples of each sentence of a parsed stanza document."""
    found: list[list[Stated]] = []
    topic = ""
    for sentence in document.sentences:
        tree = _Tree(sentence.words, topic)
        found.append(list(tree.triples()))
        topic = tree.topic()
    return found


class _Tree:
    """One sentence in Universal Dependencies."""

    def __init__(self, words: Sequence[Any], earlier_topic: str) -> None:
        self._words, self._earlier_topic = words, earlier_topic
        self._children: dict[int, list[Any]] = defaultdict(list)
        for word in words:
            self._children[word.head].append(word)

    def topic(self) -> str:
        subjects = (s for root in self._children[0] for s in self._subjects(root))
        return next(map(self._name, subjects), self._earlier_topic)

    def triples(self) -> Iterator[Stated]:
        for head in self._words:
            holds = not any(word.text.lower() in {*NEGATIONS, "n't"} for word in self._of(head))
            for subject in self._subjects(head):
                yield from (Stated(*triple, holds) for triple in self._clause(subject, head))

    def _clause(self, subject: Any, head: Any) -> Iterator[tuple[str, str, str]]:
        name = self._name(subject)
        helpers = [word.text for word in self._of(head, "aux", "cop")]
        if not self._of(head, "cop"):
            verb = [*helpers, head.text, *(word.text for word in self._of(head, "compound:prt"))]
            for object_ in self._of(head, *_OBJECTS):
                yield from self._towards(name, verb, object_)
        elif self._of(head, "case"):  # Kyoto is in Japan.
            yield from self._towards(name, helpers, head)
        elif subject.upos == "NOUN" and (owners := self._of(subject, "nmod")):
            # The capital of Japan is Tokyo.
            yield self._name(head), f"is {subject.text} of", self._name(owners[0])
        elif complements := self._of(head, "nmod", "obl"):  # Tokyo is the capital of Japan.
            for object_ in complements:
                yield from self._towards(name, [*helpers, head.text], object_)
        else:
            yield name, " ".join(helpers), self._name(head)

    def _towards(self, name: str, verb: list[str], object_: Any) -> Iterator[tuple[str, str, str]]:
        owned = object_.deprel == "nmod:poss"
        marks = ["of"] if owned else [word.text for word in self._of(object_, "case")]
        for each in self._with_conjuncts(object_):
            yield name, " ".join([*verb, *marks]), self._name(each)

    def _subjects(self, head: Any) -> list[Any]:
        """A relative clause takes the noun that it describes; a second verb, that of the first."""
        parent, subjects = self._words[head.head - 1], self._of(head, "nsubj")
        if head.deprel.startswith("acl") and all(word.upos == "PRON" for word in subjects):
            # In "Amistad is a film directed by Spielberg", the film is Amistad.
            is_a = parent.upos == "NOUN" and self._of(parent, "cop")
            return self._subjects(parent) if is_a else [parent]
        if (
            head.deprel == "conj"
            and not subjects
            and (head.upos == "VERB" or self._of(head, "cop"))
        ):
            return self._subjects(parent)
        return [each for subject in subjects for each in self._with_conjuncts(subject)]

    def _with_conjuncts(self, word: Any) -> list[Any]:
        nouns = (w for w in self._of(word, "conj") if w.upos != "VERB" and not self._of(w, "cop"))
        return [word, *nouns]

    def _name(self, head: Any) -> str:
        if head.text.lower() in PRONOUNS:
            return self._earlier_topic or head.text
        return " ".join(word.text for word in sorted(self._phrase(head), key=lambda w: w.id))

    def _phrase(self, head: Any) -> Iterator[Any]:
        yield head
        for part in self._of(head, *_NAME_PARTS):
            yield from self._phrase(part)
        for part in self._of(head, "nmod"):  # United States of America; March 14, 1879
            marks = self._of(part, "case")
            if [word.text for word in marks] == ["of"] or (not marks and part.upos == "NUM"):
                yield from (*marks, *self._phrase(part))

    def _of(self, head: Any, *relations: str) -> list[Any]:
        """The dependents by these relations or their subtypes, or all of them."""
        return [
            word
            for word in self._children[head.id]
            if not relations or word.deprel in relations or word.deprel.split(":")[0] in relations
        ]
