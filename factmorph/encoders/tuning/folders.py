"""A tuned model's folder: written whole or not at all, and never over anything."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import read_text, unwritable
from factmorph.records.tuning import Tuned

INFO = "tuning.json"


def read_tuned(folder: Path) -> Tuned:
    try:
        return Tuned.model_validate_json(read_text(folder / INFO))
    except ValidationError as error:
        raise InvalidInput(
            f"{folder / INFO} is damaged, or from a later factmorph: {first_problem(error)}."
        ) from None


def seen_by(model: str) -> frozenset[str]:
    """The fingerprints of all that `factmorph tune` showed a model. Another model has none."""
    folder = Path(model).expanduser()
    return frozenset(read_tuned(folder).seen if (folder / INFO).is_file() else ())


@contextmanager
def creating(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, which becomes `folder` only if the block succeeds."""
    target = Path(os.path.realpath(folder))
    scratch = target.parent / f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.tmp"
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InvalidInput(f"{folder} is in use. Name a new or an empty folder.")
        scratch.mkdir(parents=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    try:
        yield scratch
    except BaseException:
        shutil.rmtree(scratch)
        raise
    try:
        if target.exists():
            target.rmdir()  # Windows replaces no folder, even an empty one.
        scratch.replace(target)
    except OSError as error:
        raise InvalidInput(
            f"{folder} cannot be written ({error.strerror or error}). The model is in {scratch}."
        ) from None
