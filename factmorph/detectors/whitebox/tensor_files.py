"""Arrays with a record about them, in a safetensors file. Nothing is ever unpickled."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray
from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading_bytes, replacing
from factmorph.records.probes import Artefact

Arrays = dict[str, NDArray[Any]]
A = TypeVar("A", bound=Artefact)


def write_tensors(path: Path, info: Artefact, arrays: Arrays) -> None:
    from safetensors.numpy import save

    content = save(arrays, metadata={type(info).__name__: info.model_dump_json()})
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def read_tensors(
    path: Path, kind: type[A], names: Collection[str], command: str
) -> tuple[A, Arrays]:
    """`command` is the one that writes such files."""
    from safetensors import SafetensorError, safe_open

    advice = f"Name a file that `factmorph probes {command}` wrote."
    with reading_bytes(path):  # It explains a missing or unreadable file.
        try:
            with safe_open(path, "numpy") as file:
                stated = (file.metadata() or {}).get(kind.__name__)
                if stated is None:
                    raise InvalidInput(f"{path} holds something else. {advice}")
                return kind.model_validate_json(stated), {n: file.get_tensor(n) for n in names}
        except SafetensorError:
            raise InvalidInput(
                f"{path} is not a whole safetensors file, and pickles are never loaded. {advice}"
            ) from None
        except ValidationError as error:
            raise InvalidInput(
                f"{path} is damaged, or from a newer factmorph ({first_problem(error)}). {advice}"
            ) from None
