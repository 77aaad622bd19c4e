"""Asking a model a suite, on one machine or in shards."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.api.hunting import opening_hunter
from factmorph.detectors.protocol import DetectorSettings
from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.harness import (
    Limits,
    Model,
    ModelOptions,
    ModelSpec,
    ReplyCache,
    cache_for,
    open_model,
)
from factmorph.harness.cluster import for_scoring
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.runs import Prices, RunInfo
from factmorph.runs.calls import Calls, FollowUps
from factmorph.runs.examining import Examiner
from factmorph.runs.folder import Run, load_run
from factmorph.runs.forecast import Forecast, forecast_of
from factmorph.runs.hunting import Hunting
from factmorph.runs.investigation import Investigation
from factmorph.runs.merging import merge_into
from factmorph.runs.passes import Judging, opening_reader
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import Prompting
from factmorph.runs.reasons import Reasons
from factmorph.runs.resuming import plan_run
from factmorph.runs.runner import Runner
from factmorph.runs.selection import Selection, parse_shard, selecting
from factmorph.runs.verdicts import judged
from factmorph.runs.writer import RunFiles, writing
from factmorph.suites import read_suite
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.detectors.panel import Panel

Suite = StrPath | Iterable[Case]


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
    limits: Limits | None = None,
    prices: Prices | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    shard: str | None = None,
    encoding: str = "utf-8",
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    progress: bool = False,
) -> Run:
    """Ask `model` the cases of `suite`, judge the replies, and store the run in `output`.

    `model` is a spec such as "ollama:llama3.2", or a function from a prompt to a reply. `only`
    (qids or families), `limit` and `shard` ("2/8") choose among the cases.

    An unfinished run in `output` resumes. A finished one is refused, unless `fresh` replaces it or
    `reuse` keeps its replies. Replies come from the cache only if the weights are pinned, or if
    `cache` is true.

    `diagnose` finds the cause of each failure, `reasons` has the model list its facts and checks
    them, and `hunt` spends further calls near the failures. `detectors` score each answer, for
    `evaluate` and `calibrate`.

    A run that met errors or a budget is returned too, so check `summary.complete`.
    """
    calls, shown = Calls(limits or Limits()), Progress(progress)
    with ExitStack() as stack:
        own_options = for_scoring(model, options) if detectors else options
        tested = stack.enter_context(closing(open_model(model, own_options)))
        selection = stack.enter_context(_select(suite, only, limit, shard, encoding))
        folder = stack.enter_context(writing(Path(output)))
        info = _describe(selection, tested, prompting, prices, reasons)
        plan = plan_run(selection, info, folder, fresh=fresh, reuse=reuse)
        panel = _open_panel(stack, detectors, tested, detector_settings, options)
        checker = reasons.checker() if reasons else None
        hunter = hunt and stack.enter_context(opening_hunter(hunt, selection, info.settings.seed))
        reader = stack.enter_context(
            opening_reader(judging or Judging(), calls, folder, try_judge=bool(plan.pending))
        )
        info = info.model_copy(update={"reader": reader.settings})
        runner = Runner(folder, selection, info, plan, calls, shown)
        replies = _open_cache(stack, tested, cache, fresh, shard)
        runner.ask(tested, replies, panel.logprobs if panel else None)
        outcomes = runner.outcomes()
        if reader.settings != Reader().settings:
            outcomes = shown.over(judged(outcomes, reader), "Verdicts", plan.total)
        elif plan.kept:  # Their verdicts may be another reader's.
            outcomes = judged(outcomes, reader)
        examiner = Examiner(FollowUps(tested, calls, folder, replies), info.settings, reader)
        further = Investigation(
            examiner, runner.outcomes, shown, diagnose=diagnose, checker=checker
        )
        summary = runner.store(further.annotated(outcomes, plan.total))
        if hunter:
            further.hunt(hunter, folder.path, info, summary)
        stored = runner.finish(summary, notes=tested.notes)
        if panel and stored.summary.complete:
            from factmorph.benchmarks.answers import open_answers
            from factmorph.benchmarks.scoring import score_answers

            answers = open_answers(stored.path, Path("data"))
            score_answers(answers, info.settings, panel, calls, replies, shown)
        return stored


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
) -> Forecast:
    """What `run` would ask and cost with these arguments. Nothing is asked or written."""
    with ExitStack() as stack:
        tested = stack.enter_context(closing(open_model(model, options)))
        selection = stack.enter_context(_select(suite, only, limit, shard, encoding))
        folder = None if output is None else stack.enter_context(closing(RunFiles(Path(output))))
        info = _describe(selection, tested, prompting, prices, reasons)
        plan = plan_run(selection, info, folder, fresh=fresh, reuse=reuse)
        return forecast_of(
            selection, info, plan, tested, _open_cache(stack, tested, cache, fresh, shard)
        )


def merge(shards: Iterable[StrPath], *, output: StrPath, fresh: bool = False) -> Run:
    """Join the folders of a run's shards, given in any order, into one run in `output`."""
    runs = [load_run(shard) for shard in shards]
    path = Path(output)
    if any(path.resolve() == shard.path.resolve() for shard in runs):
        raise InvalidInput(f"{path} is one of the shards. Name another folder for the whole run.")
    with writing(path) as folder:
        if folder.info and not fresh:
            raise InvalidInput(f"{path} holds a run. Name another folder, or add --fresh.")
        return merge_into(folder, runs)


def _select(
    suite: Suite, only: Collection[str], limit: int | None, shard: str | None, encoding: str
) -> AbstractContextManager[Selection]:
    source = None
    if isinstance(suite, str | os.PathLike):
        source, suite = printable(os.fspath(suite)), read_suite(Path(suite), encoding=encoding)
    return selecting(
        suite,
        source=source,
        only=[only] if isinstance(only, str) else only,
        limit=limit,
        shard=None if shard is None else parse_shard(shard),
    )


def _describe(
    selection: Selection,
    model: Model,
    prompting: Prompting | None,
    prices: Prices | None,
    reasons: Reasons | None,
) -> RunInfo:
    return RunInfo(
        factmorph=version("factmorph"),
        started=datetime.now(UTC).replace(microsecond=0),
        suite=selection.info,
        settings=(prompting or Prompting()).settings_for(model.info, with_reasons=bool(reasons)),
        reader=Reader().settings,
        reasons=reasons.settings if reasons else None,
        prices=prices,
    )


def _open_panel(
    stack: ExitStack,
    specs: Sequence[str],
    model: Model,
    settings: DetectorSettings | None,
    options: ModelOptions | None,
) -> "Panel | None":
    if not specs:
        return None
    # Scoring brings in numpy and scipy, which a plain run does without.
    from factmorph.detectors.panel import Panel

    scheduler = options.scheduler if options else None
    return stack.enter_context(closing(Panel(specs, model, settings, scheduler)))


def _open_cache(
    stack: ExitStack, model: Model, wanted: bool | None, fresh: bool, shard: str | None
) -> ReplyCache | None:
    # Shards often run on several hosts with one home folder, where SQLite's locks do not hold.
    cache = cache_for(model, False if wanted is None and (fresh or shard) else wanted)
    return cache and stack.enter_context(closing(cache))
