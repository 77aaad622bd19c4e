"""Which answers are hallucinated: by the stored verdicts, by a judge, or as their file says."""

from dataclasses import replace

from factmorph.benchmarks.answers import AnswerSet
from factmorph.benchmarks.methods import Labelled
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness.calls import Caller
from factmorph.oracles.judge import Judge
from factmorph.records.cases import Case
from factmorph.records.questions import Question
from factmorph.records.replies import Reply
from factmorph.records.results import Result
from factmorph.records.verdicts import Label, Verdict
from factmorph.runs.folder import Outcome
from factmorph.runs.progress import Progress

_GIVEN: dict[str, Label] = {"given_right": "correct", "given_hallucinated": "hallucinated"}
"""A label that came with its text is the case's variant, which no new verdict can alter."""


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
        (_with_passages(case, answers.questions.get(case.qid)), result.reply)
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
    if verdicts and all(verdict.label == "blocked" for verdict in verdicts.values()):
        raise BrokenRun(
            f"None of the {len(asked):,} answers has a label. "
            f"{next(iter(verdicts.values())).why.rstrip('.')}. "
            "Name another judge, or mend this one and add --ask-again."
        )
    labels = labelled(answers)
    return [replace(x, label=verdicts[x.qid].label) if x.qid in verdicts else x for x in labels]


def _are_given(answers: AnswerSet) -> bool:
    return all(case.variant in _GIVEN for case, _ in answers.outcomes)


def _with_passages(case: Case, question: Question | None) -> Case:
    if not (question and question.golden_passages):
        return case
    background = " ".join(question.golden_passages)
    return case.model_copy(update={"question": f"{case.question} (Background: {background})"})
