"""Scoring answers with detectors, and the public question sets that give new answers."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from factmorph.api import running
from factmorph.benchmarks.unifact import results
from factmorph.benchmarks.unifact.datasets import GeneratedAnswer, Question, read_dataset
from factmorph.benchmarks.unifact.protocol import (
    UNIFACT_PROMPTING,
    answers_to,
    chosen_questions,
    fitted_to,
    require_answers,
)
from factmorph.benchmarks.unifact.results import RUN, open_answers, results_folder
from factmorph.detectors.panel import Panel
from factmorph.detectors.registry import default_detectors
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath, as_named
from factmorph.harness import cache_for, open_model
from factmorph.harness.calls import Calls
from factmorph.harness.cluster import for_scoring
from factmorph.runs.folder import Run, why_unfinished
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import require_sent, settings_for
from factmorph.runs.reopening import reopen
from factmorph.scoring.answers import store_run
from factmorph.scoring.scores import Scores, score_answers
from factmorph.scoring.store import seeded
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.detectors import DetectorSettings


def detect(
    folder: Run | StrPath,
    detectors: Sequence[str] = (),
    *,
    settings: DetectorSettings | None = None,
    model: ModelSpec | None = None,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    ask_again: bool = False,
    progress: bool = False,
) -> Scores:
    """Add detectors to a run or a results folder. Its answers, labels and samples are kept.

    Without `detectors`, the default ones score. The model is the run's. Pass `model` only for a
    function, and `options` for what a run does not store, such as a key. `ask_again` replaces the
    stored replies of the helper, checker and verifier. Returns each detector's scores by qid.
    """
    answers = open_answers(Path(folder).absolute())  # The model may change the working folder.
    if answers.run is None:
        raise InvalidInput(
            f"Another program stored the answers in {answers.path}. In place of the folder, give "
            "the --model, --dataset and other flags that it was given."
        )
    asked = answers.run.info.settings
    settings = seeded(settings, answers.scores, asked)
    with ExitStack() as stack:
        own_options = for_scoring(model or asked.model, options)
        opened = stack.enter_context(closing(reopen(asked, model, own_options)))
        detectors = detectors or default_detectors(opened)
        panel = Panel(detectors, opened, settings, options.scheduler if options else None)
        stack.callback(panel.close)
        cache = cache_for(opened)
        cache = cache and stack.enter_context(closing(cache))
        calls = Calls(limits, ask_again=ask_again)
        return score_answers(answers, asked, panel, calls, cache, Progress(progress))


def detect_dataset(
    dataset: str,
    detectors: Sequence[str] = (),
    *,
    model: ModelSpec,
    dataset_type: str = "total",
    start: int = 0,
    end: int = 500,
    data_dir: StrPath = "data",
    results_dir: StrPath = "results",
    settings: DetectorSettings | None = None,
    prompting: Prompting = UNIFACT_PROMPTING,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    fresh: bool = False,
    ask_again: bool = False,
    progress: bool = False,
) -> Path:
    """Answer questions `start` up to `end` of a data set, score the answers, and return the folder.

    The folder is in UniFact's layout. Answers that it already holds are kept, unless `fresh`.
    `detectors` and `ask_again` are as for `detect`.
    """
    # The model's code may change the working folder.
    data, base = Path(data_dir).absolute(), Path(results_dir).absolute()
    questions = chosen_questions(dataset, Path(data_dir), dataset_type, start, end)
    with closing(open_model(model, for_scoring(model, options))) as opened:
        folder = results_folder(base, opened.info.spec, dataset.strip(), dataset_type)
        require_sent(prompting, opened.info)
        if opened.info.endpoint:  # UniFact's decoding is a default that it need have no place for.
            prompting = prompting.model_copy(update=dict.fromkeys(opened.info.unsent(prompting)))
        detectors = detectors or default_detectors(opened)
        # A wrong detector must be refused before `fresh` discards anything.
        Panel(detectors, opened, settings, options.scheduler if options else None).close()
        if fresh:
            results.try_before_discarding(folder, opened, questions[0], prompting, limits)
        foreign = [] if fresh else results.foreign_outcomes(folder, questions, data)
        if not foreign:
            resumed = None if fresh else folder / RUN
            prompting = fitted_to(opened, prompting, questions[0], limits, resumed)
        results.prepare(folder, questions, fresh=fresh)
        if foreign:
            # It is the user's word that these were the other program's settings.
            store_run(folder / RUN, foreign, settings_for(prompting, opened.info))
    stored = running.run(
        [question.as_case() for question in questions],
        model=model,
        output=folder / RUN,
        options=options,
        prompting=prompting,
        detectors=detectors,
        detector_settings=settings,
        limits=limits,
        fresh=fresh,
        reuse=not fresh,
        ask_again=ask_again,
        progress=progress,
    )
    if not stored.summary.complete:
        cause = why_unfinished(stored)
        raise BrokenRun(
            f"Answers are missing. {cause}. The same command, without --fresh, resumes."
        )
    require_answers(stored)
    results.write_answers(folder, data)
    return as_named(results_dir, base) / folder.relative_to(base)


def load_dataset(name: str, data_dir: StrPath = "data") -> dict[str, list[Question]]:
    """The questions of triviaqa, nq, popqa, hotpotqa or 2wikimultihopqa, by type.

    "total" holds them all. `data_dir` is the folder with a subfolder for each set, or the file.
    """
    return read_dataset(name, Path(data_dir))


def generate_answers(
    questions: Iterable[Question],
    *,
    model: ModelSpec,
    samples: int = 0,
    prompting: Prompting = UNIFACT_PROMPTING,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
) -> list[GeneratedAnswer]:
    """An answer to each question, and `samples` more, asked as `detect` asks. Nothing is stored.

    By default the bare question is asked with UniFact's settings: temperature 0.8, top-p 0.9,
    30 tokens and seed 42.
    """
    with closing(open_model(model, options)) as opened:
        require_sent(prompting, opened.info)
        return answers_to(list(questions), opened, prompting, samples, limits)
