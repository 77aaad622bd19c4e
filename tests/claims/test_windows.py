import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmorph.encoders.windows import ClaimTooLong, windows


def words(text):
    return len(text.split())


def numbered(lengths):
    return [" ".join(f"s{at}w{n}" for n in range(length)) for at, length in enumerate(lengths)]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 70), max_size=20), st.integers(1, 30))
def test_every_word_is_read_and_no_window_crowds_out_the_claim(lengths, claim_length):
    sentences, claim = numbered(lengths), "word " * claim_length
    found = windows(sentences, claim, words, 50)
    room = 50 - 4 - claim_length
    assert all(0 < words(window.text) <= room for window in found)
    assert {w for window in found for w in window.text.split()} == set(" ".join(sentences).split())
    for at, sentence in enumerate(sentences):
        if 0 < words(sentence) <= room:
            assert any(sentence in window.text and at in window.sentences for window in found)


def test_neighbouring_sentences_are_read_together():
    found = windows(numbered([10] * 7), "claim", words, 40)
    assert [window.sentences for window in found] == [range(3), range(2, 5), range(4, 7)]


def test_short_evidence_is_one_window():
    [window] = windows(["One.", " ", "Two. "], "claim", words, 40)
    assert window.text == "One. Two."


def test_text_without_spaces_is_cut_too():
    found = windows(["x" * 100], "claim", len, 40)
    assert max(len(window.text) for window in found) <= 31
    assert sum(window.text.count("x") for window in found) >= 100


def test_a_claim_that_fills_the_model_is_refused_rather_than_cut():
    with pytest.raises(ClaimTooLong, match="45 tokens"):
        windows(["Evidence."], "word " * 45, words, 50)
