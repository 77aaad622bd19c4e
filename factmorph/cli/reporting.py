"""The commands `report` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from factmorph.cli.flags import Json, say_written
from factmorph.terminal import printable

app = typer.Typer()


@app.command()
def report(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Run folders. Later ones are set against the first."),
    ],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one self-contained page.")
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a comment for a pull request.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write JUnit XML, a test for each reply.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a run, or several side by side.

    A FILE named - is printed in place of the text.
    """
    from factmorph.api import reporting

    print(reporting.report(*runs, html=html, markdown=markdown, junit=junit, as_json=as_json))
    say_written(html, markdown, junit)


@app.command()
def export(
    suite: Annotated[Path, typer.Argument(help="The suite to convert.")],
    to: Annotated[
        str,
        typer.Option(
            "--to", "--format", metavar="TOOL", help="inspect, promptfoo, drowzee or halueval."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .json or .jsonl file.")
    ],
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The suite's encoding.")] = "utf-8",
) -> None:
    """Write a suite for Inspect AI, promptfoo, Drowzee or HaluEval."""
    from factmorph.api import reporting
    from factmorph.reports.figures import counted

    done = reporting.export(suite, to=to, output=output, encoding=encoding)
    print(f"Wrote {counted(done.cases, 'case')} to {printable(str(output))}")
    if done.left_out:
        print(f"Left out {counted(done.left_out, done.other)}: {done.holds}.")
