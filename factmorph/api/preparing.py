"""What a run and a dry run both start from: the chosen cases, the settings and the cache."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.harness import Model, ReplyCache, cache_for, columns_for
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.diagnoses import ReasonSettings
from factmorph.records.runs import Prices, RunInfo
from factmorph.records.suites import Provenance
from factmorph.runs.logs import Log
from factmorph.runs.prompts import require_sent, require_taken, settings_for
from factmorph.runs.reopening import reopening_of
from factmorph.runs.selection import Selection, parse_shard, selecting
from factmorph.settings import Settings, declared, flag_of
from factmorph.settings.asking import ModelOptions, ModelSpec, Prompting
from factmorph.settings.jobs import Reasons, SuiteReading
from factmorph.suites import read_log, read_suite
from factmorph.suites.provenance import read_provenance
from factmorph.suites.sheets import with_their_facts
from factmorph.terminal import printable

Suite = StrPath | Iterable[Case]


def select(
    suite: Suite,
    only: Collection[str],
    limit: int | None,
    shard: str | None,
    encoding: str,
    keyless: bool,
    reading: SuiteReading,
    model: ModelSpec | None,
    log: Log | None = None,
) -> AbstractContextManager[Selection]:
    """Cases keep only the columns that `model` asks for. The rows' replies go to `log`."""
    source = retired = None
    wanted = columns_for(model)
    if isinstance(suite, str | os.PathLike):
        source, path = printable(os.fspath(suite)), Path(suite)
        made = _provenance_of(path)
        retired = made.changes.retired if made and made.changes else None
        suite = (
            log.filled_from(read_log(Path(suite), reading, encoding=encoding, keyless=keyless))
            if log
            else read_suite(
                Path(suite),
                encoding=encoding,
                keyless=keyless,
                placeholders=wanted,
                reading=reading,
            )
        )
        suite = with_their_facts(suite, path, made)
    elif reading.column:
        raise InvalidInput("column= names the columns of a file. Give the suite as a path.")
    cases = (case.keeping(wanted) for case in suite)
    return selecting(
        cases if keyless else _keyed(cases),
        source=source,
        retired=retired,
        only=[only] if isinstance(only, str) else only,
        limit=limit,
        shard=None if shard is None else parse_shard(shard),
    )


def open_log(
    stack: ExitStack, suite: Suite, reading: SuiteReading, model: ModelSpec | None
) -> Log | None:
    """The replies come from a column or from a model, and never from both."""
    if not (column := reading.column.get("reply")):
        if model is None:
            raise InvalidInput(
                "Give --model, or set model under [tool.factmorph]. To judge replies that were "
                "logged, name their column with --column reply=NAME."
            )
        return None
    if model is not None:
        raise InvalidInput(
            "--column reply=NAME judges logged replies, so no model is asked. Leave out one of "
            "them. To say which column is the key, use --column answer=NAME."
        )
    name = os.fspath(suite) if isinstance(suite, str | os.PathLike) else ""
    return stack.enter_context(closing(Log.of(Path(name), column)))


def refuse_for_a_log(*settings: Settings | None, **wanted: object) -> None:
    """Each of these is about asking a model. `wanted` has values by the names of their flags."""
    for each in filter(None, settings):
        changed = each.model_dump(exclude_defaults=True, exclude={"seed"})
        wanted |= {x.name: True for x in declared(type(each)) if x.field in changed}
    if name := next((name for name, value in wanted.items() if value), None):
        raise InvalidInput(f"{flag_of(name)} needs a model, and logged replies have none. Drop it.")


def _provenance_of(suite: Path) -> Provenance | None:
    with suppress(InvalidInput):  # A run needs no sidecar.
        return read_provenance(suite)
    return None


def _keyed(cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        if not case.answer:
            raise InvalidInput(
                f"The case {case.question!r} has no answer. Give it one, or name an oracle. "
                "If the model returns contexts, keyless=True will do."
            )
        yield case


def describe(
    selection: Selection,
    model: Model,
    options: ModelOptions | None,
    prompting: Prompting | None,
    prices: Prices | None,
    reasons: Reasons | None,
) -> RunInfo:
    prompting = prompting or Prompting()
    require_sent(prompting, model.info)
    settings = settings_for(prompting, model.info, with_reasons=bool(reasons))
    require_taken(map(selection.case, selection.unlike), settings, model)
    return RunInfo(
        factmorph=version("factmorph"),
        started=datetime.now(UTC).replace(microsecond=0),
        suite=selection.info,
        settings=settings,
        reader=Reader().settings,
        reasons=reasons and ReasonSettings(extractor=reasons.extractor, embedder=reasons.embedder),
        prices=prices,
        reopening=None if isinstance(model, Log) else reopening_of(model, options),
    )


def open_cache(
    stack: ExitStack, model: Model, wanted: bool | None, fresh: bool, shard: str | None
) -> ReplyCache | None:
    # Shards often run on several hosts with one home folder, where SQLite's locks do not hold.
    cache = cache_for(model, False if wanted is None and (fresh or shard) else wanted)
    return cache and stack.enter_context(closing(cache))
