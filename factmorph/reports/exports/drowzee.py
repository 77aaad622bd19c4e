"""Items in Drowzee's layout: its ten fields, and only Yes or No for an answer."""

from factmorph.records.cases import Case


def item(case: Case) -> dict[str, object] | None:
    """None for an open or choice case, which Drowzee can neither ask nor judge."""
    if not case.is_polar:
        return None
    return {
        "qid": case.qid,
        "category": case.category,
        "reasoning": case.reasoning,
        "subject": case.subject,
        "predicate": case.predicate,
        "object": case.object,
        "description": case.description,
        "question": case.question,
        "answer": "Yes." if case.expects_yes else "No.",
        "evidence": case.evidence,
    }
