import pytest

from tests.harness.tiny_models import save_tiny_model
from tests.runs.conftest import command
from tests.tuning.toys import save_tiny_bert

__all__ = ["command"]


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    save_tiny_model(folder)
    return folder
