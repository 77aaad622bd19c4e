"""The `doctor` command."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Say what is installed, what is missing, and how to get it.

    Exit 1 if something is there but does not work. What is only absent does not count.
    """
    from factmorph.api import doctor as checking
    from factmorph.reports.checkup import checkup_text

    checkup = checking.doctor()
    print(checkup.model_dump_json(indent=2) if as_json else checkup_text(checkup))
    raise typer.Exit(0 if checkup.healthy else 1)
