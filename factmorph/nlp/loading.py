"""Loading an encoder from the Hugging Face hub or a folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from factmorph.errors import InvalidInput


@contextmanager
def loading(role: str, name: str, example: str) -> Iterator[None]:
    """Without warnings about heads that an encoder does not use, or progress bars in a log."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(
            f"Cannot load the {role} {name!r}: {cause} "
            f"Give a folder or a Hugging Face name, such as {example}."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
