"""`facts init`, `facts check` and `facts export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from factmorph.cli.world_options import DateOrder, Encoding, Exclude, Relations, Rules
from factmorph.terminal import printable, wrapped

app = typer.Typer()

_Base = Annotated[
    Path | None,
    Argument(metavar="[FACTS]", help="A fact base or a table. Default: the starter facts."),
]


@app.command()
def init(
    facts: Annotated[Path, Argument(metavar="FACTS", help="A table or a fact base.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The relations file to write.")
    ] = Path("relations.toml"),
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
) -> None:
    """Draft a relations file, with guesses for you to confirm."""
    from factmorph.api.worlds import init_relations

    names = init_relations(facts, output=output, encoding=encoding, date_order=date_order)
    print(wrapped(", ".join(names), printable(f"Wrote {output}: "), "  "))
    print("Its guesses are comments. Remove the # from those that are true, then:")
    command = [
        "factmorph",
        "generate",
        "--facts",
        facts,
        "--relations",
        output,
        "-o",
        "suite.jsonl",
    ]
    print(printable(f"  {shlex.join(map(str, command))}"))


@app.command()
def check(
    base: _Base = None,
    relations: Relations = None,
    rules: Rules = None,
    exclude: Exclude = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
    everything: Annotated[bool, Option("--all", help="Cut no list short.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print all findings as JSON.")] = False,
) -> None:
    """List contradictions, and say which relations can be tested."""
    from factmorph.api.worlds import check_facts
    from factmorph.reports.generation import checked

    found = check_facts(
        base,
        relations=relations,
        rules=rules,
        exclude=exclude,
        encoding=encoding,
        date_order=date_order,
    )
    print(found.model_dump_json() if as_json else checked(found, everything=everything))


@app.command()
def export(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.pl", help="The file to write.")],
    base: _Base = None,
    prolog: Annotated[bool, Option("--prolog", help="As Prolog, which is the default.")] = True,
    relations: Relations = None,
    exclude: Exclude = None,
) -> None:
    """Write the facts and the rules as a file that plain swipl loads."""
    from factmorph.api.worlds import export_prolog

    export_prolog(base, output=output, relations=relations, exclude=exclude)
    print(printable(f"Wrote {output}"))
