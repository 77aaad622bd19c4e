import pytest

from tests.claims.fakes import WordNli
from tests.runs.conftest import command  # noqa: F401


@pytest.fixture
def word_nli(monkeypatch):
    """In place of any NLI model that a command would load."""
    nli = WordNli()
    monkeypatch.setattr("factmorph.scoring.claim_store.EntailmentModel", lambda *_, **__: nli)
    monkeypatch.setattr("factmorph.scoring.claim_store.nli_identity", lambda *_: "x")
    monkeypatch.setattr("factmorph.scoring.claim_store.layout_of", lambda name: ("nli", name))
    return nli
