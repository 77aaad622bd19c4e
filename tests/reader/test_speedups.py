"""A faster NLI model must give the plain one's results."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification

from factmorph.encoders.entailment import EntailmentModel
from factmorph.encoders.speedups import in_int8, skip_unused_work

pytestmark = pytest.mark.slow

SMALL = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
RELATIVE = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "pooler_hidden_size": 32}


@pytest.mark.parametrize("length", [2, 9, 40, 200])
@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("bert", {}),
        ("roberta", {}),
        ("deberta-v2", RELATIVE | {"position_buckets": 32, "share_att_key": True}),
        ("deberta-v2", RELATIVE | {"max_relative_positions": 16}),
    ],
)
@torch.no_grad()
def test_skipped_work_was_unused(architecture, settings, length):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        architecture, vocab_size=50, num_hidden_layers=2, initializer_range=0.3, **SMALL, **settings
    )
    model = AutoModelForSequenceClassification.from_config(config).eval()
    ids = torch.randint(2, 50, (3, length))
    mask = torch.arange(length) < torch.tensor([[length], [length // 2], [1]])
    plain = model(input_ids=ids, attention_mask=mask).logits
    skip_unused_work(model)
    assert torch.allclose(model(input_ids=ids, attention_mask=mask).logits, plain, atol=1e-4)


def test_fewer_bits_move_the_probabilities_little():
    name = "cross-encoder/nli-deberta-v3-xsmall"
    pairs = [("The capital is Paris.", f"The capital is {x}.") for x in ("Paris", "Lyon", "large")]
    model = EntailmentModel(name)
    exact = torch.tensor(model.probabilities(pairs))
    in_int8(model._model)
    for rounded in (model, EntailmentModel(name, fast=True)):
        assert 0 < (torch.tensor(rounded.probabilities(pairs)) - exact).abs().max() < 0.05
