"""Fitting an ensemble of detectors to a run, and applying it to new answers."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Self

from factmorph.api.files import check_outputs
from factmorph.benchmarks.unifact.results import open_answers
from factmorph.detectors.protocol import Answer
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath, write_text
from factmorph.harness import Request, ask
from factmorph.harness.calls import Calls
from factmorph.oracles.calibrated import Oracle
from factmorph.oracles.keyless import before_scoring, form_of
from factmorph.records.calibrations import Calibration, Check
from factmorph.records.cases import Case
from factmorph.records.replies import Context, Reply, read_contexts
from factmorph.runs.calibrated import read_calibration
from factmorph.runs.folder import Run, files_of
from factmorph.runs.prompts import request_for
from factmorph.runs.reopening import reopen
from factmorph.scoring.answers import labelled
from factmorph.scoring.calibration import calibration_of, usable_instead
from factmorph.scoring.evaluation import SharedAnswers
from factmorph.scoring.store import read_methods
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec


def calibrate(
    run: Run | StrPath,
    *,
    output: StrPath | None = None,
    detectors: Sequence[str] = (),
    false_alarm_rate: float = 0.05,
) -> Calibration:
    """Fit an ensemble of a run's detectors, by default of all, and write it to `output`.

    Its threshold flags at most `false_alarm_rate` of right answers like the run's.
    """
    answers = open_answers(Path(run))
    keyed = [outcome for outcome in answers.outcomes if outcome[0].answer]
    if not keyed:
        raise InvalidInput(
            f"No case in {answers.path} has an answer key, so there are no labels to fit to. "
            "Calibrate on a run of a generated suite."
        )
    methods = read_methods(answers, detectors)
    known = replace(answers, outcomes=keyed)
    compared = SharedAnswers(labelled(known), methods)
    foreign = [method.name for method in methods if method.recipe is None]
    if foreign or answers.run is None:
        raise InvalidInput(
            f"Another program made the scores of {', '.join(foreign) or answers.path}, so `check` "
            f"could not compute them. {usable_instead(compared)}"
        )
    for method in methods:
        if method.recipe and not method.recipe.scores_one_answer:
            raise InvalidInput(
                f"{method.name} was scored on the run's families, and `check` sees one answer. "
                f"It would need --ask-families. {usable_instead(compared)}"
            )
    fitted = calibration_of(known, answers.run.info.settings, compared, false_alarm_rate)
    if output is not None:
        check_outputs([Path(output)], [*files_of(answers.run), *answers.scores.glob("*.json")])
        write_text(Path(output), fitted.model_dump_json(indent=1) + "\n")
    return fitted


class Checker:
    """A calibration with its models kept open, for many answers. Use it in a `with` block."""

    def __init__(
        self,
        calibration: Calibration | StrPath,
        *,
        model: ModelSpec | None = None,
        options: ModelOptions | None = None,
        limits: Limits | None = None,
        index: StrPath | None = None,
    ) -> None:
        self._calibration = calibration = read_calibration(calibration)
        self._limits = limits
        with ExitStack() as stack:
            self._model = stack.enter_context(closing(reopen(calibration.settings, model, options)))
            self._oracle = Oracle(calibration, self._model, index=str(index) if index else None)
            stack.callback(self._oracle.close)
            self._opened = stack.pop_all()

    def check(
        self,
        question: str,
        answer: str | None = None,
        *,
        form: str | None = None,
        contexts: Iterable[object] | None = None,
    ) -> Check:
        """Without `answer`, the model is asked. `form` is by default guessed from the question.

        `contexts` are what was retrieved for `answer`, if the calibration's detectors read them.
        """
        fitted = self._calibration
        case = self._case(question, form or form_of(question))
        request = request_for(case, fitted.settings)
        given = self._contexts(contexts, has_answer=answer is not None)
        reply = self._reply(request) if answer is None else Reply(text=answer, contexts=given)
        if not reply.text.strip():
            raise InvalidInput("The answer is empty, so there is nothing to check.")
        if (found := before_scoring(case, reply)).verdict == "unjudged":
            ask_model = Calls(self._limits).for_detectors(self._model)
            [found] = self._oracle.estimates([Answer(question, request, reply)], ask_model)
        if found.verdict == "unscored":
            raise BrokenRun(f"There is no verdict. {found.why}")
        return Check(
            question=question,
            answer=reply.text,
            verdict=found.verdict,
            probability=found.probability,
            threshold=fitted.threshold,
            scores=found.scores,
            contributions=found.contributions,
            caveat=(
                f"This is an estimate, and nothing was proved. The calibration holds only for "
                f"answers of {fitted.settings.model} to questions like those of {fitted.dataset}."
            ),
        )

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _case(self, question: str, form: str) -> Case:
        forms = self._calibration.forms
        if not question.strip():
            raise InvalidInput("The question is empty. Write it before the answer.")
        if form not in forms:
            raise InvalidInput(
                f"No {form} question was calibrated. If this one is {' or '.join(forms)}, "
                "say so with --form."
            )
        return Case(question=question, form=form)

    def _contexts(self, given: object, *, has_answer: bool) -> tuple[Context, ...] | None:
        wanted = has_answer and any(
            recipe.settings.get("use_contexts") for recipe in self._calibration.recipes.values()
        )
        if wanted and given is None:
            raise InvalidInput(
                "This calibration sets an answer against its contexts. Give them with --context, "
                "or leave the answer out, so that the model is asked."
            )
        if given is not None and not wanted:
            raise InvalidInput(
                "--context would not be read. It goes with an answer, and with a calibration "
                "whose detectors were run with --use-contexts."
            )
        try:
            return read_contexts(given)
        except ValueError as error:
            raise InvalidInput(f"Bad contexts: {error}.") from None

    def _reply(self, request: Request) -> Reply:
        request = request.model_copy(update={"logprobs": self._oracle.logprobs})
        [(_, reply)] = ask(self._model, [(0, request)], self._limits)
        if reply.finish in ("error", "blocked"):
            raise BrokenRun(f"The model gave no answer: {reply.detail}")
        return reply


def check(
    question: str,
    answer: str | None = None,
    *,
    calibration: Calibration | StrPath,
    form: str | None = None,
    contexts: Iterable[object] | None = None,
    model: ModelSpec | None = None,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    index: StrPath | None = None,
) -> Check:
    """The probability that `answer` is hallucinated, and whether it passes the threshold.

    The calibration holds only for its own model, and for questions like those of its run. Without
    `answer`, the model is asked. `model` and `options` are as for `detect`. `index` takes the
    place of the one that the calibration names. `contexts` are what was retrieved for `answer`.
    """
    with Checker(calibration, model=model, options=options, limits=limits, index=index) as checker:
        return checker.check(question, answer, form=form, contexts=contexts)
