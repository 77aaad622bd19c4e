"""Defaults from `[tool.factmorph]` in the user's pyproject.toml."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    ValidationInfo,
)

from factmorph.errors import InvalidInput
from factmorph.files import read_text
from factmorph.records.base import Record

MODEL_KEYS = ("base_url", "api_key_env", "extra_body", "thinking", "dtype", "device", "batch_size")


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "") / path.expanduser()


def _index_beside_the_config(index: str, info: ValidationInfo) -> str:
    is_server = re.match(r"[\w-]{2,}:", index)
    return index if is_server else str(_beside_the_config(Path(index), info))


def _path_as_text(given: object) -> object:
    return str(given) if isinstance(given, Path) else _not_blank(given)


def _not_blank(given: object) -> object:
    if isinstance(given, str) and not given.strip():
        raise ValueError("Name a path, or leave the key out")
    return given


def _as_list(given: object) -> object:
    if isinstance(given, tuple):
        return list(given)
    return [given] if isinstance(given, str) else given


_Path = Annotated[
    Path, Field(strict=False), BeforeValidator(_not_blank), AfterValidator(_beside_the_config)
]
_Index = Annotated[str, BeforeValidator(_path_as_text), AfterValidator(_index_beside_the_config)]
Texts = Annotated[list[str], BeforeValidator(_as_list)]
_Share = Annotated[float, Field(ge=0, le=1)]


class Config(Record):
    """Each key is the default of the flag with its name, in every command that has that flag."""

    model_config = ConfigDict(strict=True)

    facts: _Path | None = None
    relations: _Path | None = None
    rules: _Path | None = None
    contact: str | None = None
    sparql_url: str | None = None
    wikidata_url: str | None = None
    wikipedia_url: str | None = None

    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    extra_body: dict[str, JsonValue] | None = None
    thinking: bool | None = None
    dtype: str | None = None
    device: str | None = None
    batch_size: int | None = None

    system: _Path | None = None
    prompt_template: _Path | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    repeats: int | None = None

    concurrency: int | None = None
    rpm: float | None = None
    timeout: float | None = None
    retries: int | None = None

    refusal: Texts | None = None
    nli: bool | None = None
    nli_model: str | None = None
    judge: str | None = None
    judge_base_url: str | None = None
    judge_api_key_env: str | None = None

    oracle: _Path | None = None
    index: _Index | None = None

    suite: _Path | None = None
    baseline: _Path | None = None
    allow_breaks: Annotated[int, Field(ge=0)] | None = None
    alpha: _Share | None = None
    detect_drop: _Share | None = None
    shared_cases: bool | None = None
    min_accuracy: _Share | None = None
    max_hallucination_rate: _Share | None = None
    min_consistency: _Share | None = None
    max_flagged_rate: _Share | None = None
    max_oracle_score: _Share | None = None
    min_factscore: _Share | None = None
    max_unscored: _Share | None = None
    slice_limit: Texts | None = None
    must_pass: Texts | None = None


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
        has_our_keys = any(key.replace("-", "_") in Config.model_fields for key in table)
        if has_our_keys and get_close_matches(last, ["factmorph"], cutoff=0.75):
            yield name


def for_model(settings: dict[str, Any], model: object) -> dict[str, Any]:
    """`settings` for use with `model`. What was set up for another kind of model is dropped."""
    own = settings.get("model")
    if own is None or model is None or model_kind(own) == model_kind(model):
        return settings
    return {key: value for key, value in settings.items() if key not in MODEL_KEYS}


def model_kind(model: object) -> str:
    return "python" if callable(model) else str(model).strip().partition(":")[0]


def checked_settings(
    table: dict[str, Any], *, folder: Path, where: str, schema: type[Config] = Config
) -> dict[str, Any]:
    """`table` as `schema` reads it, with its paths taken from `folder`. Errors name `where`."""
    try:
        config = schema.model_validate(_known_keys(table, where, schema), context=folder)
    except ValidationError as error:
        problem = error.errors()[0]
        key = _dashed(str(problem["loc"][0]))
        reason = "Input should be a path" if problem["type"] == "path_type" else problem["msg"]
        reason = reason.removeprefix("Value error, ")
        raise InvalidInput(f"{where}: {key} cannot be {problem['input']!r}. {reason}.") from None
    return {name: getattr(config, name) for name in config.model_fields_set}


def _known_keys(table: dict[str, Any], where: str, schema: type[Config]) -> dict[str, Any]:
    keys = [_dashed(name) for name in schema.model_fields]
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name in values:
            raise InvalidInput(f"{where} sets {_dashed(key)} twice. Keep one.")
        if name not in schema.model_fields:
            raise InvalidInput(f"{where} has no key {key!r}. {_suggestion(key, value, keys)}")
        values[name] = value
    return values


def _suggestion(key: str, value: object, keys: list[str]) -> str:
    if isinstance(value, dict) and any(_dashed(inner) in keys for inner in value):
        return "Put the keys of that table directly under [tool.factmorph]."
    if close := get_close_matches(_dashed(key).lower(), keys, n=1):
        return f"Did you mean {close[0]}?"
    return f"The keys are {', '.join(keys)}."


def _dashed(name: str) -> str:
    return name.replace("_", "-")
