import random
import shutil
from importlib.util import find_spec

import pytest
import torch

from factmorph.api.probes import count_tokens, extract_features, train_probe
from factmorph.detectors.whitebox.tagging import Tagger
from factmorph.settings.papers import Training
from tests.harness.tiny_models import save_tiny_model
from tests.support import unavailable


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a two-layer Llama with random weights."""
    folder = tmp_path_factory.mktemp("tiny")
    save_tiny_model(folder)
    return folder


@pytest.fixture(scope="session")
def tuned(tiny, tmp_path_factory):
    """The same model, with one matrix slightly changed."""
    folder = shutil.copytree(tiny, tmp_path_factory.mktemp("tuned"), dirs_exist_ok=True)
    network = save_tiny_model(folder)
    with torch.no_grad():
        network.model.layers[1].mlp.up_proj.weight.mul_(1.001)
    network.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tagger():
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        unavailable("needs spaCy and en_core_web_sm")
    return Tagger()


@pytest.fixture(scope="session")
def made(tiny, tmp_path_factory):
    """A folder with every artefact. In its statements, the false ones end in "!"."""
    folder, dice = tmp_path_factory.mktemp("made"), random.Random(0)
    rows = [f"Item {dice.random():.5f}{'!.'[n % 2]},{n % 2}" for n in range(200)]
    (folder / "statements.csv").write_text("\n".join(["statement,label", *rows]))
    (folder / "corpus.csv").write_text("text\nab\nac\nad\nabba\n")
    model = f"hf:{tiny}"
    count_tokens(folder / "corpus.csv", model=model, output=folder / "idf.json")
    extract_features(folder / "statements.csv", model=model, output=folder / "features")
    for method in ("saplma", "mind"):
        training = Training(learning_rate=1e-3)
        train_probe(method, folder / "features", output=folder / method, training=training)
    return folder
