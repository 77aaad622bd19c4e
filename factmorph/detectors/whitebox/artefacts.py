"""Files learnt from a model: which model made them, and their arrays. Nothing is unpickled."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray
from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading_bytes, replacing
from factmorph.harness.checkpoints import Source
from factmorph.harness.local import LocalModel
from factmorph.records.base import short_hash
from factmorph.records.probes import Artefact, Maker

_SAMPLES = 1024
_BLOCK = 1024
A = TypeVar("A", bound=Artefact)


def by_weights(model: LocalModel) -> Maker:
    digests = [source.commit or _sampled(source) for source in model.checkpoint.sources]
    return Maker(spec=model.info.spec, digest="+".join(digests))


def by_tokenizer(model: LocalModel) -> Maker:
    size = len(model.tokenizer)
    pieces = [model.tokenizer.piece(token) for token in range(0, size, size // _SAMPLES + 1)]
    return Maker(spec=model.info.spec, digest=short_hash(size, pieces))


def require_same(path: Path, made_with: Maker, given: Maker, part: str) -> None:
    if made_with.digest != given.digest:
        raise InvalidInput(
            f"{path} was made with the {part} of {made_with.spec} ({made_with.digest[:8]}), not "
            f"of {given.spec} ({given.digest[:8]}). Make it again with this model."
        )


def _sampled(source: Source) -> str:
    """Blocks from all over the weights. Unlike their dates, these survive a copy."""
    folder, digest = Path(source.name), hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*model*.bin")):
        size = path.stat().st_size
        with path.open("rb") as file:
            for offset in range(0, size, max(_BLOCK, size // _SAMPLES)):
                file.seek(offset)
                digest.update(file.read(_BLOCK))
    return digest.hexdigest()[:16]


Arrays = dict[str, NDArray[Any]]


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
