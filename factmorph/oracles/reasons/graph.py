"""What a case proves, as a graph that a model's reasons can be laid over."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factmorph.facts.catalogue import load_catalogue
from factmorph.oracles.reasons.phrases import Phrase, catalogue_phrases, phrase_in
from factmorph.oracles.reasons.triples.mentions import Gazetteer
from factmorph.records.cases import Case, Proof
from factmorph.text.dates import year_of


class Edge(NamedTuple):
    """One way of putting a step. "A contains B" and "B is in A" are two edges of one step."""

    subject: str
    relation: str
    object: str
    phrases: tuple[Phrase, ...]
    step: Proof
    is_entailed: bool
    """It follows from the step's claim."""
    entails: bool


class Evidence:
    def __init__(self, case: Case, family: Sequence[Case] = ()) -> None:
        """The other cases of the family tell of more claims that are proved true or false."""
        self._catalogue = load_catalogue()
        self._names = {id_: names for c in (*family, case) for id_, names in c.names.items()}
        own = list(case.proof.steps() if case.proof else self._bare_evidence(case))
        others = (proof for c in (case, *family) for proof in (c.proof, *c.refutations) if proof)
        steps = [*own, *self._rivals(case), *(s for proof in others for s in proof.steps())]
        claims = {(s.fact, s.holds): s for s in reversed(steps) if self._is_claim(s)}
        self.facts = [
            claims[key] for key in dict.fromkeys((s.fact, True) for s in own if s.rule == "fact")
        ]
        """The recorded facts that the answer rests on."""
        self.conclusion = case.proof if case.proof and case.proof.rule != "fact" else None
        entities = (end for step in claims.values() for end in step.fact[::2])
        self.known = Gazetteer({end: self._names[end] for end in entities if end in self._names})
        self.edges = [edge for step in claims.values() for edge in self._edges(step)]

    def ends(self, step: Proof) -> tuple[str, str]:
        subject, _, object_ = step.fact
        year = None if object_ in self._names else year_of(object_)
        return subject, object_ if year is None else str(abs(year))

    def label(self, node: str) -> str:
        return self._names.get(node, (node,))[0]

    def sentence(self, step: Proof) -> str:
        denied = "" if step.holds else "not: "
        return step.statement or f"{denied}{' / '.join(map(self.label, step.fact))}."

    def _is_claim(self, step: Proof) -> bool:
        """Formulas and bookkeeping are no triples that a reply could state."""
        return step.rule in ("fact", "rival") or bool(step.statement and step.rule != "formula")

    def _bare_evidence(self, case: Case) -> Iterator[Proof]:
        for subject, name, object_ in case.evidence:
            id_ = self._catalogue.resolve(name) or name
            self._names |= {subject: (subject,), id_: (name,)}
            if year_of(object_) is None:
                self._names[object_] = (object_,)
            yield Proof(rule="fact", fact=(subject, id_, object_))

    def _rivals(self, case: Case) -> Iterator[Proof]:
        labels = {names[0] for names in self._names.values() if names}
        for rival in case.rivals if case.claim else ():
            if case.claim and rival not in labels and not rival[0].isdecimal():
                self._names[rival] = (rival,)
                fact = case.claim.subject, case.claim.relation, rival
                yield Proof(rule="rival", fact=fact, holds=False)

    def _edges(self, step: Proof) -> Iterable[Edge]:
        id_, (subject, object_) = step.fact[1], self.ends(step)
        affirmed = step.statement if step.holds else step.denial
        own = phrase_in(affirmed, self.known, subject, object_)
        if id_ not in self._catalogue.relations:
            own += (Phrase(name, flipped=False) for name in self._names.get(id_, (id_,)))
            return [Edge(subject, id_, object_, tuple(own), step, is_entailed=True, entails=True)]
        weaker, stronger = self._catalogue.entailed[id_], self._catalogue.readings[id_]
        return [
            Edge(
                object_ if flipped else subject,
                other,
                subject if flipped else object_,
                catalogue_phrases(other) or tuple(own if other == id_ else ()),
                step,
                is_entailed=(other, flipped) in weaker,
                entails=(other, flipped) in stronger,
            )
            for other, flipped in dict.fromkeys((*weaker, *stronger))
        ]
