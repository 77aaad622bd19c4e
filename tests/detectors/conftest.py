import pytest

from factmorph.api.retrieving import build_index
from factmorph.api.tuning import tune_bert
from factmorph.settings.papers import Tuning
from tests.probes.conftest import made, tagger, tiny, tuned
from tests.runs.conftest import command
from tests.tuning.toys import save_tiny_bert, write_answers

__all__ = ["command", "made", "tagger", "tiny", "tuned"]

CORPUS = """\
id,title,text
fr,France,The capital of France is Paris.
ly,Lyon,Lyon lies on the Rhône.
venn,,The Venn runs through.
"""


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    (folder / "corpus.csv").write_text(CORPUS, encoding="utf-8")
    build_index(folder / "corpus.csv", output=folder / "index")
    return folder / "index"


@pytest.fixture(scope="session")
def classifiers(tmp_path_factory):
    """The settings that name a tiny BERT-FV for each kind of retrieval."""
    folder = tmp_path_factory.mktemp("classifiers")
    data, base = write_answers(folder / "data.json"), str(save_tiny_bert(folder / "base"))
    modes = {"bert_q": "question_only", "bert_qa": "question_answer"}
    for name, mode in modes.items():
        tuning = Tuning(learning_rate=0.005, batch_size=6)
        tune_bert(data, output=folder / name, mode=mode, base=base, tuning=tuning)
    return {name: folder / name for name in modes}
