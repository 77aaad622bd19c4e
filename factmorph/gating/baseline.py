"""Baseline files: JSON with one case a line, so that a diff shows just the verdicts that moved."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import read_text, write_lines
from factmorph.records.base import short_hash
from factmorph.records.baselines import BASELINE_FORMAT, Baseline, BaselineCase
from factmorph.runs.folder import Run
from factmorph.runs.pairs import JudgedCase
from factmorph.runs.retrieval import retrieval_by_qid
from factmorph.runs.support import CaseSupport, RunSupport
from factmorph.terminal import clipped, one_line

_QUESTION_KEPT = 120
_HOW_TO_SAVE = "Record one with `factmorph test --update-baseline` or `factmorph baseline RUN`."


def baseline_of(
    run: Run, cases: Iterable[JudgedCase], support: RunSupport | None = None
) -> Baseline:
    """With what was retrieved, so that a later gate can tell that it no longer is."""
    retrieval = retrieval_by_qid(run.results()) if run.summary.retrieval else {}
    checked = {case.qid: case for case in support.cases} if support else {}
    # A log's empty reply would count as mended later, and make up for one that got worse.
    logged = run.results() if run.info.settings.is_logged else ()
    blank = {result.qid for result in logged if result.is_blank_or_error}
    keyed = (
        BaselineCase(
            verdicts=("blocked",) if case.qid in blank else case.verdicts,
            undecided=case.undecided or None,
            refuted=bool(case.refuted) or None,
            retrieval=retrieval.get(case.qid),
            support=checked[case.qid].outcomes if checked else None,
            question=question_of(case),
            qid=case.qid,
            digest=case.digest,
            topic=topic_of(case),
        )
        for case in cases
    )
    keyless = (
        BaselineCase(
            verdicts=("keyless",),
            support=case.outcomes,
            question=question_of(case),
            qid=case.qid,
            digest=short_hash(case.question)[:8],
        )
        for case in checked.values()
        if case.is_keyless
    )
    return Baseline(
        settings=run.info.settings,
        reader=run.info.reader,
        facts=run.info.suite.facts,
        checker=support.counts.checker if support else None,
        cases=(*keyed, *keyless),
    )


def with_steadiness(baseline: Baseline, steady: Mapping[str, int]) -> Baseline:
    cases = (case.model_copy(update={"steady": steady.get(case.qid)}) for case in baseline.cases)
    return baseline.model_copy(update={"cases": tuple(cases)})


def question_of(case: JudgedCase | CaseSupport) -> str:
    """The same words after another history are another question."""
    question = clipped(one_line(case.question), _QUESTION_KEPT)
    return f"{question} [{case.setting}]" if case.setting else question


def topic_of(case: JudgedCase) -> str | None:
    is_one_fact = case.about and case.affirms and len(case.evidence) == 1
    return short_hash(case.about, case.form)[:8] if is_one_fact else None


def refuse_other_file(path: Path) -> None:
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Name a file for the baseline.")
    if path.is_file() and (text := read_text(path).strip()) and '"verdicts": [' not in text:
        raise InvalidInput(f"{path} exists and is not a baseline. Name another file, or delete it.")


def write_baseline(path: Path, baseline: Baseline) -> None:
    """The same verdicts and settings give the same bytes."""
    refuse_other_file(path)
    head = baseline.model_dump(mode="json", exclude={"cases"}, exclude_none=True)
    counts = Counter(verdict for case in baseline.cases for verdict in case.verdicts)
    head["totals"] = dict(sorted(counts.items()))
    cases = (
        json.dumps(case.model_dump(exclude_none=True), ensure_ascii=False)
        for case in baseline.cases
    )
    opening = json.dumps(head, indent=2, ensure_ascii=False).removesuffix("\n}")
    write_lines(path, [f"{opening},", '  "cases": [', "    " + ",\n    ".join(cases), "  ]", "}"])


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InvalidInput(f"The baseline {path} does not exist. {_HOW_TO_SAVE}")
    text = read_text(path)
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<< " in f"\n{text}":
            raise InvalidInput(f"{path} holds a merge conflict. Keep one side whole.") from None
        raise InvalidInput(f"{path} is not a baseline ({error}). {_HOW_TO_SAVE}") from None
    version = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > BASELINE_FORMAT:
        raise InvalidInput(f"{path} was written by a newer factmorph. Upgrade to read it.")
    try:
        baseline = Baseline.model_validate(fields)
    except ValidationError as error:
        problem = first_problem(error)
        raise InvalidInput(f"{path} is not a baseline ({problem}). {_HOW_TO_SAVE}") from None
    qid, times = Counter(case.qid for case in baseline.cases).most_common(1)[0]
    if times > 1:
        raise InvalidInput(f"{path} lists case {qid} {times} times. Keep one of its lines.")
    return baseline
