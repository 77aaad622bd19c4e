import sys

import pytest

from factmorph.api.running import run
from factmorph.settings.asking import Prompting
from tests.gate.shop import Shop
from tests.runs.conftest import command
from tests.runs.quiz import knows_all, quiz

__all__ = ["command"]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Store a run of the quiz, in a folder that commands can name as `name`."""
    monkeypatch.chdir(tmp_path)

    def stored(name, model=knows_all, cases=None, limits=None, **prompting):
        cases = quiz(30) if cases is None else cases
        return run(cases, model=model, output=name, limits=limits, prompting=Prompting(**prompting))

    return stored


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield Shop(tmp_path)
    sys.modules.pop("shop_app", None)


@pytest.fixture
def check(shop, command):
    """`factmorph test` on the shop, whose baseline is recorded."""

    def tested(*flags):
        return command(
            "test", "suite.jsonl", "--model", shop.model, "--baseline", "baseline.json", *flags
        )

    assert tested("--update-baseline").code == 0
    shop.says()
    return tested
