"""What a case proves, as a graph, and a reply's triples laid over it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factmorph.facts.catalogue import load_catalogue
from factmorph.oracles.reasons.gazetteer import Gazetteer
from factmorph.oracles.reasons.phrases import (
    Phrase,
    PhraseFit,
    PhraseMatcher,
    catalogue_phrases,
    phrase_in,
)
from factmorph.records.cases import Case, Proof
from factmorph.text.dates import year_of

_PAST = frozenset({"was", "were", "had", "former", "served"})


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
        is_formula = step.rule in ("formula", "count", "foremost")
        return step.rule in ("fact", "rival") or bool(step.statement and not is_formula)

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


class Link(NamedTuple):
    """A stated triple. Each end is a node of the evidence, a year, or the reply's own words."""

    subject: str
    relation: str
    object: str
    holds: bool
    sentence: str


class Fault(NamedTuple):
    link: Link
    step: Proof
    """The step that it goes against."""
    of_inference: bool


class Comparison:
    """Which facts of the evidence a reply's triples state, and which they contradict."""

    def __init__(
        self, links: list[Link], evidence: Evidence, matcher: PhraseMatcher, *, answered_right: bool
    ) -> None:
        self._evidence, self._matcher, self._links = evidence, matcher, links
        self._answered_right = answered_right
        self._relations = load_catalogue().relations
        agreeing = {link: list(self._steps_agreeing_with(link)) for link in links}
        self.stated = [f for f in evidence.facts if any(f in steps for steps in agreeing.values())]
        faults = (next(self._faults(link), None) for link in links if not agreeing[link])
        self.faults = [fault for fault in faults if fault]
        # To repeat the question's claim names its entities without showing any knowledge of them.
        asked = set(evidence.ends(evidence.conclusion)) if evidence.conclusion else set()
        direct = any(set(evidence.ends(fact)) == asked for fact in evidence.facts)
        named = {end for x in links if direct or {*x[:3:2]} != asked for end in x[:3:2]}
        nodes = dict.fromkeys(end for fact in evidence.facts for end in evidence.ends(fact))
        self.unnamed = [node for node in nodes if node not in named]
        self.node_share = 1 - len(self.unnamed) / len(nodes)
        within_reach = [fact for fact in evidence.facts if named.issuperset(evidence.ends(fact))]
        self.unlinked = [fact for fact in within_reach if fact not in self.stated]
        self.edge_share = 1 - len(self.unlinked) / len(within_reach) if within_reach else None

    def _edges_for(self, link: Link) -> Iterator[tuple[Edge, PhraseFit, str, str]]:
        """Each edge whose relation the link may state, with the link's ends in the edge's order."""
        for edge in self._evidence.edges:
            if {edge.subject, edge.object}.isdisjoint((link.subject, link.object)):
                continue
            for fit in sorted(self._matcher.fits(link.relation, edge.phrases)):
                ends = (link.object, link.subject) if fit.flipped else (link.subject, link.object)
                yield edge, fit, *ends

    def _steps_agreeing_with(self, link: Link) -> Iterator[Proof]:
        for edge, fit, *ends in self._edges_for(link):
            agrees = ends == [edge.subject, edge.object] and link.holds == edge.step.holds
            if agrees and (fit.sure or not self._is_sure_of_another(link)):
                yield edge.step
        for fact in self._evidence.facts:
            # "Lived from 1909 to 2002" states both dates, in the words of neither relation.
            dated = link.object.isdecimal() and (link.subject, link.object) == self._evidence.ends(
                fact
            )
            if dated and link.holds and not self._is_sure_of_another(link):
                yield fact

    def _is_sure_of_another(self, link: Link) -> bool:
        return any(
            fit.sure and subject == e.subject for e, fit, subject, _ in self._edges_for(link)
        )

    def _faults(self, link: Link) -> Iterator[Fault]:
        for edge, fit, subject, object_ in self._edges_for(link):
            step = edge.step
            if not fit.sure:
                continue
            if (subject, object_) == (edge.subject, edge.object):
                if edge.is_entailed if step.holds else edge.entails:
                    yield Fault(link, step, self._follows_from_its_own_facts(step))
            elif link.holds and step.holds and edge.is_entailed:
                backwards = (object_, subject) == (edge.subject, edge.object)
                if backwards and self._is_one_way(edge):
                    yield Fault(link, step, of_inference=True)
                elif subject == edge.subject and self._rules_out(edge, object_, link):
                    yield Fault(link, step, of_inference=False)

    def _follows_from_its_own_facts(self, step: Proof) -> bool:
        """To deny a derived step is a slip of inference only if the model has its premises."""
        facts = [premise.fact for premise in step.steps() if premise.rule == "fact"]
        stated = {fact.fact for fact in self.stated}
        return step.rule != "fact" and bool(facts) and stated.issuperset(facts)

    def _is_one_way(self, edge: Edge) -> bool:
        r = self._relations.get(edge.relation)
        return bool(r and (r.acyclic or r.nests or r.one_value or r.inverse) and not r.symmetric)

    def _rules_out(self, edge: Edge, value: str, link: Link) -> bool:
        """Whether the evidence leaves no room for another value. Most relations have room."""
        relation = self._relations.get(edge.relation)
        if not relation or value.isdecimal() != edge.object.isdecimal():
            return False
        if relation.changes and not _PAST.isdisjoint(link.relation.split()):
            return False  # Kyoto was the capital of Japan.
        if relation.one_value and not (relation.within or relation.earliest):
            return True
        if not (relation.one_value or relation.nests or relation.within or relation.earliest):
            return False
        if edge.step not in self._evidence.facts or edge.step in self.stated:
            return False
        # Kyoto is in Kansai too, so another place counts only as a stand-in for the needed one.
        is_bridge = any(other.subject == value and other.relation for other in self._links)
        kinds = {name.split()[-1] for name in map(self._evidence.label, (value, edge.object))}
        return value.isdecimal() or not self._answered_right or is_bridge or len(kinds) == 1
