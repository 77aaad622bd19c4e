"""What is installed and set up, what is missing, and how to get it."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from factmorph.api.doctor import packages, settings, trials
from factmorph.records.checkups import Checkup


def doctor() -> Checkup:
    """Check this installation, and the settings that hold in the current folder.

    SWI-Prolog, torch and other packages' plugins are really loaded, in child processes. No
    connection is opened, no file is written, and no key's value is in the result.
    """
    with _forgetting_new_variables(), ThreadPoolExecutor() as pool:
        env_file = settings.env_file()
        prolog, device = pool.submit(trials.prolog), pool.submit(trials.device)
        plugins = pool.submit(trials.plugins)
        findings = (
            *packages.core(),
            prolog.result(),
            *packages.extras(),
            device.result(),
            packages.spacy_model(),
            *plugins.result(),
            settings.config(),
            settings.cache(),
            env_file,
            *settings.keys(),
        )
    return Checkup(findings=findings)


@contextmanager
def _forgetting_new_variables() -> Iterator[None]:
    before = set(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before:
            del os.environ[name]
