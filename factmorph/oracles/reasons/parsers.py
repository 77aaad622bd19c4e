"""The extractors of triples that need stanza: its own parser, and a CoreNLP server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import requests

from factmorph.errors import BrokenRun, InvalidInput, require_extra
from factmorph.oracles.reasons.gazetteer import Gazetteer
from factmorph.oracles.reasons.triples import StatedTriple
from factmorph.reader.vocabulary import NEGATIONS, PRONOUNS
from factmorph.reader.words import words_of

_NAME_PARTS = ("compound", "flat", "nummod", "amod", "fixed")
_OBJECTS = ("obj", "obl", "xcomp")

DEFAULT_CORENLP_URL = "http://localhost:9000"
_PROPERTIES = {
    "annotators": "tokenize,ssplit,pos,lemma,depparse,natlog,openie",
    "ssplit.eolonly": "true",
    "outputFormat": "json",
}
_SECONDS_TO_COME_UP = 2


class DependencyExtractor:
    """From stanza's dependency parse, for text about entities that no case names."""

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

    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[StatedTriple]]:
        # With tokenize_no_ssplit, only a blank line ends a sentence.
        return document_triples(self._parse("\n\n".join(sentences))) if sentences else []


def document_triples(document: Any) -> list[list[StatedTriple]]:
    """The triples of each sentence of a parsed stanza document."""
    found: list[list[StatedTriple]] = []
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

    def triples(self) -> Iterator[StatedTriple]:
        for head in self._words:
            holds = not any(word.text.lower() in {*NEGATIONS, "n't"} for word in self._of(head))
            for subject in self._subjects(head):
                yield from (StatedTriple(*triple, holds) for triple in self._clause(subject, head))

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


class OpenIEExtractor:
    """From a CoreNLP server's OpenIE annotator, which is what Drowzee uses."""

    def __init__(self, url: str = DEFAULT_CORENLP_URL) -> None:
        require_extra("stanza", "stanza", needed_for="--extractor corenlp")
        from stanza.server import CoreNLPClient, StartServer

        if not url.startswith(("http://", "https://")):
            raise InvalidInput(f"The CoreNLP URL is not valid. Write it like {DEFAULT_CORENLP_URL}")
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._client = CoreNLPClient(start_server=StartServer.DONT_START, endpoint=url.rstrip("/"))
        self._client.CHECK_ALIVE_TIMEOUT = _SECONDS_TO_COME_UP
        try:
            self._annotated(["Rome is in Italy."])
        except BrokenRun as error:
            raise InvalidInput(
                f"{error} Start it, or give its address with --corenlp-url."
            ) from None

    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[StatedTriple]]:
        found = self._annotated(sentences) if sentences else []
        return [_with_polarity(*pair) for pair in zip(sentences, found, strict=True)]

    def _annotated(self, sentences: Sequence[str]) -> list[list[StatedTriple]]:
        from stanza.server import AnnotationException, PermanentlyFailedException

        try:
            document = self._client.annotate("\n".join(sentences), properties=_PROPERTIES)
            return [
                [StatedTriple(t["subject"], t["relation"], t["object"]) for t in sentence["openie"]]
                for _, sentence in zip(sentences, document["sentences"], strict=True)
            ]
        except (
            AnnotationException,
            PermanentlyFailedException,
            requests.RequestException,
        ) as error:
            cause = " ".join(str(error).split())[:200].rstrip(".")
        except (KeyError, TypeError, ValueError):
            cause = "its reply has no OpenIE triples for each sentence"
        raise BrokenRun(f"The CoreNLP server at {self._host} failed: {cause}.")


def _with_polarity(sentence: str, triples: list[StatedTriple]) -> list[StatedTriple]:
    """OpenIE may drop a "not". From a sentence with one, only triples that keep it are safe."""
    if NEGATIONS.isdisjoint(word.key for word in words_of(sentence)):
        return triples
    denied = []
    for triple in triples:
        words = words_of(triple.relation)
        if len(kept := [word.text for word in words if word.key not in NEGATIONS]) < len(words):
            denied.append(triple._replace(relation=" ".join(kept), holds=False))
    return denied
