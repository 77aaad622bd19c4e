"""The facts of new and changed passages: proposed, located, and read a second time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from factmorph.drafting.checks import Drop, ambiguous, gives, located, no_answer
from factmorph.drafting.literal import is_literal
from factmorph.drafting.memory import PassageMemory
from factmorph.drafting.passages import Passage
from factmorph.drafting.prompts import MOST_FACTS, Proposal, draft_prompt, proposals_in
from factmorph.drafting.readings import Ask, answers_to, is_guessing
from factmorph.drafting.traps import Misled
from factmorph.records.base import short_hash
from factmorph.records.drafting import DraftedFact

_MOST_PROPOSALS = 3 * MOST_FACTS
_BY_WORD = {"several": Drop.SEVERAL, "unclear": Drop.NOT_ALONE}


def drafted(
    passages: Sequence[Passage],
    gone: Iterable[PassageMemory],
    propose: Ask,
    read: Ask,
    misled: Misled,
) -> Iterator[tuple[Passage, PassageMemory]]:
    """A fact of a passage that is `gone` keeps its id and wordings in the one that replaces it."""
    earlier = _inherited(passages, gone)
    replies = propose([draft_prompt(passage) for passage in passages])
    outcomes = {
        x: [_trusted(fact, x, misled) for fact in _located(reply, x)]
        for x, reply in zip(passages, replies, strict=True)
    }
    proposed = {x: [f for f in outcomes[x] if isinstance(f, DraftedFact)] for x in passages}
    asked = {
        x: {text: fact.value for fact in [*earlier[x], *proposed[x]] for text in fact.questions}
        for x in passages
    }
    for passage, answers in answers_to(asked, read, controlled=True).items():
        new = [_confirmed(fact, answers) for fact in proposed[passage]]
        facts = [fact for fact in new if isinstance(fact, DraftedFact)]
        carried = [_carried(old, facts, passage, answers, misled) for old in earlier[passage]]
        drops = Counter(x.value for x in outcomes[passage] + new if isinstance(x, Drop))
        yield (
            passage,
            PassageMemory(
                file=passage.file,
                headings=passage.headings,
                facts=(*filter(None, carried), *facts),
                dropped=dict(drops),
            ),
        )


def _located(reply: str, passage: Passage) -> list[DraftedFact | Drop]:
    proposals = proposals_in(reply)[:_MOST_PROPOSALS]
    if not proposals and not no_answer(reply):
        return [Drop.UNREADABLE]
    found = [located(proposal, passage) for proposal in proposals]
    torn = ambiguous([x for x in found if isinstance(x, DraftedFact)])
    return [Drop.SEVERAL if x in torn else x for x in found]


def _trusted(fact: DraftedFact | Drop, passage: Passage, misled: Misled) -> DraftedFact | Drop:
    """The fact with those of its wordings that this model's reading can confirm."""
    if isinstance(fact, Drop):
        return fact
    literal = tuple(text for text in fact.questions if is_literal(text, fact, passage))
    if literal == fact.questions or not misled():
        return fact
    return fact.model_copy(update={"questions": literal}) if literal else Drop.NOT_LITERAL


def _confirmed(fact: DraftedFact, answers: Mapping[str, str]) -> DraftedFact | Drop:
    """A wording that gets no answer is dropped. One that gets another drops the whole fact."""
    if is_guessing(answers):
        return Drop.GUESSED
    questions, words = [], []
    for question in fact.questions:
        answer = answers.get(question) or "none"
        words.append(no_answer(answer))
        if not words[-1] and gives(answer, fact.value, question):
            questions.append(question)
        elif words[-1] not in ("none", "unclear"):
            return _BY_WORD.get(words[-1], Drop.READ_OTHERWISE)
    if not questions:
        return _BY_WORD.get(words[0], Drop.READ_OTHERWISE)
    id_ = "f" + short_hash(questions[0], fact.quotation)[:10]
    return fact.model_copy(update={"questions": tuple(questions), "id": fact.id or id_})


def _carried(
    old: DraftedFact,
    new: Sequence[DraftedFact],
    passage: Passage,
    answers: Mapping[str, str],
    misled: Misled,
) -> DraftedFact | None:
    """The earlier fact with its own value, or else with one that was drafted just now."""
    for value in (old.value, *(fact.value for fact in new)):
        fact = located(Proposal(old.thing, old.attribute, value, old.questions), passage)
        fact = _trusted(fact, passage, misled)
        if isinstance(fact, DraftedFact):
            fact = _confirmed(fact.model_copy(update={"id": old.id}), answers)
        if isinstance(fact, DraftedFact):
            return fact
    return None


def _inherited(
    passages: Sequence[Passage], gone: Iterable[PassageMemory]
) -> dict[Passage, list[DraftedFact]]:
    """Each fact goes where its quotation now stands, or else to what is left of its section."""
    places: dict[tuple[object, ...], list[Passage]] = defaultdict(list)
    for x in passages:
        for place in ((x.file, x.headings), (x.file,), ()):
            places[place].append(x)
            for sentence in x.sentences:
                places[(*place, "says", sentence.text)].append(x)
    found: dict[Passage, list[DraftedFact]] = defaultdict(list)
    for memory in gone:
        section, page = (memory.file, memory.headings), (memory.file,)
        for fact in memory.facts:
            says = "says", fact.quotation
            nearest_first = (*section, *says), (*page, *says), section, says, page
            if heirs := next(filter(None, map(places.get, nearest_first)), None):
                words = set(fact.quotation.split())
                found[max(heirs, key=lambda x: len(words & {*x.text.split()}))].append(fact)
    return found
