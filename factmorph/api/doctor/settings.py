"""The files and variables that hold in the current folder. Only names are shown, never values."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from factmorph.env_file import load_env_file
from factmorph.errors import InvalidInput
from factmorph.harness.cache import cache_path
from factmorph.records.checkups import Finding
from factmorph.settings.project import find_config, read_config

KEY_VARIABLES = (
    "OPENAI_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "OLLAMA_API_KEY",
    "HF_TOKEN",
    "ELASTICSEARCH_API_KEY",
    "ELASTICSEARCH_PASSWORD",
    "OPENSEARCH_API_KEY",
    "OPENSEARCH_PASSWORD",
)


def config() -> Finding:
    here = Path.cwd()
    try:
        table = read_config(here)
    except InvalidInput as error:
        return Finding(name="config", status="broken", detail=str(error))
    if not (table and (found := find_config(here))):
        detail = "No pyproject.toml here or above sets anything under [tool.factmorph]."
        return Finding(name="config", status="absent", detail=detail)
    names = ", ".join(sorted(key.replace("_", "-") for key in table))
    return Finding(name="config", status="ok", detail=f"{found[0]} sets {names}")


def cache() -> Finding:
    file = cache_path().absolute()
    nearest = next(filter(os.path.exists, (file, *file.parents)))
    if nearest.is_dir() == (nearest == file) or not os.access(nearest, os.W_OK):
        return Finding(
            name="cache",
            status="broken",
            detail=f"{file} cannot be written.",
            fix="Set FACTMORPH_CACHE_DIR to a folder that you may write to.",
        )
    size = f"{file.stat().st_size / 1e6:.1f} MB of replies" if nearest == file else "empty"
    return Finding(name="cache", status="ok", detail=f"{file.parent} ({size})")


def env_file() -> Finding:
    """Loads the file, as every command does, so that the other findings take it into account."""
    path, before = Path(".env").absolute(), set(os.environ)
    if not path.is_file():
        return Finding(name=".env", status="absent", detail="None in this folder.")
    try:
        load_env_file()
    except InvalidInput as error:
        return Finding(name=".env", status="broken", detail=str(error))
    # A key pasted alone on a line can read as a name, so the names are only counted.
    added = len(os.environ.keys() - before)
    detail = f"{path} adds {added} variable{'s' * (added != 1)} to the environment"
    return Finding(name=".env", status="ok", detail=detail)


def keys() -> Iterator[Finding]:
    table: dict[str, Any] = {}
    with suppress(InvalidInput):  # `config` reports it.
        table = read_config(Path.cwd())
    own = {key: table[key] for key in ("api_key_env", "judge_api_key_env") if key in table}
    if found := list(filter(_is_set, dict.fromkeys([*own.values(), *KEY_VARIABLES]))):
        yield Finding(name="keys", status="ok", detail=f"Set: {', '.join(found)}")
    else:
        detail = f"None of these is set: {', '.join(KEY_VARIABLES)}"
        yield Finding(name="keys", status="absent", detail=detail)
    for key, variable in own.items():
        if not _is_set(variable):
            # It is not shown, because it may be the key itself.
            yield Finding(
                name=key.replace("_", "-"),
                status="broken",
                detail="The variable that the config names is not set.",
                fix="Set it here or in .env. The config takes its name, not the key itself.",
            )


def _is_set(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())
