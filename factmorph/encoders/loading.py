"""Loading an encoder from the Hugging Face hub or a folder, or a pipeline of spaCy's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from factmorph.errors import InvalidInput, MissingDependency, require_extra
from factmorph.quiet import quietly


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


def load_spacy(name: str, *, exclude: list[str], needed_for: str) -> Any:
    require_extra("spacy", "spacy", needed_for=needed_for)
    import spacy

    try:
        return spacy.load(name, exclude=exclude)
    except OSError:
        raise MissingDependency(
            f"spaCy has no model {name}. Run: python -m spacy download {name}"
        ) from None
