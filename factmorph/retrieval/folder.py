"""An index's folder. A manifest names the data in use, so a new index takes over in one step."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field, ValidationError

from factmorph.errors import InvalidInput
from factmorph.files import read_text, write_text
from factmorph.locks import locked
from factmorph.records.base import Record

FORMAT = 1
MANIFEST = "factmorph-index.json"
_LOCK = ".factmorph-index.lock"
_DATA = r"^data-[0-9a-f]{32}$"


class _Versioned(Record):
    format: int = FORMAT


class Manifest(_Versioned):
    data: str = Field(pattern=_DATA)
    passages: int
    digest: str


def is_data_folder(name: str) -> bool:
    return re.match(_DATA, name) is not None


def is_part_of_an_index(name: str) -> bool:
    return name in (MANIFEST, _LOCK) or is_data_folder(name)


def damaged(folder: Path) -> InvalidInput:
    return InvalidInput(f"The index {folder} is damaged. Build it again with `factmorph index`.")


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        state = "is not a finished index" if folder.exists() else "does not exist"
        raise InvalidInput(f"{folder} {state}. Build one with `factmorph index CORPUS -o DIR`.")
    text = read_text(folder / MANIFEST)
    try:
        if _Versioned.model_validate_json(text).format > FORMAT:
            raise InvalidInput(f"{folder} was written by a newer factmorph. Upgrade to read it.")
        return Manifest.model_validate_json(text)
    except ValidationError:
        raise damaged(folder) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=2) + "\n")


@contextmanager
def new_data_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. Afterwards only the one that the manifest names is kept."""
    _refuse_foreign(folder)
    existed = folder.exists()
    busy = f"Another process is building {folder}. Wait for it to end."
    try:
        with locked(folder / _LOCK, guards=folder, busy=busy, stays=(folder / MANIFEST).exists):
            data = folder / f"data-{uuid.uuid4().hex}"
            data.mkdir()
            try:
                yield data
            finally:
                _drop_unused(folder, data)
    finally:
        if not existed:
            with suppress(OSError):
                folder.rmdir()


def _refuse_foreign(folder: Path) -> None:
    if not folder.exists() or (folder / MANIFEST).is_file():
        return
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is a file. Name a folder for the index with -o.")
    if not all(is_part_of_an_index(entry.name) for entry in folder.iterdir()):
        raise InvalidInput(f"{folder} holds other files than an index. Name a new folder with -o.")


def _drop_unused(folder: Path, newest: Path) -> None:
    """That is the old index, or a failed build, or what a killed one left."""
    try:
        used = read_manifest(folder).data
    except InvalidInput:
        unused = [newest]
    else:
        unused = [e for e in folder.iterdir() if is_data_folder(e.name) and e.name != used]
    for entry in unused:
        shutil.rmtree(entry, ignore_errors=True)
