"""The commands that make, check and convert a suite."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import factmorph
from factmorph.cli.command import Encoding, Json, argument, flag, output
from factmorph.records.cases import ALL_KINDS
from factmorph.records.forms import FORMS
from factmorph.settings.asking import SEED, Paraphrasing
from factmorph.settings.jobs import CEILING, Sources, SuiteReading
from factmorph.terminal import printable, wrapped

_Suite = Annotated[Path, argument("SUITE", "A suite.")]
_Names = list[str] | None


def generate(
    output: Annotated[Path, output("FILE", "The suite to write.")],
    cases: Annotated[
        int | None,
        flag(
            "N",
            f"The most cases. By default 400, or every cell of your table, up to {CEILING:,}.",
            "-n",
        ),
    ] = None,
    seed: Annotated[int | None, flag("N", SEED["help"])] = None,
    reasoning: Annotated[_Names, flag("A,B", f"Only these of {', '.join(ALL_KINDS)}.")] = None,
    category: Annotated[_Names, flag("A,B", "Only these categories, such as geography.")] = None,
    form: Annotated[_Names, flag("A,B", f"Only these of {', '.join(FORMS)}.")] = None,
    difficulty: Annotated[
        str | None,
        flag("standard|hard", "Hard is for strong models: mostly open questions, and obscure."),
    ] = None,
    update: Annotated[
        Path | None, flag("SUITE", "Keep its families that still hold, and replace the rest.")
    ] = None,
    avoid: Annotated[list[Path] | None, flag("SUITE", "Ask nothing that it asked.")] = None,
    popularity: Annotated[
        str | None, flag("head|tail", "Only the better or the less known subjects.")
    ] = None,
    since: Annotated[str | None, flag("DATE", "Only what rests on an event since then.")] = None,
    *,
    sources: Sources,
    paraphrasing: Paraphrasing,
) -> None:
    from factmorph.reports.generation import generated

    suite = factmorph.generate(
        cases,
        seed=seed,
        reasoning=reasoning or (),
        category=category or (),
        form=form or (),
        difficulty=difficulty,
        update=update,
        avoid=avoid,
        popularity=popularity,
        since=since,
        output=output,
        progress=True,
        **sources.given(),
        **paraphrasing.given(),
    )
    print(generated(suite, str(output)), flush=True)
    for note in suite.notes:
        print(wrapped(note, "note: "), file=sys.stderr)


def verify(
    suite: _Suite,
    sources: Sources,
    documents: Annotated[
        Path | None, flag("FOLDER", "Where the quotations of drafted facts should still stand.")
    ] = None,
    as_json: Json = False,
) -> None:
    """It exits 1 if an answer was changed, a fact no longer holds or its quotation is gone."""
    from factmorph.reports.generation import verified

    result = factmorph.verify(suite, documents=documents, **sources.given())
    flaws = [flaw._asdict() for flaw in result.flaws]
    print(json.dumps({**result._asdict(), "flaws": flaws}) if as_json else verified(result))
    raise typer.Exit(0 if result.passed else 1)


def export(
    suite: _Suite,
    to: Annotated[
        str, flag("TOOL", "One of inspect, promptfoo, drowzee and halueval.", "--format")
    ],
    output: Annotated[Path, output("FILE", "A .json or .jsonl file.")],
    encoding: Encoding = "utf-8",
    *,
    reading: SuiteReading,
) -> None:
    from factmorph.reports.figures import counted

    done = factmorph.export(suite, to=to, output=output, encoding=encoding, **reading.given())
    print(f"Wrote {counted(done.cases, 'case')} to {printable(str(output))}")
    if done.left_out:
        print(f"Left out {counted(done.left_out, done.other)}: {done.holds}.")
