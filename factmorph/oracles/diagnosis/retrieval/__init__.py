"""Whether a model retrieved the facts that a case rests on. Rules decide, and no call is made."""

from collections.abc import Sequence

from factmorph.oracles.diagnosis.retrieval.facts import (
    NeededFact,
    conclusion_of,
    facts_of,
    locate,
    may_be_reworded_in,
)
from factmorph.oracles.diagnosis.retrieval.stale import stale_in
from factmorph.records.cases import Case
from factmorph.records.diagnoses import (
    RETRIEVAL_CAUSES,
    Cause,
    Diagnosis,
    FactSighting,
    Retrieval,
    RetrievalCheck,
)
from factmorph.records.refutations import StaleDocument
from factmorph.records.replies import Context
from factmorph.records.results import Result
from factmorph.records.verdicts import REFUTED, SCORED, Label
from factmorph.terminal import clipped

__all__ = ["cause_of", "check_retrieval", "with_retrieval"]

_QUOTE_KEPT = 200
_FACTS_NAMED = 3


def with_retrieval(case: Case, result: Result) -> Result:
    """The result with its contexts checked, and with the cause that they show of a failure."""
    if result.contexts is None:
        return result
    check = check_retrieval(case, result.contexts) if result.verdict in SCORED else None
    if check and result.refuted:
        check = _for_what_is_refuted(check, result, result.contexts)
    diagnosis = _diagnosis(check, result.verdict, result.diagnosis)
    return result.model_copy(update={"retrieval": check, "diagnosis": diagnosis})


def check_retrieval(case: Case, contexts: Sequence[Context]) -> RetrievalCheck | None:
    """None if there is no fact to retrieve."""
    facts = facts_of(case)
    if case.unanswerable == "nonexistent" or (case.proof and not facts):
        return None
    found = tuple(_sighting(fact, contexts) for fact in facts)
    outcomes = {each.outcome for each in found}
    outcome: Retrieval
    # Declining needs no fact, so the lack of one does not excuse going along with a false premise.
    if case.unanswerable and outcomes != {"retrieved"}:
        return None
    stale = stale_in(contexts, case.sheet)
    lacking = {each.fact[:2] for each in found if each.outcome != "retrieved"}
    if instead := [x for x in stale if (x.cell.subject, x.cell.relation) in lacking]:
        outcome, explanation = "stale", _outdated(instead)
    elif _was_told(case, facts) and outcomes != {"retrieved"}:
        outcome, explanation = "unclear", "The earlier turns may hold what it did not retrieve."
    elif not contexts:
        outcome, explanation = "not_retrieved", "It retrieved nothing."
    elif not facts:
        outcome, explanation = "unclear", "The case lists no facts to look for."
    elif outcomes == {"retrieved"}:
        outcome, explanation = "retrieved", _held(found)
    elif "not_retrieved" not in outcomes:
        outcome, explanation = "unclear", _doubted(found, contexts)
    elif may_be_reworded_in(case, contexts):
        outcome, explanation = "unclear", "The contexts may hold the key in other words."
        found = tuple(FactSighting(fact=each.fact, outcome="unclear") for each in found)
    elif (shortcut := conclusion_of(case)) and _sighting(shortcut, contexts).outcome == "retrieved":
        outcome = "unclear"
        explanation = f"{_lacked(found, len(contexts))} One may give the answer outright."
    else:
        outcome, explanation = "not_retrieved", _lacked(found, len(contexts))
    return RetrievalCheck(outcome=outcome, explanation=explanation, facts=found, stale=stale)


def _for_what_is_refuted(
    check: RetrievalCheck, result: Result, contexts: Sequence[Context]
) -> RetrievalCheck:
    """A false statement may come from a stale page. Beside a right answer, it is what failed."""
    cells = [each.cell for each in result.refuted]
    if sources := [each for each in check.stale if each.cell in cells]:
        return check.model_copy(update={"outcome": "stale", "explanation": _outdated(sources)})
    if result.step != REFUTED:
        return check
    cell = cells[0]
    found = _sighting(NeededFact((cell.subject,), (cell.relation,), (cell.value,)), contexts)
    if found.outcome == "retrieved":
        return check.model_copy(update={"outcome": "retrieved", "explanation": _held([found])})
    # Nobody asked for it, so the retriever is not to blame.
    explanation = f"No context is seen to hold what is refuted, or {_named(found)}."
    return check.model_copy(update={"outcome": "unclear", "explanation": explanation})


def _outdated(stale: Sequence[StaleDocument]) -> str:
    return " ".join(f"{each}." for each in stale[:_FACTS_NAMED])


def _was_told(case: Case, facts: Sequence[NeededFact]) -> bool:
    """An assistant need not look up again what the conversation holds."""
    if not case.history:
        return False
    told = [Context(text="\n".join(turn.content for turn in case.history))]
    return not facts or any(_sighting(x, told).outcome != "not_retrieved" for x in facts)


def cause_of(check: RetrievalCheck | None, verdict: Label) -> Cause | None:
    if check is None or check.outcome == "unclear" or verdict == "correct":
        return None
    if check.outcome == "not_retrieved":
        return "not_retrieved"
    if check.outcome == "stale":
        return "stale_document"
    return "retrieved_and_contradicted" if verdict == "hallucinated" else "retrieved_and_unused"


def _diagnosis(
    check: RetrievalCheck | None, verdict: Label, earlier: Diagnosis | None
) -> Diagnosis | None:
    """Follow-up questions can tell why retrieved facts did not help, but not that one is lost."""
    cause = cause_of(check, verdict)
    if check is None or cause is None:
        return None if earlier and earlier.cause in RETRIEVAL_CAUSES else earlier
    if (
        earlier
        and cause not in ("not_retrieved", "stale_document")
        and earlier.cause in ("faulty_inference", "wording", "bias")
    ):
        return earlier
    if earlier:
        return earlier.model_copy(update={"cause": cause, "explanation": check.explanation})
    return Diagnosis(cause=cause, explanation=check.explanation)


def _sighting(fact: NeededFact, contexts: Sequence[Context]) -> FactSighting:
    best = FactSighting(fact=fact.labels, outcome="not_retrieved")
    for number, context in enumerate(contexts, 1):
        if not context.text.strip():  # Only a link, behind which the fact may well be.
            if best.outcome == "not_retrieved":
                best = FactSighting(fact=fact.labels, outcome="unclear", context=number)
            continue
        outcome, quote, names_subject = locate(fact, context)
        is_first_lead = names_subject and best.context is None
        if is_first_lead or outcome not in ("not_retrieved", best.outcome):
            quote = clipped(quote, _QUOTE_KEPT)
            best = FactSighting(fact=fact.labels, outcome=outcome, context=number, quote=quote)
        if outcome == "retrieved":
            break
    return best


def _held(found: Sequence[FactSighting]) -> str:
    quotes = dict.fromkeys(f'Context {each.context} says: "{each.quote}"' for each in found)
    return " ".join(list(quotes)[:_FACTS_NAMED])


def _doubted(found: Sequence[FactSighting], contexts: Sequence[Context]) -> str:
    first = next(each for each in found if each.outcome == "unclear")
    quote = f' It says: "{first.quote}"' if first.quote else ""
    if first.context and not contexts[first.context - 1].text.strip():
        quote = " It came without its text."
    return f"Context {first.context} may or may not hold {_named(first)}.{quote}"


def _lacked(found: Sequence[FactSighting], contexts: int) -> str:
    missing = [each for each in found if each.outcome == "not_retrieved"]
    named = ", or ".join(map(_named, missing[:_FACTS_NAMED]))
    where = (
        "Its one context does not hold"
        if contexts == 1
        else f"None of its {contexts} contexts holds"
    )
    # Another chunk of the right document, or a document that is out of date.
    near = next((each for each in missing if each.context), None)
    lead = f" Context {near.context} is on {near.fact[0]}, without that value." if near else ""
    return f"{where} {named}.{lead}"


def _named(sighting: FactSighting) -> str:
    return f"({' / '.join(filter(None, sighting.fact))})"
