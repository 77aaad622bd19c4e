"""Stored answers, and which of them are hallucinated: by their verdicts, a judge or their file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness.calls import Caller
from factmorph.oracles.judge import Judge
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo, RunSettings
from factmorph.records.verdicts import Label, Verdict
from factmorph.runs.folder import RESULTS, SCORES, Outcome, Run, require_finished
from factmorph.runs.progress import Progress
from factmorph.runs.selection import selecting
from factmorph.runs.writer import writing
from factmorph.scoring.score_files import Entries, Entry

_GIVEN: dict[str, Label] = {"given_right": "correct", "given_hallucinated": "hallucinated"}
"""A label that came with its text is the case's variant, which no new verdict can alter."""


@dataclass(frozen=True)
class AnswerSet:
    path: Path
    scores: Path
    """The folder of score files."""
    source: Path
    """The file that holds the answers."""
    model: str
    dataset: str
    outcomes: list[Outcome]
    run: Run | None
    """None for answers that another program stored."""
    passages: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The gold passages of each question, where its data set has them."""

    @property
    def entries(self) -> Entries:
        return {case.qid: Entry(case.question, result.reply) for case, result in self.outcomes}


@dataclass(frozen=True)
class Labelled:
    """An answer, and what is needed of it besides its scores."""

    qid: str
    text: str
    label: Label
    family: str
    entity: str
    relation: str = ""


def answers_of_run(run: Run) -> AnswerSet:
    """The first reply to each case."""
    require_finished(run)
    outcomes = [(case, result) for case, result in run.outcomes() if result.repeat == 0]
    model, suite = run.info.settings.model, Path(run.info.suite.source or run.path.resolve()).name
    return AnswerSet(run.path, run.path / SCORES, run.path / RESULTS, model, suite, outcomes, run)


def store_run(
    path: Path,
    outcomes: Sequence[Outcome],
    settings: RunSettings,
    *,
    source: str | None = None,
    notes: tuple[str, ...] = (),
) -> Run:
    """Write a finished run of answers that nobody has to ask for."""
    by_qid = {case.qid: (case, result) for case, result in outcomes}
    chosen = selecting((case for case, _ in outcomes), source=source)
    with chosen as selection, writing(path) as run:
        info = RunInfo(
            factmorph=version("factmorph"),
            started=datetime.now(UTC).replace(microsecond=0),
            suite=selection.info,
            settings=settings,
            reader=Reader().settings,
        )
        run.start(info, selection.json_lines(), selection.sheet)
        # The selection has put the cases of each family together.
        summary = run.store_results(info, (by_qid[qid] for qid in selection.qids()))
        return run.finish(info, summary.model_copy(update={"notes": notes}))


def given_outcome(case: Case, text: str, *, hallucinated: bool) -> Outcome:
    variant = "given_hallucinated" if hallucinated else "given_right"
    verdict = Verdict(label=_GIVEN[variant], step="given", why="The label came with the text.")
    case = case.model_copy(update={"variant": variant})
    return case, Result.of(case, Reply(text=text), verdict)


def labelled(answers: AnswerSet) -> list[Labelled]:
    """A family counts as its first case's subject, so that no split can part it."""
    entities: dict[str, str] = {}
    return [
        Labelled(
            qid=case.qid,
            text=result.reply,
            label=_GIVEN.get(case.variant, result.verdict),
            family=case.family,
            entity=entities.setdefault(
                case.family, case.claim.subject if case.claim else case.subject or case.family
            ),
            relation=case.predicate,
        )
        for case, result in answers.outcomes
    ]


def label_source(answers: AnswerSet) -> str:
    if _are_given(answers):
        return f"their file, {answers.dataset}; the model did not write them"
    proved = all(case.proof for case, _ in answers.outcomes)
    source = "proofs" if proved else "the answer oracle"
    reader = answers.run and answers.run.info.reader
    return f"{source} ({reader})" if reader and (reader.nli or reader.judge) else source


def labelled_by(judge: Caller, answers: AnswerSet, progress: Progress) -> list[Labelled]:
    """The judge labels every answer that has any text, whatever the rules made of it."""
    if _are_given(answers):
        raise InvalidInput(
            f"The texts in {answers.path} came with their labels. Leave out --judge."
        )
    progress.say(f"Asking {judge.name} to label the answers in {answers.path}.")
    asked = [
        (_with_passages(case, answers.passages.get(case.qid, ())), result.reply)
        for case, result in answers.outcomes
        if result.finish in ("stop", "length") and result.reply.strip()
    ]
    found = Judge(judge).verdicts(asked)
    verdicts = {case.qid: v for (case, _), v in zip(asked, found, strict=True) if v}
    if failed := [verdict for verdict in verdicts.values() if verdict.label == "error"]:
        raise BrokenRun(
            f"{len(failed):,} of the {len(asked):,} answers have no label. "
            f"{failed[0].why.rstrip('.')}. The same command asks only for those."
        )
    if verdicts and all(verdict.label == "undecided" for verdict in verdicts.values()):
        raise BrokenRun(
            f"None of the {len(asked):,} answers has a label. "
            f"{next(iter(verdicts.values())).why.rstrip('.')}. "
            "Name another judge, or mend this one and add --ask-again."
        )
    labels = labelled(answers)
    return [replace(x, label=verdicts[x.qid].label) if x.qid in verdicts else x for x in labels]


def _are_given(answers: AnswerSet) -> bool:
    return all(case.variant in _GIVEN for case, _ in answers.outcomes)


def _with_passages(case: Case, passages: Sequence[str]) -> Case:
    if not passages:
        return case
    background = " ".join(passages)
    return case.model_copy(update={"question": f"{case.question} (Background: {background})"})
