"""Silencing transformers while it loads or saves a model."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quietly(*, warnings: bool = False, bars: bool = False) -> Iterator[None]:
    """`warnings` keeps them. `bars` keeps progress bars on a terminal, but never in a log."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    if not warnings:
        logging.set_verbosity_error()
    if not (bars and sys.stderr.isatty()):
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
