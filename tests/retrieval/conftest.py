from functools import cache

import pytest
import typer.main

from tests.runs.conftest import command  # noqa: F401
from tests.support.opensearch import opensearch_url  # noqa: F401

_built_once = cache(typer.main.get_command)


@pytest.fixture(autouse=True)
def _build_the_commands_once(monkeypatch):
    """Building them takes longer than any test here."""
    monkeypatch.setattr(typer.main, "get_command", _built_once)
