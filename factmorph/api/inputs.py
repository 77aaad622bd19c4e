"""Checking the files that a slow job is given, before it starts."""

import os
from collections.abc import Iterable
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath

Paths = StrPath | Iterable[StrPath]


def paths_of(given: Paths, limit: int | None = None) -> list[Path]:
    paths = [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))
    if not paths:
        raise InvalidInput("There is nothing to read. Name at least one file or folder.")
    if limit is not None and limit < 1:
        raise InvalidInput("--limit must be 1 or more.")
    return paths
