"""The files that a job is given: checking its inputs, and writing its reports all or none."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath, replacing

Paths = StrPath | Iterable[StrPath]


def listed_paths(given: Paths | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given or ()))


def paths_of(given: Paths, limit: int | None = None) -> list[Path]:
    if not (paths := listed_paths(given)):
        raise InvalidInput("There is nothing to read. Name at least one file or folder.")
    if limit is not None and limit < 1:
        raise InvalidInput("--limit must be 1 or more.")
    return paths


STDOUT = Path("-")

Renderer = Callable[[], str]


def write_reports(
    forms: Sequence[tuple[StrPath | None, Renderer]], default: Renderer, inputs: Iterable[Path]
) -> str:
    """Write each form that has a file. Return the one whose file is "-", or else `default`."""
    wanted = [(Path(path), render) for path, render in forms if path is not None]
    returned = [render for path, render in wanted if path == STDOUT] or [default]
    if len(returned) > 1:
        raise InvalidInput("Only one report can go to standard output. Name files for the others.")
    written = [(path, render) for path, render in wanted if path != STDOUT]
    check_outputs([path for path, _ in written], inputs)
    with ExitStack() as all_or_none:
        for path, render in written:
            scratch = all_or_none.enter_context(replacing(path))
            scratch.write_text(render(), encoding="utf-8", newline="\n")
        return returned[0]().removesuffix("\n")


def check_outputs(outputs: list[Path], inputs: Iterable[Path]) -> None:
    read = {path.resolve() for path in inputs}
    written = [path.resolve() for path in outputs]
    for path, resolved in zip(outputs, written, strict=True):
        if resolved in read:
            raise InvalidInput(f"Writing {path} would destroy an input. Name another file.")
        if written.count(resolved) > 1:
            raise InvalidInput(f"{path} is named for two reports. Give each its own file.")
