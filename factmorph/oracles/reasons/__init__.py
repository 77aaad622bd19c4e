"""Drowzee's reasoning oracle: the facts that a model says it used, set against the evidence."""

import re
from collections.abc import Sequence

from factmorph.encoders.embedding import Embedder
from factmorph.oracles.reasons.gazetteer import Gazetteer, key_of
from factmorph.oracles.reasons.graph import Comparison, Evidence, Fault, Link
from factmorph.oracles.reasons.phrases import PhraseMatcher
from factmorph.oracles.reasons.triples import StatedTriple, TripleExtractor, reasons_in
from factmorph.reader.commitments import quoted
from factmorph.records.cases import Case
from factmorph.records.diagnoses import ReasonCheck, ReasonOutcome
from factmorph.records.replies import Reply
from factmorph.records.verdicts import Label
from factmorph.text.thinking import separate_thinking

__all__ = ["ReasonChecker"]

_ENOUGH = 0.8
"""Drowzee's threshold, for both nodes and edges."""
_SAME_NAME = 0.95
"""A cosine. North and South Dakota reach 0.9."""


class ReasonChecker:
    def __init__(self, extractor: TripleExtractor, embedder: Embedder | None) -> None:
        self._extractor, self._embedder = extractor, embedder
        self._matcher = PhraseMatcher(embedder)

    def check(
        self, case: Case, reply: Reply, verdict: Label, family: Sequence[Case] = ()
    ) -> ReasonCheck | None:
        """None unless the reply commits to an answer."""
        if verdict not in ("correct", "hallucinated"):
            return None
        evidence, cut_off = Evidence(case, family), reply.finish == "length"
        if not evidence.facts:
            return ReasonCheck(outcome="unverified", explanation="The case has no evidence.")
        sentences = reasons_in(separate_thinking(reply.text).text, case.question, cut_off=cut_off)
        found = self._extractor.triples(sentences, evidence.known)
        stated = [
            (s, text) for text, triples in zip(sentences, found, strict=True) for s in triples
        ]
        if not stated:
            return ReasonCheck(outcome="unverified", explanation="The reply states no facts.")
        links = [self._link(triple, text, evidence.known) for triple, text in stated]
        right = verdict == "correct"
        compared = Comparison(links, evidence, self._matcher, answered_right=right)
        outcome, explanation = _classify(compared, evidence, right=right, cut_off=cut_off)
        return ReasonCheck(
            outcome=outcome,
            explanation=explanation,
            triples=tuple(
                dict.fromkeys(
                    (s.subject, s.relation if s.holds else f"not: {s.relation}", s.object)
                    for s, _ in stated
                )
            ),
            nodes=round(compared.node_share, 3),
            edges=None if compared.edge_share is None else round(compared.edge_share, 3),
        )

    def _link(self, stated: StatedTriple, sentence: str, known: Gazetteer) -> Link:
        subject, object_ = self._node(stated.subject, known), self._node(stated.object, known)
        return Link(subject, stated.relation, object_, stated.holds, sentence)

    def _node(self, text: str, known: Gazetteer) -> str:
        mention = known.first_in(text)
        if mention and mention.node:
            return mention.node
        name = mention.text if mention else text
        alike = [
            (node, label)
            for node, labels in known.names.items()
            for label in labels
            if _numbers(label) == _numbers(name)  # Philip II and Philip III embed alike.
        ]
        if not (self._embedder and alike):
            return name
        cosines = self._embedder.similarities(name, [label for _, label in alike])
        cosine, (node, _) = max(zip(cosines, alike, strict=True))
        return node if cosine >= _SAME_NAME else name


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", " ".join(key_of(name)))


def _classify(
    compared: Comparison, evidence: Evidence, *, right: bool, cut_off: bool
) -> tuple[ReasonOutcome, str]:
    knowledge = [_against(f, evidence) for f in compared.faults if not f.of_inference]
    inference = [_against(f, evidence) for f in compared.faults if f.of_inference]
    gaps = _gaps(compared, evidence)
    if right and (knowledge or inference):
        return _outcome(knowledge, inference, "The answer is right, for a false reason. ")
    if right and not any(gaps):
        return "correct", "It states the facts of the evidence, and nothing that goes against it."
    if right or (cut_off and any(gaps) and not compared.faults):
        cause = "Nothing in its reasons goes against the evidence" if right else "It was cut off"
        return "unverified", " ".join([f"{cause}, but they do not cover it.", *filter(None, gaps)])
    if not cut_off:
        knowledge = knowledge or list(filter(None, gaps[:1]))
        # A false fact already accounts for the true one that is not there.
        inference = inference or list(filter(None, [] if compared.faults else gaps[1:]))
    if not (knowledge or inference):
        return "inference_error", "It states the facts of the evidence, and still answers wrongly."
    return _outcome(knowledge, inference)


def _gaps(compared: Comparison, evidence: Evidence) -> tuple[str, str]:
    """What is wrong with the nodes, and with the edges, where their share is too low."""
    nodes = edges = ""
    if compared.node_share < _ENOUGH:
        nodes = f"It gives no fact about {', '.join(map(evidence.label, compared.unnamed))}."
    if compared.edge_share is not None and compared.edge_share < _ENOUGH:
        edges = f"It names both ends, but does not state: {evidence.sentence(compared.unlinked[0])}"
    return nodes, edges


def _outcome(
    knowledge: list[str], inference: list[str], lead: str = ""
) -> tuple[ReasonOutcome, str]:
    explanation = lead + " ".join([*knowledge[:1], *inference[:1]])
    if knowledge and inference:
        return "both", explanation
    return "knowledge_error" if knowledge else "inference_error", explanation


def _against(fault: Fault, evidence: Evidence) -> str:
    said = quoted(fault.link.sentence.rstrip("."))
    return f"It says {said}, where the evidence has: {evidence.sentence(fault.step)}"
