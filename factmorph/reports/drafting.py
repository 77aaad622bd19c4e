"""What `facts draft` prints."""

import json
from collections.abc import Iterator

from factmorph.records.drafting import Disagreement, Drafting, DraftingForecast
from factmorph.records.runs import Prices
from factmorph.reports.figures import counted
from factmorph.reports.forecast import NO_PRICES, price_text
from factmorph.shell import command_line
from factmorph.terminal import clipped, columns, one_line, printable, wrapped

_SHOWN = 15


def drafting_text(done: Drafting, table: str) -> str:
    passages = sum(page.passages for page in done.pages.values())
    lines = [
        printable(f"Wrote {counted(len(done.facts), 'fact')} to {table}"),
        f"Asked about {done.passages_asked:,} of {counted(passages, 'passage')}, "
        f"in {counted(done.calls, 'call')}",
    ]
    if done.edits:
        edits = ", ".join(f"{count:,} {what}" for what, count in sorted(done.edits.items()))
        lines.append(f"Your edits are kept: {edits}")
    if done.dropped:
        lines.append(f"Dropped: {done.dropped.total():,}")
        counts = [("", f"{count:,}", reason) for reason, count in done.dropped.most_common()]
        lines.append(columns(counts, align="lrl"))
    lines += _pages(done)
    lines += _disagreements(done.disagreements)
    if flagged := [row for row in done.facts if row.problem]:
        lines += ["", f"Rows that are not asked until you mend them: {len(flagged):,}"]
        lines += (
            wrapped(one_line(f"{row.called}: {row.problem}"), "  ", "    ")
            for row in flagged[:_SHOWN]
        )
    command = f"factmorph generate --facts {command_line(table)} -o suite.jsonl"
    return "\n".join([*lines, "", "Read the table, then:", printable(f"  {command}")])


def drafting_json(done: Drafting) -> str:
    pages = {file: page._asdict() for file, page in done.pages.items()}
    return json.dumps(done._asdict() | {"pages": pages}, default=dict)


def _pages(done: Drafting) -> Iterator[str]:
    barren = [file for file, page in done.pages.items() if not page.facts]
    yield f"Pages with facts: {len(done.pages) - len(barren):,} of {len(done.pages):,}"
    if barren:
        more = f" and {len(barren) - _SHOWN:,} more" if barren[_SHOWN:] else ""
        yield wrapped(one_line(", ".join(barren[:_SHOWN])) + more, "  None from ", "    ")


def _disagreements(found: list[Disagreement]) -> Iterator[str]:
    if found:
        yield from ("", f"Questions that two passages answer differently: {len(found):,}")
    for each in found[:_SHOWN]:
        fact = each.fact
        yield wrapped(one_line(fact.questions[0]), "  ", "    ")
        for value, file, line, quotation in (
            (fact.value, fact.file, fact.line, fact.quotation),
            (each.other_value, each.other_file, each.other_line, each.other_quotation),
        ):
            place = f"{file}:{line}" if line else file
            said = f'{clipped(value, 80)} ({place}: "{clipped(quotation, 200)}")'
            yield wrapped(one_line(said), "    - ")
    if found[_SHOWN:]:
        yield f"  and {len(found) - _SHOWN:,} more, which --json lists"


def drafting_forecast_text(forecast: DraftingForecast, prices: Prices | None) -> str:
    tokens = forecast.prompt_tokens, forecast.completion_tokens
    figures = {
        "Model": forecast.model,
        "Passages": f"{forecast.passages_to_ask:,} of {forecast.passages:,} are new or changed",
        "Calls": f"{forecast.passages_to_ask:,} to draft; about {forecast.calls:,} with the checks",
        "Tokens": f"about {tokens[0]:,} in and {tokens[1]:,} out",
        "Cost": f"about {price_text(prices.of(*tokens))}" if prices else NO_PRICES,
    }
    first = [f"First prompt:\n{printable(forecast.first_prompt)}"] if forecast.first_prompt else []
    lines = "\n".join(wrapped(text, f"{label}:".ljust(10)) for label, text in figures.items())
    closing = "Nothing was asked or written. --max-calls and --max-tokens-total set a ceiling."
    return "\n\n".join([*first, lines, closing])
