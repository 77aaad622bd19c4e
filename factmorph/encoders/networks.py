"""Loading an encoder, or a pipeline of spaCy's, and cutting its work into batches."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from factmorph.errors import InvalidInput, MissingDependency, require_extra
from factmorph.quiet import quietly

_TOKENS_PER_BATCH = 2048


@contextmanager
def loading(role: str, name: str, example: str) -> Iterator[None]:
    """Without warnings about heads that an encoder does not use, or progress bars in a log."""
    try:
        with quietly(bars=True):
            yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(
            f"Cannot load the {role} {name!r}: {cause} "
            f"Give a folder or a Hugging Face name, such as {example}."
        ) from error


def device_for(named: str | None = None) -> str:
    """The device that the user named, or else CUDA's first. Encoders do not run on MPS."""
    import torch

    if named and not named.startswith("mps"):
        return named
    return "cuda" if torch.cuda.is_available() else "cpu"


def load_spacy(name: str, *, exclude: list[str], needed_for: str) -> Any:
    require_extra("spacy", "spacy", needed_for=needed_for)
    import spacy

    try:
        return spacy.load(name, exclude=exclude)
    except OSError:
        raise MissingDependency(
            f"spaCy has no model {name}. Run: python -m spacy download {name}"
        ) from None


def by_length(lengths: list[int]) -> list[list[int]]:
    """Group positions by similar length, so that little time goes on padding."""
    batches: list[list[int]] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[position] > _TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(position)
    return batches
