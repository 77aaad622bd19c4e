"""Asking several models one suite, and ranking them."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import Any

from factmorph.api.files import check_outputs
from factmorph.api.preparing import Suite
from factmorph.api.reporting import report
from factmorph.api.running import dry_run, run
from factmorph.errors import FactmorphError, InvalidInput
from factmorph.files import StrPath, as_named, replacing
from factmorph.gating.entrants import AskedRuns, run_folders, share_options
from factmorph.gating.ranking import rank
from factmorph.harness import open_model
from factmorph.records.rankings import Entrant, Ranking, Unranked
from factmorph.runs.folder import Run
from factmorph.settings import build
from factmorph.settings.asking import Judging, Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.jobs import ALPHA, Checks, NamedColumns
from factmorph.text.dates import DateOrder


def compare(
    suite: Suite | None = None,
    *,
    models: Sequence[ModelSpec],
    output: StrPath | None = None,
    options: ModelOptions | None = None,
    base_urls: Sequence[str] = (),
    api_key_envs: Sequence[str] = (),
    prompting: Prompting | None = None,
    judging: Judging | None = None,
    limits: Limits | None = None,
    limit: int | None = None,
    column: NamedColumns | None = None,
    date_order: DateOrder | None = None,
    fresh: bool = False,
    reuse: bool = False,
    cache: bool | None = None,
    alpha: float = ALPHA,
    max_unscored: float | None = None,
    html: StrPath | None = None,
    progress: bool = False,
) -> Ranking:
    """Ask `models` the same cases in turn, and rank them by accuracy.

    With no suite, the ready-made one is used. Each model takes those of `options` that apply to its
    kind. `base_urls` and `api_key_envs` give each served model its own, in order. The runs are kept
    in `output` if it is named, and an unfinished comparison there resumes.

    A model whose run is broken is not ranked, so check `unranked`.
    """
    if isinstance(models, str) or not 2 <= len(models) <= len(ascii_uppercase):
        raise InvalidInput("Name 2 to 26 models to compare: --model A --model B.")
    if html is not None and isinstance(suite, str | os.PathLike):
        check_outputs([Path(html)], [Path(suite)])
    checks = build(Checks, {"alpha": alpha, "max_unscored": max_unscored})
    shares = share_options(
        models, options or ModelOptions(), base_url=base_urls, api_key_env=api_key_envs
    )
    # A model's code may change the working folder, so every path is settled before any runs.
    cases, kept, page_path = _readable_twice(suite), _absolute(output), _absolute(html)
    names = list(map(_name, models, shares))
    asking: dict[str, Any] = {"suite": cases, "prompting": prompting}
    asking |= {"limit": limit, "fresh": fresh, "cache": cache}
    asking |= {"column": column, "date_order": date_order}
    with ExitStack() as stack:
        root = kept or Path(stack.enter_context(TemporaryDirectory()))
        page = page_path and stack.enter_context(replacing(page_path))
        asked = AskedRuns(root)
        turns: dict[Entrant, dict[str, Any]] = {}
        for letter, model, share, name, folder in zip(
            ascii_uppercase, models, shares, names, run_folders(root, names), strict=False
        ):
            entrant = Entrant(
                letter=letter,
                model=name,
                run=None if output is None else str(as_named(Path(output, folder.name), folder)),
            )
            turn = {"model": model, "options": share, "output": folder, **asking}
            turns[entrant] = turn | {"reuse": reuse or (folder in asked and not fresh)}
            # A mistake in the last model's settings must not cost the first model's calls.
            dry_run(**turns[entrant])
            turns[entrant] |= {"judging": judging, "limits": limits, "progress": progress}
        if fresh:
            asked.clear()
        runs, refused = _in_turn(turns, asked)
        if page:
            report(*runs.values(), html=page)
        return rank(runs, refused, alpha=checks.alpha, max_unscored=checks.max_unscored)


def _in_turn(
    turns: dict[Entrant, dict[str, Any]], asked: AskedRuns
) -> tuple[dict[Entrant, Run], list[Unranked]]:
    runs: dict[Entrant, Run] = {}
    refused = []
    for entrant, turn in turns.items():
        try:
            runs[entrant] = run(**turn)
        except FactmorphError as error:
            if not runs:
                raise
            # The replies of the models before it are paid for, so they are still ranked.
            refused.append(Unranked(letter=entrant.letter, model=entrant.model, why=str(error)))
        else:
            asked.add(runs[entrant].path)
    if not refused and all(stored.summary.complete for stored in runs.values()):
        asked.clear()
    return runs, refused


def _name(model: ModelSpec, options: ModelOptions) -> str:
    with closing(open_model(model, options)) as opened:
        return opened.info.spec


def _readable_twice(suite: Suite | None) -> Suite:
    if suite is None:
        from factmorph.generators import starter_suite

        return starter_suite()
    return Path(suite).absolute() if isinstance(suite, str | os.PathLike) else list(suite)


def _absolute(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path).absolute()
