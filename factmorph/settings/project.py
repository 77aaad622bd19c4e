"""Settings from `[tool.factmorph]` in the user's pyproject.toml, and from a pytest marker."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from factmorph.errors import InvalidInput
from factmorph.files import read_text
from factmorph.settings import IndexName, Setting, declared
from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import (
    BASELINE,
    DETECTORS,
    KEYLESS,
    LIMIT,
    MODEL,
    ORACLE,
    SUITE,
    Checks,
    Sources,
    SuiteReading,
    Wikimedia,
)

_CLASSES = (
    SuiteReading,
    Sources,
    Wikimedia,
    ModelOptions,
    Prompting,
    Limits,
    Judging,
    DetectorSettings,
    Checks,
)
_ALL = [
    SUITE,
    MODEL,
    ORACLE,
    KEYLESS,
    BASELINE,
    *(each for kind in _CLASSES for each in declared(kind)),
]
KEYS = {each.name: each for each in _ALL if each.key}
KEYWORDS = KEYS | {each.name: each for each in (LIMIT, DETECTORS)}
"""What a marker takes."""


def find_config(folder: Path) -> tuple[Path, dict[str, Any]] | None:
    """The nearest pyproject.toml at or above `folder` that has our table, and that table."""
    candidates = (parent / "pyproject.toml" for parent in (folder, *folder.parents))
    for path in filter(Path.is_file, candidates):
        if (table := _table_in(path)) is not None:
            return path, table
    return None


def read_config(folder: Path) -> dict[str, Any]:
    """The keys of `[tool.factmorph]` that hold in `folder`, spelled with underscores."""
    if not (found := find_config(folder)):
        return {}
    path, table = found
    return checked_settings(table, folder=path.parent, where=f"{path}, [tool.factmorph]")


def _table_in(path: Path) -> dict[str, Any] | None:
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}") from None
    if misspelt := next(_misspelt_tables(document), None):
        raise InvalidInput(f"{path} has [{misspelt}], which is not read. Write [tool.factmorph].")
    tools = document.get("tool")
    table = tools.get("factmorph") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise InvalidInput(f"{path}, [tool.factmorph] must be one table of keys and values.")
    return table


def _misspelt_tables(document: dict[str, Any]) -> Iterator[str]:
    """Such as [tool.factmorf], [tools.factmorph] and [factmorph]. Their limits would be lost."""
    tables = dict(document)
    for outer, inner in document.items():
        if isinstance(inner, dict):
            tables |= {f"{outer}.{name}": table for name, table in inner.items()}
    for name, table in tables.items():
        if name == "tool.factmorph" or not isinstance(table, dict):
            continue
        last = name.rpartition(".")[2].lower()
        has_our_keys = any(key.replace("-", "_") in KEYS for key in table)
        if has_our_keys and get_close_matches(last, ["factmorph"], cutoff=0.75):
            yield name


def beneath(settings: dict[str, Any], typed: Mapping[str, Any]) -> dict[str, Any]:
    """What stays of `settings` beside those `typed`. A server follows only its kind of model."""

    def has_another_kind(role: str) -> bool:
        models = settings.get(role), typed.get(role)
        return None not in models and len(set(map(model_kind, models))) > 1

    dropped = {each.overrules for each in KEYS.values() if typed.get(each.name) is not None}
    dropped |= {x.name for x in KEYS.values() if x.serves and has_another_kind(x.serves)}
    if has_another_kind("model"):
        dropped |= {each.name for each in declared(ModelOptions)}
    if SuiteReading(column=typed.get("column")).column.get("reply"):  # No model is asked.
        dropped |= {
            "model",
            *(x.name for kind in (ModelOptions, Prompting) for x in declared(kind)),
        }
    kept = {key: value for key, value in settings.items() if key not in dropped}
    if typed.get("model") and "column" in kept:  # Its replies take the place of logged ones.
        named = SuiteReading(column=kept["column"]).column
        kept["column"] = [f"{field}={name}" for field, name in named.items() if field != "reply"]
    return kept


def model_kind(model: object) -> str:
    return "python" if callable(model) else str(model).strip().partition(":")[0]


def checked_settings(
    table: dict[str, Any], *, folder: Path, where: str, known: Mapping[str, Setting] = KEYS
) -> dict[str, Any]:
    """`table` with underscores in its keys, and paths taken from `folder`. Errors name `where`."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name in values:
            raise InvalidInput(f"{where} sets {_dashed(key)} twice. Keep one.")
        if name not in known:
            advice = _suggestion(key, value, list(map(_dashed, known)))
            raise InvalidInput(f"{where} has no key {key!r}. {advice}")
        try:
            values[name] = value if value is None else _checked(known[name], value, folder)
        except ValueError as error:
            reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise InvalidInput(f"{where}: {_dashed(key)} cannot be {value!r}. {reason}.") from None
    return values


def _checked(setting: Setting, value: object, folder: Path) -> object:
    if setting.typed == list[Path]:
        paths = value if isinstance(value, list | tuple) else [value]
        return [_checked(replace(setting, typed=Path), path, folder) for path in paths or [""]]
    if setting.typed in (Path, IndexName):
        if not isinstance(value, str | Path):
            raise ValueError("Input should be a path")
        if not str(value).strip():
            raise ValueError("Name a path, or leave the key out")
        path = folder / Path(value).expanduser()
        if setting.typed is Path:
            return path
        return str(value if re.match(r"[\w-]{2,}:", str(value)) else path)
    if setting.metavar == "SPEC" and callable(value):
        return value
    if "=" in setting.metavar and isinstance(value, Mapping):
        value = [f"{name}={each}" for name, each in value.items()]
    if setting.typed == list[str] and isinstance(value, str | tuple):
        value = [value] if isinstance(value, str) else list(value)
    kind: Any = Annotated[setting.typed, Field(), *setting.bounds]
    return TypeAdapter(kind).validate_python(value, strict=True)


def _suggestion(key: str, value: object, keys: list[str]) -> str:
    if isinstance(value, dict) and any(_dashed(inner) in keys for inner in value):
        return "Put the keys of that table directly under [tool.factmorph]."
    if close := get_close_matches(_dashed(key).lower(), keys, n=1):
        return f"Did you mean {close[0]}?"
    return "The keys are the flags that `factmorph test --help-all` lists."


def _dashed(name: str) -> str:
    return name.replace("_", "-")
