"""`generate` and `verify`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from factmorph.cli.world_options import DateOrder, Encoding, Exclude, Facts, Relations, Rules
from factmorph.terminal import wrapped

app = typer.Typer()


@app.command()
def generate(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The suite to write.")],
    n: Annotated[
        int | None,
        Option(
            "-n",
            "--cases",
            metavar="N",
            help="The most cases. Default: every cell of your table, up to 5,000 cases; "
            "400 from the starter facts or Wikidata.",
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="The same seed gives the same suite.")
    ] = None,
    facts: Facts = None,
    reasoning: Annotated[
        list[str] | None,
        Option(
            metavar="A,B",
            help="direct, transitive, inverse, negation, composite, temporal, comparison, "
            "nonexistent, false_premise.",
        ),
    ] = None,
    category: Annotated[
        list[str] | None, Option(metavar="A,B", help="Such as geography,history.")
    ] = None,
    form: Annotated[
        list[str] | None, Option(metavar="A,B", help="yes_no, true_false, choice, open.")
    ] = None,
    relations: Relations = None,
    rules: Rules = None,
    exclude: Exclude = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
    update: Annotated[
        Path | None,
        Option(
            metavar="OLD_SUITE", help="Keep its families that still hold, and replace the rest."
        ),
    ] = None,
    avoid: Annotated[
        list[Path] | None, Option(metavar="OLD_SUITE", help="Ask nothing that it asked.")
    ] = None,
    popularity: Annotated[
        str | None, Option(metavar="head|tail", help="Only the better or the less known subjects.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only what rests on an event since then.")
    ] = None,
    paraphrase_model: Annotated[
        str | None, Option(metavar="SPEC", help="Add checked rewrites by this model.")
    ] = None,
    paraphrase_base_url: Annotated[
        str | None, Option(metavar="URL", help="The server of the paraphrasing model.")
    ] = None,
    nli_model: Annotated[
        str | None, Option(metavar="NAME", help="The NLI model that checks the rewrites.")
    ] = None,
) -> None:
    """Derive fresh cases, each with a proved answer."""
    from factmorph.api import generating
    from factmorph.reports.generation import generated
    from factmorph.settings.asking import DEFAULT_NLI_MODEL, ModelOptions

    suite = generating.generate(
        n,
        facts=facts,
        seed=seed,
        reasoning=reasoning or (),
        category=category or (),
        form=form or (),
        relations=relations,
        rules=rules,
        exclude=exclude,
        encoding=encoding,
        date_order=date_order,
        update=update,
        avoid=avoid,
        popularity=popularity,
        since=since,
        paraphrase_model=paraphrase_model,
        paraphrase_options=ModelOptions(base_url=paraphrase_base_url),
        nli=nli_model or DEFAULT_NLI_MODEL,
        output=output,
        progress=True,
    )
    print(generated(suite, str(output)), flush=True)
    for note in suite.notes:
        print(wrapped(note, "note: "), file=sys.stderr)


@app.command()
def verify(
    suite: Annotated[Path, Argument(metavar="SUITE")],
    facts: Facts = None,
    relations: Relations = None,
    rules: Rules = None,
    exclude: Exclude = None,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
    as_json: Annotated[bool, Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Re-check every proof. Exits 1 if an answer was changed or a fact no longer holds."""
    from factmorph.api import verifying
    from factmorph.reports.generation import verified

    result = verifying.verify(
        suite,
        facts=facts,
        relations=relations,
        rules=rules,
        exclude=exclude,
        encoding=encoding,
        date_order=date_order,
    )
    flaws = [flaw._asdict() for flaw in result.flaws]
    print(json.dumps({**result._asdict(), "flaws": flaws}) if as_json else verified(result))
    raise typer.Exit(0 if result.passed else 1)
