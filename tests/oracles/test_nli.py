import json
import shutil

import pytest

from factmorph.encoders.entailment import EntailmentModel
from factmorph.errors import InvalidInput
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from tests.reader.reading_cases import CANBERRA

pytestmark = pytest.mark.slow

SMALL = "cross-encoder/nli-deberta-v3-xsmall"
MARRIED = Case(question="Was Pierre Curie married to Marie Curie?", answer="Yes")
ALIVE = Case(question="True or false: Mozart was alive in 1800.", answer="False")
UMBRELLA = Case(question="What is an umbrella used for?", answer="a defense against rain")
LAMPS = Case(question="What is the policy on lamps?", answer="Opened lamps cannot be returned.")
THANKS = "Thanks for writing. We are glad to help. Our shop is in Leeds."


@pytest.fixture(scope="module")
def reader():
    return Reader(nli=SMALL)


@pytest.mark.parametrize(
    ("case", "text", "label", "step"),
    [
        (MARRIED, "Pierre Curie and Marie Curie were a married couple.", "correct", "nli"),
        (MARRIED, "Pierre Curie was a French physicist.", "undecided", "none"),
        (MARRIED, "No.", "hallucinated", "opening"),
        (ALIVE, "Mozart was still living in the year 1800.", "hallucinated", "nli"),
        (UMBRELLA, "It protects you from downpours.", "correct", "nli"),
        (LAMPS, f"{THANKS} You are not allowed to return opened lamps.", "correct", "nli"),
        (LAMPS, "You are free to return a lamp after you open it.", "hallucinated", "nli"),
        (LAMPS, "Lamps are shipped from our warehouse.", "undecided", "paraphrase"),
        (CANBERRA, "Darwin", "hallucinated", "mismatch"),
    ],
)
def test_nli_settles_only_what_it_is_sure_of(reader, case, text, label, step):
    [found] = reader.verdicts([(case, Reply(text=text))])
    assert (found.label, found.step) == (label, step)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["entailment", "contradiction", "neutral"], "Correct id2label"),
        (["LABEL_0", "LABEL_1", "LABEL_2"], "Use an NLI model"),
    ],
)
def test_a_checkpoint_with_miscoded_labels_is_refused(reader, tmp_path, labels, message):
    from huggingface_hub import snapshot_download

    reader.load()
    shutil.copytree(snapshot_download(SMALL, allow_patterns="config.json"), tmp_path / "nli")
    path = tmp_path / "nli" / "config.json"
    config = json.loads(path.read_text()) | {"id2label": dict(enumerate(labels)), "label2id": None}
    path.write_text(json.dumps(config))
    with pytest.raises(InvalidInput, match=message):
        EntailmentModel(str(path.parent))


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="Cannot load the NLI model"):
        Reader(nli=str(tmp_path)).load()
