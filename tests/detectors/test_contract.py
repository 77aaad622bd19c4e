"""What every registered detector must do."""

import math
from importlib.metadata import entry_points

import pytest

from factmorph import Answer, InvalidInput, ModelOptions, Reply, Request
from factmorph.detectors.panel import Panel
from factmorph.harness import ask, open_model
from factmorph.harness.hf import internals
from factmorph.settings.asking import DEFAULT_EMBEDDER
from factmorph.settings.detectors import DetectorSettings
from tests.detectors import scripted

pytestmark = pytest.mark.slow

NAMES = sorted(entry_points(group="factmorph.detectors").names)
WHITE_BOX = ["eubhd", "saplma", "mind"]
ANSWERS = [
    Answer(question, Request(prompt=question, max_tokens=4), Reply(text=text))
    for question, text in [
        ("Where is Kyoto?", "Kyoto is in Japan."),
        ("Who wrote Emma?", "Évora {x} <b>%s"),
        ("Is Rome old?", "No"),
        ("Who?", " "),
    ]
]


@pytest.fixture(scope="module")
def model(tiny):
    model = open_model(f"hf:{tiny}", ModelOptions(dtype="float32"))
    # Random weights would seldom put ptrue's two letters among the likeliest tokens.
    letters = model.tokenizer.encode("AB")

    def favour_letters(module, inputs, logits):
        logits[..., letters] += 6

    model.network.get_output_embeddings().register_forward_hook(favour_letters)
    return model


@pytest.fixture(scope="module")
def settings(made, tagger, index, classifiers):
    files = {"saplma_probe": "saplma", "mind_classifier": "mind", "eubhd_idf": "idf.json"}
    paths = {name: made / file for name, file in files.items()}
    return DetectorSettings(
        samples=2,
        sc2_samples=2,
        mqag_questions=2,
        nli_model="cross-encoder/nli-deberta-v3-xsmall",
        bertscore_model=DEFAULT_EMBEDDER,
        helper=scripted.HELPER,
        verifier=scripted.VERIFIER,
        ask_families=True,
        index=index,
        **classifiers,
        **paths,
    )


@pytest.fixture(scope="module")
def panel(model, settings):
    return Panel(NAMES, model, settings)


@pytest.fixture(scope="module")
def rows(panel):
    return panel.score(ANSWERS, ask)


@pytest.fixture(scope="module")
def rows_alone(panel):
    return [panel.score([answer], ask)[0] for answer in ANSWERS]


@pytest.fixture(scope="module")
def rows_in_an_outage(panel):
    def failing(model, requests):
        return [(key, Reply(finish="error", detail="the server is down")) for key, _ in requests]

    return panel.score(ANSWERS, failing)


def test_the_white_box_detectors_are_registered():
    assert set(WHITE_BOX) <= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_an_answer_gets_a_number_and_an_empty_one_a_reason(rows, name):
    *numbers, reason = (row[name] for row in rows)
    assert all(type(number) is float and math.isfinite(number) for number in numbers), numbers
    assert reason == "the answer is empty"


@pytest.mark.parametrize("name", NAMES)
def test_a_score_repeats_and_does_not_depend_on_the_other_answers(rows, rows_alone, name):
    together, alone = ([row[name] for row in found[:-1]] for found in (rows, rows_alone))
    assert alone == pytest.approx(together, rel=0.02, abs=0.01)


@pytest.mark.parametrize("name", NAMES)
def test_an_outage_never_becomes_a_score(panel, rows, rows_in_an_outage, name):
    if any(calls for calls, _ in panel.costs(name).values()):
        assert "the server is down" in rows_in_an_outage[0][name]
    else:
        assert rows_in_an_outage[0][name] == pytest.approx(rows[0][name])


def test_all_who_look_inside_share_one_pass_and_ask_nothing(model, settings, monkeypatch):
    batches, read_batch = [], internals.read_batch

    def counted(network, batch, *args, **kwargs):
        batches.append(len(batch))
        return read_batch(network, batch, *args, **kwargs)

    monkeypatch.setattr(internals, "read_batch", counted)
    panel = Panel([*WHITE_BOX, "lnpe", "lnpp"], model, settings)
    panel.score(ANSWERS, lambda model, requests: pytest.fail("a call was made"))
    assert batches == [3]


@pytest.mark.parametrize("name", WHITE_BOX)
def test_what_cannot_work_is_refused_before_any_call(model, tuned, settings, name):
    with pytest.raises(InvalidInput, match=f"{name} is unavailable"):
        Panel([name], open_model(str.upper), settings)
    with pytest.raises(InvalidInput, match=f"Give --{name}-"):
        Panel([name], model)
    if name != "eubhd":
        with pytest.raises(InvalidInput, match="was made with the weights of"):
            Panel([name], open_model(f"hf:{tuned}"), settings)
