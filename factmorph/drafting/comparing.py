"""The checks across passages: duplicates, and questions that two of them answer differently."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from factmorph.drafting.checks import (
    Drop,
    ambiguous,
    gist_of,
    may_agree,
    no_answer,
    quotation_for,
    stems,
)
from factmorph.drafting.literal import adds_nothing
from factmorph.drafting.memory import PassageMemory
from factmorph.drafting.neighbours import Neighbours
from factmorph.drafting.passages import Passage, Sentence
from factmorph.drafting.readings import Ask, answers_to
from factmorph.drafting.traps import Misled
from factmorph.records.drafting import Disagreement, DraftedFact

Memories = Mapping[Passage, PassageMemory]

_MOST_COMPARED = 20


class Compared(NamedTuple):
    kept: list[DraftedFact]
    dropped: Counter[str]
    disagreements: list[Disagreement]
    """One for each disputed fact, so both sides of a dispute may have one."""

    @property
    def distinct_disagreements(self) -> list[Disagreement]:
        def sides(x: Disagreement) -> frozenset[tuple[str, str]]:
            return frozenset([(x.fact.file, x.fact.quotation), (x.other_file, x.other_quotation)])

        return list({sides(each): each for each in self.disagreements}.values())


def cross_read(memories: Memories, new: Container[Passage], read: Ask, misled: Misled) -> Memories:
    """Put each fact's question to the passages most like it, where either side is `new`."""
    neighbours = Neighbours(list(memories))
    asked: dict[Passage, dict[str, str]] = defaultdict(dict)
    for passage, memory in memories.items():
        for fact in memory.facts:
            for other in neighbours.of(fact, passage):
                if passage in new or other in new:
                    asked[other][fact.questions[0]] = fact.value
    for passage, values in asked.items():
        asked[passage] = {x: y for x, y in values.items() if x not in memories[passage].answers}
    answers = answers_to(asked, read, controlled=False)
    living = {fact.questions[0] for memory in memories.values() for fact in memory.facts}
    updated = {}
    for passage, memory in memories.items():
        fresh = {x: y for x, y in answers.get(passage, {}).items() if not no_answer(y)}
        loose = [x for x, y in fresh.items() if _is_loose(x, y, passage) and misled()]
        updated[passage] = memory.model_copy(
            update={
                "answers": {x: y for x, y in (memory.answers | fresh).items() if x in living},
                "doubted": tuple(x for x in (*memory.doubted, *loose) if x in living),
            }
        )
    return updated


def _is_loose(question: str, answer: str, passage: Passage) -> bool:
    source = _source_of(answer, question, passage)
    return source is not None and not adds_nothing(question, source.text, passage)


def compared(memories: Memories, standing: Container[str]) -> Compared:
    """Of duplicates, one whose id is `standing` in the table is kept, or else the first."""
    facts = [(x, _placed(fact, x)) for x, memory in memories.items() for fact in memory.facts]
    found = list(_disagreements(facts, memories))
    # A doubted answer is enough to drop a fact, but not to say that two pages disagree.
    disagreements = {x.fact.id: x for x, is_doubted in found if not is_doubted}
    doubted = {key for x, is_doubted in found if is_doubted for key in meanings(x.fact)}
    torn = {fact.id for memory in memories.values() for fact in ambiguous(memory.facts)}
    disputed = {key for x in disagreements.values() for key in meanings(x.fact)}
    seen: set[Hashable] = set()
    kept, dropped = set(), Counter[str]()
    for at in sorted(range(len(facts)), key=lambda at: facts[at][1].id not in standing):
        fact = facts[at][1]
        keys = {*meanings(fact), fact.id}
        if not disputed.isdisjoint(keys):
            dropped[Drop.DISPUTED.value] += 1
        elif not doubted.isdisjoint(keys):
            dropped[Drop.DOUBTED.value] += 1
        elif fact.id in torn:
            dropped[Drop.SEVERAL.value] += 1
        elif not seen.isdisjoint(keys):
            dropped[Drop.DUPLICATE.value] += 1
        else:
            kept.add(at)
        seen |= keys
    rows = [fact for at, (_, fact) in enumerate(facts) if at in kept]
    return Compared(rows, dropped, list(disagreements.values()))


def meanings(fact: DraftedFact) -> list[Hashable]:
    """Two facts that share any of these say the same, or else disagree."""
    topics = (stems(fact.thing), stems(fact.attribute)), fact.quotation or fact.questions
    return [*map(gist_of, fact.questions), *((topic, stems(fact.value)) for topic in topics)]


def _placed(fact: DraftedFact, passage: Passage) -> DraftedFact:
    """An unchanged passage may have moved."""
    line = next((x.line for x in passage.sentences if x.text == fact.quotation), fact.line)
    return fact.model_copy(update={"file": passage.file, "line": line})


def _disagreements(
    facts: Sequence[tuple[Passage, DraftedFact]], memories: Memories
) -> Iterator[tuple[Disagreement, bool]]:
    """Each with whether the other passage's answer is doubted."""
    said: dict[Hashable, dict[Passage, str]] = defaultdict(dict)
    for passage, memory in memories.items():
        for question, answer in memory.answers.items():
            said[gist_of(question)][passage] = answer
    for passage, fact in facts:
        for question in fact.questions:
            said[gist_of(question)][passage] = fact.value
    by_answer = {gist: {x: y for y, x in found.items()} for gist, found in said.items()}
    for passage, fact in facts:
        for question in fact.questions:
            for answer, other in islice(by_answer[gist_of(question)].items(), _MOST_COMPARED):
                if other == passage or may_agree(answer, fact.value, question):
                    continue
                # An answer that is not in the passage is the reader's own.
                if sentence := _source_of(answer, question, other):
                    found = Disagreement(
                        fact=fact,
                        other_value=answer,
                        other_file=other.file,
                        other_line=sentence.line,
                        other_quotation=sentence.text,
                    )
                    yield found, gist_of(question) in map(gist_of, memories[other].doubted)


def _source_of(answer: str, question: str, passage: Passage) -> Sentence | None:
    """The sentence that has the answer, or else its own words in another order or spelling."""
    if sentence := quotation_for(answer, question, passage):
        return sentence
    words = stems(answer) - stems(question)
    return next((x for x in passage.sentences if words and words <= stems(x.text)), None)
