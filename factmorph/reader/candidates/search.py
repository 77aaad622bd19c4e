"""The search of a reply's clauses for the known answers, and for other names and numbers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from factmorph.reader.candidates import LONGEST_CLAUSE, Candidate, Exchange, role_of
from factmorph.reader.candidates.filters import filtered
from factmorph.reader.candidates.quantities import Quantity, amounts_in, quantities_in
from factmorph.reader.reply import Sentence, asserted_clauses
from factmorph.reader.vocabulary import NEGATIONS
from factmorph.reader.words import Fit, Span, Word, is_bare, names_in, words_of
from factmorph.records.cases import Case

_RANK: dict[Fit | None, int] = {"exact": 0, "partial": 1, "lookalike": 2}


def find_candidates(exchange: Exchange) -> list[Candidate]:
    """In the order of the reply."""
    return [
        found
        for index, sentence in enumerate(exchange.sentences)
        for clause in asserted_clauses(sentence)
        for found in _ClauseSearch(exchange, index, clause).candidates()
    ]


class _ClauseSearch:
    def __init__(self, exchange: Exchange, sentence: int, clause: Sentence) -> None:
        self._exchange, self._clause = exchange, clause
        self._words = clause.words[:LONGEST_CLAUSE]
        self._quantities = list(quantities_in(self._words))
        self._at = partial(Candidate, sentence, clause)

    def candidates(self) -> Iterator[Candidate]:
        known = list(self._known())
        found = [c for c in known if c.fit != "lookalike"]
        alike = [c.span for c in known if c.fit == "lookalike"]
        for span in (*(c.span for c in self._unknown()), *alike):
            if not any(span.overlaps(c.span) for c in found):
                fit: Fit | None = "lookalike" if any(map(span.overlaps, alike)) else None
                found.append(self._at(span, fit))
        for c in filtered("all", sorted(found, key=lambda c: c.span), self._exchange):
            role = role_of(c.span, self._words, self._exchange.question)
            if c.fit == "partial" and _negations(c.words) > _negations(words_of(c.spelling)):
                role = "denied"  # "Contains no nuts"
            yield c if role == c.role else c._replace(role=role)

    def _known(self) -> Iterator[Candidate]:
        """Where answers compete for the same words, the closer and then the longer one has them."""
        hits: list[Candidate] = []
        for key, answers in self._exchange.known.items():
            matches = [x.matches(self._clause.text, self._words, self._quantities) for x in answers]
            # The alias "Freud" must not let in a first name that the label rules out.
            refused = [span for span, fit in matches[0] if fit == "lookalike"]
            hits += [
                self._at(span, fit, key, answer.text)
                for answer, found in zip(answers, matches, strict=True)
                for span, fit in found
                if fit == "lookalike" or not any(_rules_out(no, span, fit) for no in refused)
            ]
        hits.sort(key=lambda hit: (_RANK[hit.fit], hit.span.first - hit.span.last))
        taken: list[Span] = []
        for hit in hits:
            if not any(map(hit.span.overlaps, taken)):
                taken.append(hit.span)
                rivals = (c for c in hits if c.answer != hit.answer and c.span == hit.span)
                is_shared = hit.fit == "partial" and any(c.fit == "partial" for c in rivals)
                yield hit._replace(fit="lookalike") if is_shared else hit

    def _unknown(self) -> list[Candidate]:
        """The names or numbers that could be an answer of the sort asked for."""
        exchange, text, words = self._exchange, self._clause.text, self._words
        sample = exchange.sample
        if sample.literal:
            return [self._at(span) for span, _ in sample.literal.spans(text, words)]
        if sample.measure:
            said = amounts_in(text, words, self._quantities)
            return filtered("amounts", (self._at(x.span, amount=x.amount) for x in said), exchange)
        if sample.is_quantity:
            numbers = (self._at(x.span, quantity=x) for x in self._quantities)
            return filtered("numbers", numbers, exchange)
        phrases = [] if sample.is_name else list(map(self._at, self._phrases()))
        names = (self._at(span, quantity=self._date_over(span)) for span in names_in(words))
        return phrases + filtered("names", names, exchange)

    def _date_over(self, span: Span) -> Quantity | None:
        return next((x for x in self._quantities if x.month and span.overlaps(x.span)), None)

    def _phrases(self) -> Iterator[Span]:
        """The "peso" of "The currency of Spain is the peso", and of "euro or peso"."""
        question, words = self._exchange.question, self._words
        for at in range(1, len(words) - 1) if is_bare(words) else ():
            if words[at].key == "or":
                yield from (Span(at - 1, at - 1), Span(at + 1, at + 1))
        if question.wants_one and question.subject and question.relevance(words) == 1:
            new = takewhile(lambda w: w.is_content and w.stem not in question.stems, words[::-1])
            if count := len(list(new)):
                yield Span(len(words) - count, len(words) - 1)


def aliases_of(case: Case, label: str) -> tuple[str, ...]:
    spellings = (label, label.removeprefix("the "))
    return next((names for names in case.names.values() if names and names[0] in spellings), ())


def _negations(words: Sequence[Word]) -> int:
    return sum(word.key in NEGATIONS for word in words)


def _rules_out(refused: Span, span: Span, fit: Fit) -> bool:
    return refused.covers(span) and (fit == "partial" or refused != span)
