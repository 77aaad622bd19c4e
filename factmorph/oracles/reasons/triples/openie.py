"""Triples from a CoreNLP server's OpenIE annotator, which is what Drowzee uses."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import requests

from factmorph.errors import BrokenRun, InvalidInput, require_extra
from factmorph.oracles.reasons.triples import Stated
from factmorph.oracles.reasons.triples.mentions import Gazetteer
from factmorph.reader.vocabulary import NEGATIONS
from factmorph.reader.words import words_of

DEFAULT_CORENLP_URL = "http://localhost:9000"

_PROPERTIES = {
    "annotators": "tokenize,ssplit,pos,lemma,depparse,natlog,openie",
    "ssplit.eolonly": "true",
    "outputFormat": "json",
}
_SECONDS_TO_COME_UP = 2


class OpenIEExtractor:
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

    def triples(self, sentences: Sequence[str], known: Gazetteer) -> list[list[Stated]]:
        found = self._annotated(sentences) if sentences else []
        return [_with_polarity(*pair) for pair in zip(sentences, found, strict=True)]

    def _annotated(self, sentences: Sequence[str]) -> list[list[Stated]]:
        from stanza.server import AnnotationException, PermanentlyFailedException

        try:
            document = self._client.annotate("\n".join(sentences), properties=_PROPERTIES)
            return [
                [Stated(t["subject"], t["relation"], t["object"]) for t in sentence["openie"]]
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


def _with_polarity(sentence: str, triples: list[Stated]) -> list[Stated]:
    """OpenIE may drop a "not". From a sentence with one, only triples that keep it are safe."""
    if NEGATIONS.isdisjoint(word.key for word in words_of(sentence)):
        return triples
    denied = []
    for triple in triples:
        words = words_of(triple.relation)
        if len(kept := [word.text for word in words if word.key not in NEGATIONS]) < len(words):
            denied.append(triple._replace(relation=" ".join(kept), holds=False))
    return denied
