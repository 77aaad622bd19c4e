import pytest

from factmorph.api.retrieving import build_index
from perf.retrieval_quality import ndcg_at_10
from tests.support import shared_data

pytestmark = pytest.mark.slow


def dev_ndcg(spec):
    assert build_index(shared_data("scifact/corpus.jsonl.gz"), output=spec) == 5183
    return ndcg_at_10(spec, shared_data("scifact/claims_dev.jsonl"))


def test_an_index_folder_finds_the_cited_abstracts(tmp_path):
    assert dev_ndcg(str(tmp_path / "index")) >= 0.66


@pytest.mark.xdist_group("opensearch")
def test_opensearch_finds_the_cited_abstracts(opensearch_url):
    assert dev_ndcg(f"opensearch:{opensearch_url}/scifact") >= 0.66
