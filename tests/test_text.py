import pytest

from factmorph.text.sentences import first_sentence, sentence_ends, split_sentences
from factmorph.text.words import folded, lower_words


def in_chat(text):
    ends = list(sentence_ends(text, chat=True))
    return [text[a:b].strip() for a, b in zip([0, *ends], [*ends, None], strict=True)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["J. R. Smith met Dr. Lee in the U.S. Army.", "Él went."],
        ["She lives in the U.S.", "It is large."],
        ["He fought in World War I.", "However, he lived."],
        ["It opened on Mar. 5 and closed on Sept. 30.", "Few came."],
        ["It closed in Dec.", "Few came."],
    ],
)
def test_prose_and_chat_end_at_the_same_places(sentences):
    text = " ".join(sentences)
    assert split_sentences(text) == in_chat(text) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ['"Why?" he asked.', "Gen. Lee (No. 7) knew."],
        ["Acme Inc. (Ohio) made Dr. No for Marsh Bros. Pictures.", "Few came."],
        ["Keep it at 4 °C.", "Milk sours."],
        ["They are from the U.S.", "Their songs are not."],
        ["A line\nwraps.", "It ends."],
    ],
)
def test_prose_has_more_stops_that_end_nothing(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chat_is_typed_loosely():
    assert in_chat("No. 2 is wrong. it is\nB. The sea") == [
        "No.",
        "2 is wrong.",
        "it is",
        "B. The sea",
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "J. R. Marsh (c. 1900 – 3 Sept. 1973; lit. Swamp. Fen) was a writer.",
        "St. Ada is a town on Mt. Wick in the U.S. state of Maine.",
        "Eastwick is a town in the U.S.",
        "Stop! At Once is a band from Washington, D.C.",
        "Symphony No. 5, Op. 67, is a work of 1.5 hours.",
        'Marsh Bros. Inc. made the film "Fen."',
        "Wick was a battle of World War II.",
    ],
)
def test_first_sentence(sentence):
    assert first_sentence(f"{sentence} It has a second. And a third.\nMore.") == sentence
    assert first_sentence(f"\n{sentence}\nMore.") == sentence


def test_folding_drops_case_and_accents():
    assert lower_words(folded("STRAßE, Éire; ﬁn")) == ["strasse", "eire", "fin"]


def test_the_marks_of_other_scripts_go_only_if_asked():
    assert folded("ガス") != folded("カス")
    assert folded("ガス", every_mark=True) == "カス"
