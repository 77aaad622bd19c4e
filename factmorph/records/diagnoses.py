"""Why a model failed a case."""

from typing import Literal, get_args

from factmorph.records.base import Record
from factmorph.records.cases import Triple
from factmorph.records.refutations import StaleDocument
from factmorph.records.verdicts import Label

RetrievalCause = Literal[
    "not_retrieved", "stale_document", "retrieved_and_contradicted", "retrieved_and_unused"
]
"""These follow from a reply's contexts, and the other causes from follow-up questions."""
RETRIEVAL_CAUSES: tuple[RetrievalCause, ...] = get_args(RetrievalCause)
Cause = Literal[
    "missing_fact", "faulty_inference", "wording", "bias", "undetermined", RetrievalCause
]
Retrieval = Literal["retrieved", "not_retrieved", "stale", "unclear"]
RETRIEVALS: tuple[Retrieval, ...] = get_args(Retrieval)
ReasonOutcome = Literal["correct", "knowledge_error", "inference_error", "both", "unverified"]
Extractor = Literal["entities", "stanza", "corenlp"]


class Probed(Record):
    """One follow-up question about a step of the proof, and how it was answered."""

    question: str
    answer: str
    read: str | None
    verdict: Label


class Diagnosis(Record):
    cause: Cause
    explanation: str
    smallest_question: str = ""
    facts: tuple[Triple, ...] = ()
    """By id, the recorded facts that the model lacks, or the step that it fails to infer."""
    probes: tuple[Probed, ...] = ()


class FactSighting(Record):
    fact: Triple
    """By its labels."""
    outcome: Retrieval
    context: int | None = None
    """Counted from 1: the context that holds it, or may, or else one that names its subject."""
    quote: str = ""


class RetrievalCheck(Record):
    """Whether a reply's contexts hold all the facts that the case rests on."""

    outcome: Retrieval
    explanation: str
    facts: tuple[FactSighting, ...] = ()
    stale: tuple[StaleDocument, ...] = ()
    """All that the contexts say against the user's facts, needed here or not."""


class ReasonCheck(Record):
    """How the facts that a model says it used compare with the evidence."""

    outcome: ReasonOutcome
    explanation: str
    triples: tuple[Triple, ...] = ()
    nodes: float | None = None
    """The share of the evidence's entities and years that the reasons name."""
    edges: float | None = None
    """Of the evidence's facts whose two ends they name, the share that they state."""


class ReasonSettings(Record):
    """All that a check of reasons depends on, besides the case and the reply."""

    extractor: Extractor
    embedder: str | None
