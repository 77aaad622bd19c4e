"""Adding a check of its reasons to each reply of a run."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from factmorph.encoders.embedding import Embedder
from factmorph.errors import InvalidInput
from factmorph.oracles.reasons import ReasonChecker
from factmorph.oracles.reasons.parsers import (
    DEFAULT_CORENLP_URL,
    DependencyExtractor,
    OpenIEExtractor,
)
from factmorph.oracles.reasons.triples import EntityExtractor, TripleExtractor
from factmorph.runs.folder import Outcome
from factmorph.settings.jobs import Reasons


def open_checker(reasons: Reasons, device: str | None = None) -> ReasonChecker:
    """This loads the models and tries the server, so call it before any reply is paid for."""
    if reasons.corenlp_url and reasons.extractor != "corenlp":
        raise InvalidInput("--corenlp-url is for OpenIE. Add --extractor corenlp.")
    extractor: TripleExtractor
    if reasons.extractor == "corenlp":
        extractor = OpenIEExtractor(reasons.corenlp_url or DEFAULT_CORENLP_URL)
    else:
        extractor = DependencyExtractor() if reasons.extractor == "stanza" else EntityExtractor()
    return ReasonChecker(
        extractor, Embedder(reasons.embedder, device) if reasons.embedder else None
    )


def with_reasons_checked(outcomes: Iterable[Outcome], checker: ReasonChecker) -> Iterator[Outcome]:
    for _, group in groupby(outcomes, lambda outcome: outcome[0].family):
        members = list(group)
        family = list({case.qid: case for case, _ in members}.values())
        for case, result in members:
            check = checker.check(case, result.as_reply(), result.verdict, family)
            yield case, result.model_copy(update={"reasons": check})
