"""The options that say which facts and rules a command works from."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Facts = Annotated[
    Path | None, Option(metavar="FILE", help="A fact base or a table. Default: the starter facts.")
]
Relations = Annotated[
    Path | None, Option(metavar="FILE", help="Your own catalogue entries, in TOML.")
]
Rules = Annotated[Path | None, Option(metavar="FILE.pl", help="Your own Prolog rules.")]
Exclude = Annotated[Path | None, Option(metavar="FILE", help="A table of facts to strike.")]
Encoding = Annotated[
    str, Option(metavar="NAME", help="The encoding of text tables, such as cp1252.")
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, Option(help="How to read a date such as 03/04/2020.")
]
