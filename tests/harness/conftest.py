import pytest

from factmorph.harness import scheduler
from factmorph.retrying import Backoff


@pytest.fixture
def short_backoff(monkeypatch):
    monkeypatch.setattr(scheduler, "_BACKOFF", Backoff(0.002, 0.02))
