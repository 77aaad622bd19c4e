import pytest

from tests.claims.fakes import WordNli
from tests.runs.conftest import command  # noqa: F401


@pytest.fixture
def word_nli(monkeypatch):
    """In place of any NLI model that a command would load."""
    nli = WordNli()
    monkeypatch.setattr("factmorph.benchmarks.scifact.store.EntailmentModel", lambda *_, **__: nli)
    for module in ("store", "models"):
        monkeypatch.setattr(f"factmorph.benchmarks.scifact.{module}.nli_identity", lambda *_: "x")
    return nli
