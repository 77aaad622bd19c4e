"""The errors that a user can act on. Each message names the cause and the fix."""

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from factmorph.shell import command_line

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from pydantic import ValidationError


class FactmorphError(Exception):
    """Base class. The command line prints the message and exits with `exit_code`."""

    exit_code = 2


class InvalidInput(FactmorphError):
    """An option, file or model spec cannot be used as given."""


class MissingDependency(FactmorphError):
    """SWI-Prolog or an optional package is not installed."""


class Unsatisfiable(FactmorphError):
    """No case follows from these facts and options."""


class BrokenRun(FactmorphError):
    """Replies are missing, so the run says nothing about the model."""

    exit_code = 3


def first_problem(error: "ValidationError") -> str:
    """One line on why a value is not a valid record."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


def require_extra(extra: str, *modules: str, needed_for: str) -> None:
    """Raise `MissingDependency` unless every module of an optional extra is installed."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingDependency(
                f"{needed_for} needs the package {module}, which is not installed. "
                f"To add the extra [{extra}], run: {install_command(extra)}"
            )


def requirements_of(extra: str = "") -> "list[Requirement]":
    """What an extra adds to the core, or with no extra what the core needs."""
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    every = map(Requirement, requires("factmorph") or ())
    return [x for x in every if (x.marker.evaluate({"extra": extra}) if x.marker else not extra)]


def install_command(extra: str = "") -> str:
    """It names the packages themselves, so it holds wherever factmorph was installed from.

    `pip install factmorph[extra]` could fetch a stranger's package: factmorph is not on PyPI.
    """
    wanted = (f"{each.name}{each.specifier}" for each in requirements_of(extra))
    return python_command("-m", "pip", "install", *wanted)


def python_command(*arguments: str) -> str:
    """For a shell in which factmorph's environment may not be the active one."""
    return command_line(sys.executable, *arguments)
