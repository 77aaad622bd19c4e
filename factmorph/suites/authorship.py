"""Telling the questions that a user wrote from generated ones, so that none is overwritten."""

from collections.abc import Iterable
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.records.base import short_hash
from factmorph.records.cases import Case
from factmorph.suites import read_suite
from factmorph.terminal import clipped, one_line


def is_generated(case: Case) -> bool:
    """A generated case has a proof, and a qid that no edit of its question or answer would keep."""
    content = short_hash(case.question, case.options, case.answer, *case.setting)
    return bool(case.proof) and case.qid == content


def refuse_to_lose_questions(output: Path, carried: Iterable[Case] = ()) -> None:
    """`output` may hold only generated cases, and those that are `carried` into the new suite."""
    if not output.is_file() or not output.stat().st_size:
        return
    try:
        own = [case for case in read_suite(output, keyless=True) if not is_generated(case)]
    except InvalidInput:
        raise InvalidInput(
            f"{output} exists and is not a generated suite. Name another file with -o, or delete "
            "it first."
        ) from None
    safe = {case.qid: case for case in carried} if own else {}
    if lost := [case for case in own if safe.get(case.qid) != case]:
        keeping = f", or keep them with --update {output}" if _has_proofs(output) else ""
        raise InvalidInput(
            f"{output} holds questions that you wrote or edited ({len(lost):,}, such as "
            f"{quoted(lost[0])}), and they would be lost. Name another file with -o{keeping}."
        )


def quoted(case: Case) -> str:
    return f'"{clipped(one_line(case.question), 60)}"'


def _has_proofs(suite: Path) -> bool:
    return any(case.proof for case in read_suite(suite, keyless=True))
