"""The `factmorph` command, and the one place where errors become exit codes."""

import io
import sys
from typing import Annotated

import typer

from factmorph.cli import (
    calibrating,
    claims,
    comparing,
    detecting,
    diagnosing,
    doctor,
    evaluating,
    facts,
    gating,
    generating,
    halueval,
    probes,
    reporting,
    retrieving,
    running,
    tuning,
    worlds,
)
from factmorph.cli.defaults import apply_config
from factmorph.errors import FactmorphError
from factmorph.terminal import printable


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"factmorph {version('factmorph')}")
        raise typer.Exit


_Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
]


def _read_settings(context: typer.Context, _: _Version = False) -> None:
    # `doctor` reads them itself, so that it can report a bad file instead of stopping at it.
    if context.invoked_subcommand == "doctor":
        return
    if "--help" not in sys.argv:
        from factmorph.env_file import load_env_file

        load_env_file()
    apply_config(context)


app = typer.Typer(
    help="Test language models for hallucination, with fresh questions and proved answers.",
    callback=_read_settings,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    generating,
    running,
    reporting,
    diagnosing,
    gating,
    comparing,
    detecting,
    evaluating,
    calibrating,
    retrieving,
    doctor,
):
    app.add_typer(commands.app)
facts.app.add_typer(worlds.app)
app.add_typer(facts.app, name="facts", help="Build and check fact bases.", no_args_is_help=True)
app.add_typer(probes.app, name="probes", help="Train white-box detectors.", no_args_is_help=True)
app.add_typer(
    claims.app, name="claims", help="Check claims against evidence.", no_args_is_help=True
)
app.add_typer(tuning.app, name="tune", help="Fine-tune verifiers.", no_args_is_help=True)
app.add_typer(halueval.app, name="halueval", help="HaluEval's tools.", no_args_is_help=True)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        gating.withdraw_old_results(sys.argv[1:])
        app(prog_name="factmorph")
    except FactmorphError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
