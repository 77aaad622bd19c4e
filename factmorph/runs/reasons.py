"""Adding a check of its reasons to each reply of a run."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from factmorph.encoders.embedding import Embedder
from factmorph.errors import InvalidInput
from factmorph.oracles.reasons import ReasonChecker
from factmorph.oracles.reasons.triples import TripleExtractor
from factmorph.oracles.reasons.triples.dependencies import DependencyExtractor
from factmorph.oracles.reasons.triples.entities import EntityExtractor
from factmorph.oracles.reasons.triples.openie import DEFAULT_CORENLP_URL, OpenIEExtractor
from factmorph.records.diagnoses import Extractor, ReasonSettings
from factmorph.runs.folder import Outcome
from factmorph.settings import Settings
from factmorph.settings.asking import DEFAULT_EMBEDDER


class Reasons(Settings):
    """How the facts that a model lists are read and compared with the evidence."""

    extractor: Extractor = "entities"
    embedder: str | None = DEFAULT_EMBEDDER
    """A sentence-transformers name or folder. With None, phrases match by their words alone."""
    corenlp_url: str | None = None

    @property
    def settings(self) -> ReasonSettings:
        return ReasonSettings(extractor=self.extractor, embedder=self.embedder)

    def checker(self) -> ReasonChecker:
        """This loads the models and tries the server, so call it before any reply is paid for."""
        if self.corenlp_url and self.extractor != "corenlp":
            raise InvalidInput("--corenlp-url is for OpenIE. Add --extractor corenlp.")
        return ReasonChecker(self._extractor(), Embedder(self.embedder) if self.embedder else None)

    def _extractor(self) -> TripleExtractor:
        if self.extractor == "corenlp":
            return OpenIEExtractor(self.corenlp_url or DEFAULT_CORENLP_URL)
        return DependencyExtractor() if self.extractor == "stanza" else EntityExtractor()


def with_reasons_checked(outcomes: Iterable[Outcome], checker: ReasonChecker) -> Iterator[Outcome]:
    for _, group in groupby(outcomes, lambda outcome: outcome[0].family):
        members = list(group)
        family = list({case.qid: case for case, _ in members}.values())
        for case, result in members:
            check = checker.check(case, result.as_reply(), result.verdict, family)
            yield case, result.model_copy(update={"reasons": check})
