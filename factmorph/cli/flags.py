"""Declaring flags once: singly, or as a group that reaches a command as one value."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from factmorph.errors import InvalidInput
from factmorph.terminal import printable

Command = Callable[..., None]


def flag(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


Json = Annotated[bool, flag("", "Print JSON in place of text.", "--json")]
SummaryJson = Annotated[bool, flag("", "Print the summary as JSON.", "--json")]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
FilesEncoding = Annotated[str, flag("NAME", "The files' encoding, if it is not UTF-8.")]
InputEncoding = Annotated[str, flag("NAME", "The input's encoding, if it is not UTF-8.")]


class Group(NamedTuple):
    build: Callable[..., object]
    """Makes the value from the flags that were given."""
    flags: Mapping[str, object]

    def only(self, *names: str) -> "Group":
        return self._replace(flags={name: self.flags[name] for name in names})

    def without(self, *names: str) -> "Group":
        return self.only(*(name for name in self.flags if name not in names))

    def plus(self, **flags: object) -> "Group":
        """With more flags, or with others in the place of those of the same names."""
        return self._replace(flags={**self.flags, **flags})


def grouped(**groups: Group) -> Callable[[Command], Command]:
    """Give a command each group's flags in place of the parameter that receives their value."""

    def spread(own: Parameter) -> Iterator[Parameter]:
        if own.name not in groups:
            yield own
            return
        for name, annotation in groups[own.name].flags.items():
            yield own.replace(name=name, default=None, annotation=annotation)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(**values: Any) -> None:
            for parameter, group in groups.items():
                typed = {name: values.pop(name) for name in group.flags}
                values[parameter] = group.build(**given(**typed))
            command(**values)

        shown = [each for own in signature(command).parameters.values() for each in spread(own)]
        vars(with_flags)["__signature__"] = Signature(shown)
        # typer evaluates annotations, and a group's own type is not imported until it is needed.
        with_flags.__annotations__ = {each.name: each.annotation for each in shown}
        return with_flags

    return decorate


def given(**values: Any) -> dict[str, Any]:
    """The others keep the library's defaults."""
    return {name: value for name, value in values.items() if value is not None}


def names(lists: list[str] | None) -> list[str]:
    return [name for joined in lists or () for name in joined.replace(",", " ").split()]


def is_typed(context: typer.Context, name: str) -> bool:
    """False for a default, even one from `[tool.factmorph]`."""
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def refuse_for_stored_answers(context: typer.Context, parameters: Iterable[str]) -> None:
    for name in parameters:
        if is_typed(context, name):
            spelling = name.replace("_", "-")
            raise InvalidInput(f"--{spelling} does not apply to stored answers. Leave it out.")


def say_written(*paths: Path | None) -> None:
    """On stderr, beside a result. A file named - was printed instead."""
    for path in paths:
        if path not in (None, Path("-")):
            print(f"Wrote {printable(str(path))}", file=sys.stderr)
