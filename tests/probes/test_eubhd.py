"""EUBHD's token statistics, keywords and formula, against values worked out by hand."""

import numpy as np
import pytest

from factmorph import InvalidInput, count_tokens
from factmorph.detectors.whitebox.eubhd import focus_score, idf, read_token_counts
from factmorph.harness.traces import Trace
from factmorph.records.probes import Maker, TokenCounts
from tests.harness.tiny_models import tiny_tokenizer


def trace_of(ids, distributions):
    logs = np.log(distributions)
    return Trace(
        texts=("x",) * len(ids),
        ids=np.array(ids),
        logprobs=logs[range(len(ids)), ids],
        entropies=-(np.exp(logs) * logs).sum(1),
        top_ids=np.argsort(-logs),
        top_logprobs=-np.sort(-logs),
        last_token=np.zeros((2, 2)),
        answer_mean=np.zeros(2),
    )


def test_doubt_passes_from_keyword_to_keyword_only():
    even, skewed = [0.25] * 4, [0.5, 0.25, 0.125, 0.125]  # 2 bits, and 1.75
    found = trace_of([0, 3, 0, 2], [even, skewed, skewed, skewed])
    attention = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [0.2, 0.9, 1, 0], [0.1, 0.9, 0.3, 1]])
    # Token 0: ln 4 + 4 = 5.38629. Token 1 is no keyword.
    # Token 2: ln 2 + 3.36359 + 0.9 * 5.38629 = 8.90440.
    # Token 3: ln 8 + 3.36359 + 0.9 * (0.25 * 5.38629 + 0.75 * 8.90440) = 12.66541.
    assert focus_score(found, attention, [0, 2, 3], None, 0.9) == pytest.approx(8.98537, abs=1e-4)
    assert focus_score(found, attention, [0, 2, 3], None, 0) == pytest.approx(4.96202, abs=1e-4)


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        # Candidates 0 and 1 weigh 0.66 ln 2 and 0.33 ln 4, which are equal: ln 2 + 2.
        (1, 2.69315),
        # Token 2 is under 1% but was written. It adds 0.005 ln 8, so p = 0.015 / 1.335,
        # -ln p = 4.48864, the entropy is 0.74697 nats, and e to that is 2.11059.
        (2, 6.59923),
    ],
)
def test_idf_weighs_the_probabilities_of_the_candidates(token, expected):
    counts = TokenCounts(model=Maker(spec="", digest=""), documents=8, holding={0: 3, 1: 1})
    found = trace_of([token], [[0.66, 0.33, 0.005, 0.005]])
    assert focus_score(found, np.ones((1, 1)), [0], counts, 0.9) == pytest.approx(expected, 1e-4)


def test_a_token_counts_once_in_a_document(made):
    counts = read_token_counts(made / "idf.json")  # Of: ab, ac, ad, abba
    a, b, c, z = tiny_tokenizer().encode("abcz")
    assert [idf(counts, token) for token in (b, c, z)] == pytest.approx(np.log([4 / 3, 2, 4]))
    assert idf(counts, a) > 0


def test_keywords_are_entities_nouns_and_numbers(tagger):
    tokens = [" The", " tower", " was", " built", " in", " ", "", "É", "vora", " by", " 12", " men"]
    found = [tokens[place] for place in tagger.keywords(tokens)]
    assert found == [" tower", "", "É", "vora", " 12", " men"]


def test_what_is_no_statistic_is_refused(tiny, made, tmp_path):
    (tmp_path / "one.csv").write_text("text\nA lone document.\n")
    with pytest.raises(InvalidInput, match="cannot tell rare tokens"):
        count_tokens(tmp_path / "one.csv", model=f"hf:{tiny}", output=tmp_path / "idf.json")
    with pytest.raises(InvalidInput, match="holds no token counts"):
        read_token_counts(made / "saplma")
