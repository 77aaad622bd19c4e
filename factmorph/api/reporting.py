"""Showing stored runs, and writing suites for other tools."""

from functools import partial
from pathlib import Path

from factmorph.api.files import STDOUT, check_outputs, write_reports
from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.reports.exports import Exported, write_export
from factmorph.reports.html.page import html_report
from factmorph.reports.json import json_report
from factmorph.reports.junit import junit_report
from factmorph.reports.markdown import markdown_report
from factmorph.reports.side_by_side import LETTERS, contrasts
from factmorph.reports.terminal import terminal_report
from factmorph.runs.folder import Run, files_of, load_run
from factmorph.settings.jobs import NamedColumns, SuiteReading
from factmorph.suites import read_suite
from factmorph.text.dates import DateOrder


def report(
    *runs: Run | StrPath,
    html: StrPath | None = None,
    markdown: StrPath | None = None,
    junit: StrPath | None = None,
    as_json: bool = False,
) -> str:
    """Write the named files, and return the report as plain text or as JSON.

    Several runs are shown side by side, each against the first. A file named "-" is not written,
    but returned in place of the text.
    """
    if not 1 <= len(runs) <= len(LETTERS):
        raise InvalidInput(f"A report shows 1 to {len(LETTERS)} runs, and {len(runs)} were named.")
    loaded = list(map(load_run, runs))
    found = contrasts(loaded)
    forms = [
        (html, partial(html_report, loaded, found)),
        (markdown, partial(markdown_report, loaded, found)),
        (junit, partial(junit_report, loaded)),
        (STDOUT if as_json else None, partial(json_report, loaded, found)),
    ]
    inputs = [file for run in loaded for file in files_of(run)]
    return write_reports(forms, partial(terminal_report, loaded, found), inputs)


def export(
    suite: StrPath,
    *,
    to: str,
    output: StrPath,
    encoding: str = "utf-8",
    column: NamedColumns | None = None,
    date_order: DateOrder | None = None,
) -> Exported:
    """Write a suite for "inspect" (Inspect AI), "promptfoo", "drowzee" or "halueval".

    `output` is a .json or .jsonl file. The result counts the `cases` written, and those `left_out`
    because the tool's layout cannot hold them.
    """
    check_outputs([Path(output)], [Path(suite)])
    reading = SuiteReading(column=column, date_order=date_order)
    return write_export(
        read_suite(Path(suite), encoding=encoding, reading=reading), to, Path(output)
    )
