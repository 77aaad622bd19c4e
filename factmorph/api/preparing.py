"""What a run and a dry run both start from: the chosen cases, the settings and the cache."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.harness import Model, ReplyCache, cache_for
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.runs import Prices, RunInfo
from factmorph.runs.prompts import require_sent, settings_for
from factmorph.runs.reasons import reason_settings
from factmorph.runs.reopening import reopening_of
from factmorph.runs.selection import Selection, parse_shard, selecting
from factmorph.settings.asking import ModelOptions, Prompting
from factmorph.settings.jobs import Reasons
from factmorph.suites import read_suite
from factmorph.suites.provenance import read_provenance
from factmorph.terminal import printable

Suite = StrPath | Iterable[Case]


def select(
    suite: Suite,
    only: Collection[str],
    limit: int | None,
    shard: str | None,
    encoding: str,
    keyless: bool,
) -> AbstractContextManager[Selection]:
    source = retired = None
    if isinstance(suite, str | os.PathLike):
        source, retired = printable(os.fspath(suite)), _retired_from(Path(suite))
        suite = read_suite(Path(suite), encoding=encoding, keyless=keyless)
    return selecting(
        suite if keyless else _keyed(suite),
        source=source,
        retired=retired,
        only=[only] if isinstance(only, str) else only,
        limit=limit,
        shard=None if shard is None else parse_shard(shard),
    )


def _retired_from(suite: Path) -> tuple[str, ...] | None:
    with suppress(InvalidInput):  # A run needs no sidecar.
        if (made := read_provenance(suite)) and made.changes:
            return made.changes.retired
    return None


def _keyed(cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        if not case.answer:
            raise InvalidInput(
                f"The case {case.question!r} has no answer. Give it one, or name an oracle."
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
    return RunInfo(
        factmorph=version("factmorph"),
        started=datetime.now(UTC).replace(microsecond=0),
        suite=selection.info,
        settings=settings_for(prompting, model.info, with_reasons=bool(reasons)),
        reader=Reader().settings,
        reasons=reason_settings(reasons) if reasons else None,
        prices=prices,
        reopening=reopening_of(model, options),
    )


def open_cache(
    stack: ExitStack, model: Model, wanted: bool | None, fresh: bool, shard: str | None
) -> ReplyCache | None:
    # Shards often run on several hosts with one home folder, where SQLite's locks do not hold.
    cache = cache_for(model, False if wanted is None and (fresh or shard) else wanted)
    return cache and stack.enter_context(closing(cache))
