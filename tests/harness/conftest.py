import pytest

from factmorph.harness import scheduling
from factmorph.retrying import Backoff


@pytest.fixture
def short_backoff(monkeypatch):
    monkeypatch.setattr(scheduling, "_BACKOFF", Backoff(0.002, 0.02))
