"""Asking a model a suite, on one machine or in shards."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.api.preparing import Suite, describe, open_cache, open_log, refuse_for_a_log, select
from factmorph.api.run_steps import RunSteps
from factmorph.errors import InvalidInput
from factmorph.files import StrPath, as_named
from factmorph.harness import Model, open_model
from factmorph.harness.calls import Calls
from factmorph.harness.cluster import for_scoring
from factmorph.records.runs import Prices
from factmorph.runs.folder import Run, load_run
from factmorph.runs.forecast import Forecast, forecast_of
from factmorph.runs.plan import plan_run
from factmorph.runs.pressure import require_second_turns
from factmorph.runs.progress import Progress
from factmorph.runs.reopening import Access
from factmorph.runs.shards import in_order, merge_into
from factmorph.runs.writer import RunFiles, writing
from factmorph.settings.asking import Judging, Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import Hunting, NamedColumns, Reasons, SuiteReading
from factmorph.text.dates import DateOrder

if TYPE_CHECKING:
    from factmorph.records.calibrations import Calibration


def run(
    suite: Suite,
    *,
    model: ModelSpec | None = None,
    output: StrPath,
    options: ModelOptions | None = None,
    prompting: Prompting | None = None,
    judging: Judging | None = None,
    diagnose: bool = False,
    pressure: bool = False,
    reasons: Reasons | None = None,
    hunt: Hunting | None = None,
    detectors: Sequence[str] = (),
    detector_settings: DetectorSettings | None = None,
    oracle: "Calibration | StrPath | None" = None,
    keyless: bool = False,
    limits: Limits | None = None,
    prices: Prices | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    shard: str | None = None,
    encoding: str = "utf-8",
    column: NamedColumns | None = None,
    date_order: DateOrder | None = None,
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    ask_again: bool = False,
    progress: bool = False,
) -> Run:
    """Ask `model` the cases of `suite`, judge the replies, and store the run in `output`.

    `model` is a spec such as "ollama:llama3.2", or a function from a prompt to a reply. `only`
    (qids or families), `limit` and `shard` ("2/8") choose among the cases.

    `column` names a file's columns, as in {"question": "Frage"}. With {"reply": "response"}, the
    replies that were logged there are judged, and no `model` is given.

    An unfinished run in `output` resumes. A finished one is refused, unless `fresh` replaces it or
    `reuse` keeps its replies. Replies come from the cache only if the weights are pinned, or if
    `cache` is true. `ask_again` drops the stored replies of the judge and of the detectors'
    second models, so leave it out to resume.

    `diagnose` finds the cause of each failure, `pressure` pushes back on each right answer in a
    second turn, `reasons` has the model list its facts and checks them, and `hunt` spends further
    calls near the failures. `detectors` score each answer, for `evaluate` and `calibrate`.

    A reply that comes with contexts is checked against them, as an estimate: `summary.support`.

    With `keyless`, `oracle` or `detectors`, a case may lack its answer. The calibration `oracle`
    gives each such reply an estimate, which no proved rate counts. It searches the index of
    `detector_settings`, if that names one.

    A run that met errors or a budget is returned too, so check `summary.complete`.
    """
    # The model's code may change the working folder, so every path is settled before it runs.
    path, scoring = Path(output).absolute(), bool(detectors or oracle)
    scheduler = options.scheduler if options else None
    if fresh:
        supersede(path)
    with Calls(limits, ask_again=ask_again) as calls, ExitStack() as stack:
        reading = SuiteReading(column=column, date_order=date_order)
        if log := open_log(stack, suite, reading, model):
            further = {"diagnose": diagnose, "pressure": pressure, "hunt": hunt}
            refuse_for_a_log(options, prompting, with_reasons=reasons, **further)
        selection = stack.enter_context(
            select(suite, only, limit, shard, encoding, scoring or keyless, reading, model, log)
        )
        tested = log or _opened(stack, model, options, scoring=scoring)
        if pressure:
            require_second_turns(tested)
        folder = stack.enter_context(writing(path))
        info = describe(selection, tested, options, prompting, prices, reasons)
        plan = plan_run(selection, info, folder, fresh=fresh, reuse=reuse)

        steps = RunSteps(stack, selection, tested, folder, info, plan, calls, Progress(progress))
        steps.open_detectors(detectors, detector_settings, scheduler)
        steps.open_oracle(oracle, detector_settings.index if detector_settings else None, scheduler)
        steps.open_inquiries(reasons, hunt)
        steps.open_reader(judging or Judging())
        steps.drop_old_replies()
        steps.ask(open_cache(stack, tested, cache, fresh, shard))
        steps.estimate(again=reuse)
        stored = steps.judge_and_store(diagnose=diagnose, pressure=pressure)
        steps.score(stored)
    access = Access(model, options, judging, calls.limits, calls.spent)
    return replace(stored, path=as_named(output, path), access=access)


def _opened(
    stack: ExitStack, model: ModelSpec | None, options: ModelOptions | None, *, scoring: bool
) -> Model:
    assert model is not None
    tested = open_model(model, for_scoring(model, options) if scoring else options)
    return stack.enter_context(closing(tested))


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
    column: NamedColumns | None = None,
    date_order: DateOrder | None = None,
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    keyless: bool = False,
) -> Forecast:
    """What `run` would ask and cost with these arguments. Nothing is asked or written.

    With `keyless` a case may lack its answer, as in a run with an oracle or detectors.
    """
    with ExitStack() as stack:
        reading = SuiteReading(column=column, date_order=date_order)
        if open_log(stack, suite, reading, model):
            refuse_for_a_log(dry_run=True)
        selection = stack.enter_context(
            select(suite, only, limit, shard, encoding, keyless, reading, model)
        )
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
