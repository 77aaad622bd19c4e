"""The `facts draft` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import factmorph
from factmorph.cli.command import Encoding, Json, Take, argument, flag, interruptible, output
from factmorph.cli.runs import PriceIn, PriceOut, prices_of
from factmorph.settings.asking import Limits, ModelOptions
from factmorph.settings.jobs import MODEL

# The project's `model` is the one under test, and its server and budgets are that model's.
_DRAFTER = replace(MODEL, help=MODEL.help.replace("under test", "that drafts"), key=False)


def draft(
    documents: Annotated[Path, argument("FOLDER", "A folder of documents, or one.")],
    model: Annotated[str, _DRAFTER],
    output: Annotated[Path, output("FILE.csv", "The table to write, or to bring up to date.")],
    dry_run: Annotated[bool, flag("", "Show the first prompt and the cost; ask nothing.")] = False,
    ask_again: Annotated[bool, flag("", "Ask about unchanged passages too.")] = False,
    max_tokens: Annotated[int | None, flag("N", "The longest reply, in tokens.", rare=True)] = None,
    price_in: PriceIn = None,
    price_out: PriceOut = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
    *,
    options: Annotated[ModelOptions, Take(keys=False)],
    limits: Annotated[Limits, Take(keys=False)],
) -> None:
    """The same command resumes. Later it asks only about changed passages, and keeps your edits."""
    from factmorph.reports.drafting import drafting_forecast_text, drafting_json, drafting_text

    prices = prices_of(price_in, price_out)
    given: dict[str, Any] = {
        "model": model,
        "output": output,
        "options": options,
        "max_tokens": max_tokens,
        "encoding": encoding,
        "ask_again": ask_again,
    }
    if dry_run:
        with interruptible("Nothing was asked."):
            forecast = factmorph.draft_dry_run(documents, **given)
        print(drafting_forecast_text(forecast, prices))
        return
    with interruptible("The same command resumes."):
        done = factmorph.draft_facts(documents, limits=limits, progress=True, **given)
    print(drafting_json(done) if as_json else drafting_text(done, str(output)))
