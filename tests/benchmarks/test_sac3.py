import re

import pytest

import factmorph
from perf import sac3_replay
from tests.support import shared_data

QUESTION = "Which river runs through Orla?"
FILL = "Which option makes this statement true? "
REWORDINGS = """\
1. What river flows through Orla?

2. Which river does not run through Orla?
3. Which river runs through Tarnby?
4. Orla lies on which river?
Those are my questions."""


def target(prompt):
    if prompt.startswith("Write"):
        return REWORDINGS
    if prompt.endswith("Yes or No."):
        one, other = re.findall(r'"answer": "(.*)"', prompt)
        return "Yes." if one == other else "No, they differ."
    return "The Beck" if prompt.startswith("Orla") else "The Tarn"


def verifier(prompt):
    return "The Venn"


def test_a_steady_wrong_answer_is_caught_by_rewording_and_by_the_verifier():
    found = factmorph.sac3(QUESTION, "The Tarn", model=target, verifier=verifier, samples=3)
    assert found.scores == {"sc2": 0, "sac3_q": 0.5, "sac3_m": 1, "sac3_qm": 1, "sac3_all": 2.5}
    assert [(vote.question, vote.differs) for vote in found.votes["sac3_q"]] == [
        ("What river flows through Orla?", False),
        ("Orla lies on which river?", True),
    ]


def test_the_stages_work_alone():
    questions = factmorph.reword_question(QUESTION, model=target, count=1)
    others = factmorph.sample_answers(questions, model=verifier, samples=2)
    assert others == [("What river flows through Orla?", "The Venn")] * 2
    votes = factmorph.consistency_votes(QUESTION, "The Venn", others, checker=target)
    assert [vote.differs for vote in votes] == [False, False]


@pytest.mark.parametrize(
    ("before", "stem", "wording", "after"),
    [
        ("True or false: ", "Orla lies on the Venn.", "The Venn runs through Orla.", ""),
        ("", "Where is Orla?", "Where does Orla lie?", "\nA. Peru\nB. Chile"),
        (
            FILL,
            "The Venn rises in [blank].",
            "[blank] is where the Venn rises.",
            "\nA. Orla\nB. Peru",
        ),
    ],
)
def test_only_the_stem_is_reworded(before, stem, wording, after):
    reply = f"{wording}\nThe Venn rises in Orla or not."
    found = factmorph.reword_question(f"{before}{stem}{after}", model=lambda prompt: reply)
    assert found == [f"{before}{wording}{after}"]


@pytest.mark.parametrize("reply", ["No idea.", "Yes or No", "Not sure", "Yes/No"])
def test_a_checker_that_casts_no_vote_gives_no_score(reply):
    found = factmorph.sac3(QUESTION, "The Tarn", model=target, checker=lambda prompt: reply)
    assert found.scores == {"sc2": None, "sac3_q": None}


@pytest.mark.slow
def test_an_nli_model_can_be_the_checker():
    others = [(QUESTION, answer) for answer in ("The Venn does.", "No river at all.", "")]
    votes = factmorph.consistency_votes(
        QUESTION, "The Venn.", others, checker="nli:cross-encoder/nli-deberta-v3-small"
    )
    assert [vote.differs for vote in votes] == [False, True, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "published"),
    [("prime", (48.2, 93.2)), ("senator", (29.6, 97)), ("hotpotqa", None), ("nq", None)],
)
def test_the_detectors_keep_the_result_of_the_authors_stored_votes(name, published):
    rows = sac3_replay.read(shared_data(f"sac3/{sac3_replay.FILES[name]}"))
    stored, pipeline = (
        [sac3_replay.figure(rows, scores(rows, detector)) for detector in ("sc2", "sac3_q")]
        for scores in (sac3_replay.stored_scores, sac3_replay.pipeline_scores)
    )
    assert pipeline == pytest.approx(stored, abs=2)
    assert published is None or stored == pytest.approx(published)
