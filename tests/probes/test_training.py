"""Fitting probes to features whose truth is planted."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from factmorph import InvalidInput
from factmorph.api.probes import extract_features, train_probe
from factmorph.detectors.whitebox.features import Features
from factmorph.detectors.whitebox.probe import chance_false, read_probe, train
from factmorph.records.probes import Maker
from factmorph.settings.papers import Training

FAST = Training(learning_rate=3e-3, epochs=5)


def features(rows, false, entities):
    ids = np.array(entities, dtype=np.uint64)
    return Features(Maker(spec="hf:m", digest="d"), 1, (), rows.astype("f4"), false, ids, ids)


def planted(count=300, seed=0):
    """Falsehood shows faintly in one dimension, beside one that is a million times as large."""
    dice = np.random.default_rng(seed)
    rows, false = dice.normal(size=(count, 4)), np.arange(count) % 3 == 0
    rows[:, 0] += 6 * false
    return features(rows * [1e-2, 1e4, 1, 1], false, np.arange(count) + seed * count)


def test_false_answers_get_the_high_scores():
    probe, fresh = train("saplma", planted(), None, FAST), planted(seed=1)
    scores = chance_false(probe.arrays, fresh.rows)
    assert ((scores > 0.5) == fresh.false).mean() > 0.95
    assert (probe.info.trained_on, probe.info.validated_on) == (270, 30)


def test_learning_entities_by_heart_does_not_show_as_skill():
    dice, entities = np.random.default_rng(0), np.repeat(np.arange(200), 4)
    given = features(dice.normal(size=(200, 64))[entities], entities % 2 == 0, entities)
    probe = train("mind", given, None, FAST.model_copy(update={"validation_share": 0.5}))
    assert probe.info.auroc < 0.7


def test_entities_of_a_validation_file_are_not_trained_on():
    probe = train("saplma", planted(), planted(count=100), FAST)
    assert (probe.info.trained_on, probe.info.validated_on) == (200, 100)


def test_the_same_seed_gives_the_same_bytes(made, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        training = Training(epochs=1, seed=seed)
        train_probe("mind", made / "features", output=tmp_path / name, training=training)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_one_kind_of_answer_is_refused():
    with pytest.raises(InvalidInput, match="0 true and 270 false examples to train on"):
        train("saplma", replace(planted(), false=np.ones(300, bool)), None, FAST)


def test_features_of_other_weights_or_layers_are_not_joined(made, tiny, tuned, tmp_path):
    other, source = tmp_path / "other", made / "statements.csv"
    for model, layer, message in ((tuned, -1, "made with the weights of"), (tiny, 1, "layer 1")):
        extract_features(source, model=f"hf:{model}", output=other, layer=layer, limit=4)
        with pytest.raises(InvalidInput, match=message):
            train_probe("saplma", [made / "features", other], output=tmp_path / "probe")
        with pytest.raises(InvalidInput, match=message):
            train_probe("saplma", made / "features", validation=other, output=tmp_path / "probe")


def test_a_file_of_the_wrong_kind_is_explained(made, tmp_path):
    (tmp_path / "probe.pt").write_bytes(pickle.dumps({"weights": [1.0]}))
    (tmp_path / "cut").write_bytes((made / "saplma").read_bytes()[:-9])
    for path, message in [
        (tmp_path / "probe.pt", "pickles are never loaded"),
        (tmp_path / "cut", "not a whole safetensors file"),
        (tmp_path / "none", "does not exist"),
        (tmp_path, "is a folder"),
        (made / "features", "holds something else"),
        (made / "mind", "is a probe for mind"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            read_probe(path, "saplma")


def test_an_input_is_never_overwritten(made):
    with pytest.raises(InvalidInput, match="also an input"):
        train_probe("mind", made / "features", output=made / "features")
