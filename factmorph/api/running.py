"""Asking a model a suite, on one machine or in shards."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from factmorph.api.estimating import open_estimator, open_panel
from factmorph.api.preparing import Suite, describe, open_cache, select
from factmorph.errors import InvalidInput
from factmorph.files import StrPath, as_named
from factmorph.harness import open_model
from factmorph.harness.calls import Calls
from factmorph.harness.cluster import for_scoring
from factmorph.oracles.verdicts import Reader
from factmorph.records.calibrations import Calibration
from factmorph.records.runs import Prices
from factmorph.runs.estimates import with_estimates
from factmorph.runs.examiner import Examiner
from factmorph.runs.folder import Run, load_run
from factmorph.runs.forecast import Forecast, forecast_of
from factmorph.runs.investigation import Investigation
from factmorph.runs.progress import Progress
from factmorph.runs.reasons import open_checker
from factmorph.runs.reopening import Access
from factmorph.runs.resuming import plan_run
from factmorph.runs.runner import Runner
from factmorph.runs.shards import in_order, merge_into
from factmorph.runs.verdicts import judged, open_reader
from factmorph.runs.writer import RunFiles, writing
from factmorph.settings.asking import Judging, Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import Hunting, Reasons


def run(
    suite: Suite,
    *,
    model: ModelSpec,
    output: StrPath,
    options: ModelOptions | None = None,
    prompting: Prompting | None = None,
    judging: Judging | None = None,
    diagnose: bool = False,
    reasons: Reasons | None = None,
    hunt: Hunting | None = None,
    detectors: Sequence[str] = (),
    detector_settings: DetectorSettings | None = None,
    oracle: Calibration | StrPath | None = None,
    limits: Limits | None = None,
    prices: Prices | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    shard: str | None = None,
    encoding: str = "utf-8",
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    ask_again: bool = False,
    progress: bool = False,
) -> Run:
    """Ask `model` the cases of `suite`, judge the replies, and store the run in `output`.

    `model` is a spec such as "ollama:llama3.2", or a function from a prompt to a reply. `only`
    (qids or families), `limit` and `shard` ("2/8") choose among the cases.

    An unfinished run in `output` resumes. A finished one is refused, unless `fresh` replaces it or
    `reuse` keeps its replies. Replies come from the cache only if the weights are pinned, or if
    `cache` is true. `ask_again` replaces the stored replies of the judge and of the detectors'
    second models.

    `diagnose` finds the cause of each failure, `reasons` has the model list its facts and checks
    them, and `hunt` spends further calls near the failures. `detectors` score each answer, for
    `evaluate` and `calibrate`.

    With `oracle` or `detectors`, a case may lack its answer. The calibration `oracle` then gives
    each such reply an estimate, which no proved rate counts. It searches the index of
    `detector_settings`, if that names one.

    A run that met errors or a budget is returned too, so check `summary.complete`.
    """
    calls, shown = Calls(limits, ask_again=ask_again), Progress(progress)
    # The model's code may change the working folder, so every path is settled before it runs.
    path = Path(output).absolute()
    if fresh:
        supersede(path)
    with calls, ExitStack() as stack:
        scoring = bool(detectors or oracle)
        own_options = for_scoring(model, options) if scoring else options
        selection = stack.enter_context(select(suite, only, limit, shard, encoding, scoring))
        tested = stack.enter_context(closing(open_model(model, own_options)))
        folder = stack.enter_context(writing(path))
        info = describe(selection, tested, options, prompting, prices, reasons)
        plan = plan_run(selection, info, folder, fresh=fresh, reuse=reuse)
        scheduler = options.scheduler if options else None
        panel = open_panel(stack, detectors, tested, detector_settings, scheduler)
        index = detector_settings.index if detector_settings else None
        estimator = open_estimator(
            stack, oracle, selection, tested, info.settings, index, scheduler
        )
        if oracle and not estimator:
            shown.say("Every case has an answer key, so the oracle is not used.")
        checker = open_checker(reasons) if reasons else None
        hunter = None
        if hunt:
            from factmorph.api.hunting import opening_hunter

            hunter = stack.enter_context(opening_hunter(hunt, selection, info.settings.seed))
        judging = judging or Judging()
        if plan.kept and folder.info:
            judging = judging.keeping(folder.info.reader.refusals)
        reader = open_reader(judging, calls, folder.follow_ups, try_judge=bool(plan.pending))
        info = info.model_copy(
            update={"reader": reader.settings, "oracle": estimator and estimator.info}
        )
        runner = Runner(folder, selection, info, plan, calls, shown)
        replies = open_cache(stack, tested, cache, fresh, shard)
        wanted = (
            panel.logprobs if panel else None,
            estimator.oracle.logprobs if estimator else None,
        )
        runner.ask(tested, replies, max((n for n in wanted if n is not None), default=None))
        if estimator:
            estimator.score(runner.outcomes, folder, calls, replies, shown, again=reuse)
        outcomes = with_estimates(runner.outcomes(), info.oracle)
        if reader.settings != Reader().settings:
            outcomes = shown.over(judged(outcomes, reader), "Verdicts", plan.total)
        elif plan.kept:  # Their verdicts may be another reader's.
            outcomes = judged(outcomes, reader)
        caller = calls.to(tested, journal=folder.follow_ups, cache=replies, tested=True)
        examiner = Examiner(caller, info.settings, reader)
        further = Investigation(
            examiner, runner.outcomes, shown, diagnose=diagnose, checker=checker
        )
        summary = runner.store(further.annotated(outcomes, plan.total))
        if hunter:
            further.hunt(hunter, folder.path, info, summary)
        stored = runner.finish(summary, notes=tested.notes)
        if panel and stored.summary.complete:
            from factmorph.benchmarks.unifact.results import open_answers
            from factmorph.scoring.scores import score_answers

            answers = open_answers(stored.path)
            score_answers(answers, info.settings, panel, calls, replies, shown)
    access = Access(model, options, judging, calls.limits, calls.spent)
    return replace(stored, path=as_named(output, path), access=access)


def supersede(output: Path) -> None:
    """Mark the run in `output` as out of date, so that no gate passes it if the next one fails."""
    with writing(output) as folder:
        folder.supersede()


def dry_run(
    suite: Suite,
    *,
    model: ModelSpec,
    output: StrPath | None = None,
    options: ModelOptions | None = None,
    prompting: Prompting | None = None,
    reasons: Reasons | None = None,
    prices: Prices | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    shard: str | None = None,
    encoding: str = "utf-8",
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    keyless: bool = False,
) -> Forecast:
    """What `run` would ask and cost with these arguments. Nothing is asked or written.

    With `keyless` a case may lack its answer, as in a run with an oracle or detectors.
    """
    with ExitStack() as stack:
        selection = stack.enter_context(select(suite, only, limit, shard, encoding, keyless))
        path = None if output is None else Path(output).absolute()
        tested = stack.enter_context(closing(open_model(model, options)))
        folder = stack.enter_context(closing(RunFiles(path))) if path else None
        info = describe(selection, tested, options, prompting, prices, reasons)
        plan = plan_run(selection, info, folder, fresh=fresh, reuse=reuse)
        return forecast_of(
            selection, info, plan, tested, open_cache(stack, tested, cache, fresh, shard)
        )


def merge(shards: Iterable[Run | StrPath], *, output: StrPath, fresh: bool = False) -> Run:
    """Join the folders of a run's shards, given in any order, into one run in `output`.

    Detectors' scores are joined too, where every shard has them from the same settings. A missing
    or unfinished shard raises `BrokenRun`. `fresh` replaces a run that `output` holds.
    """
    from factmorph.scoring.store import ShardScores

    runs = [load_run(shard) for shard in shards]
    path = Path(output)
    if any(path.resolve() == shard.path.resolve() for shard in runs):
        raise InvalidInput(f"{path} is one of the shards. Name another folder for the whole run.")
    with writing(path) as folder:
        if folder.info and not fresh:
            raise InvalidInput(f"{path} holds a run. Name another folder, or add --fresh.")
        runs = in_order(runs)
        scores = ShardScores(runs)
        merged = merge_into(folder, runs)
        scores.store(path)
        return merged
