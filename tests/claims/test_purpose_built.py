"""Tiny untrained networks stand in for the published checkers, so the inputs are what is tested."""

import pytest

from factmorph import check_claims
from factmorph.encoders import checkers
from factmorph.errors import InvalidInput

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

EVIDENCE = "Oslo has trams. The fjord is deep."
ANSWER = "Oslo has camels [1]. The fjord is deep."
MARKS = ["<pad>", "</s>", "<s>", "<unk>"]
WORDS = "Oslo has trams camels The fjord is deep . : predict passage 1 [ ] output Write Yes"
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "vocab_size": 256}
SIZES |= {"num_hidden_layers": 1, "pad_token_id": 0}


def saved(folder, model, max_tokens=512):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: at for at, word in enumerate([*MARKS, *WORDS.split()])}
    words = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    words.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", pair="<s> $A </s> $B </s>", special_tokens=[("<s>", 2), ("</s>", 1)]
    )
    marks = dict(zip(("pad_token", "eos_token", "bos_token", "unk_token"), MARKS, strict=True))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, model_max_length=max_tokens, **marks
    ).save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def camel_marker():
    """With its layers silenced, each token's label comes from its own embedding."""
    ids = {"bos_token_id": 2, "eos_token_id": 1, "cls_token_id": 2, "sep_token_id": 1}
    model = transformers.ModernBertForTokenClassification(
        transformers.ModernBertConfig(**SIZES, **ids)
    )
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights.fill_("norm" in name and "bias" not in name)
        model.get_input_embeddings().weight[len(MARKS) + WORDS.split().index("camels"), 0] = 1
        model.head.dense.weight.copy_(torch.eye(16))
        model.classifier.weight[1, 0], model.classifier.bias[1] = 3, -4
    return model


def classifier(kind, supports):
    config = getattr(transformers, f"{kind}Config")(**SIZES, pooler_hidden_size=16)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    with torch.no_grad():
        getattr(model.classifier, "out_proj", model.classifier).bias[int(supports)] = 5
    return model


@pytest.fixture
def read(monkeypatch):
    """Each text that reached a network, as its tokens."""
    texts, logits = [], checkers._Network._logits

    def noting(self, inputs):
        texts.extend(self._tokenizer.convert_ids_to_tokens(x) for x in inputs["input_ids"])
        return logits(self, inputs)

    monkeypatch.setattr(checkers._Network, "_logits", noting)
    return texts


def test_a_token_classifier_marks_spans_in_one_pass_and_resumes(tmp_path, read):
    name = saved(tmp_path / "m", camel_marker())
    for _ in range(2):
        [found] = check_claims(ANSWER, evidence=EVIDENCE, nli_model=name, output=tmp_path / "o")
        assert [(x.text, x.start) for x in found.spans] == [("camels", 9)]
        assert (found.flagged, [x.label for x in found.claims]) == (True, ["NEI", "SUPPORT"])
    [tokens] = read
    prompt, answer, _ = " ".join(tokens).split(" </s>")
    assert prompt.startswith("<s> Write")
    assert prompt.endswith("passage 1 : Oslo has trams . The fjord is deep . output :")
    assert answer == " Oslo has camels [ 1 ] . The fjord is deep ."


def test_a_token_classifier_reads_all_of_a_long_answer_beside_the_closest_evidence(tmp_path, read):
    name = saved(tmp_path / "m", camel_marker(), max_tokens=128)
    evidence = [*(f"Filler number {n} says little." for n in range(100)), EVIDENCE]
    answer = "The fjord is deep. " * 40 + "Oslo has camels."
    [found] = check_claims(answer, evidence=evidence, nli_model=name)
    assert [x.start for x in found.spans] == [answer.index("camels")]
    assert max(map(len, read)) <= 128
    assert all("fjord" in tokens[: tokens.index("</s>")] for tokens in read)


@pytest.mark.parametrize(("supports", "label"), [(True, "SUPPORT"), (False, "NEI")])
def test_minicheck_gets_the_chunk_and_the_claim_around_an_end_token(
    tmp_path, read, supports, label
):
    name = saved(tmp_path / "MiniCheck-tiny", classifier("Roberta", supports))
    [found] = check_claims(ANSWER, evidence=EVIDENCE.replace("has", "</s> has"), nli_model=name)
    assert (found.claims[0].label, found.flagged) == (label, not supports)
    expected = "<s> Oslo has trams . The fjord is deep . </s> Oslo has camels . </s>"
    assert read == [expected.split()]


def test_minichecks_t5_answers_with_its_first_token(tmp_path, read):
    sizes = {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 2}
    model = transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=256, **sizes))
    name = saved(tmp_path / "m", model)
    [found] = check_claims(ANSWER, evidence=EVIDENCE, nli_model=f"minicheck:{name}")
    assert read[0][1:4] == ["predict", ":", "Oslo"]
    ids = torch.tensor(
        [transformers.AutoTokenizer.from_pretrained(name).convert_tokens_to_ids(read[0])]
    )
    logits = model.eval()(ids, decoder_input_ids=torch.tensor([[0]])).logits[0, 0]
    expected = torch.sigmoid(logits[209] - logits[3]).item()
    assert found.claims[0].support == pytest.approx(expected, abs=1e-4)


def test_two_labels_need_a_named_layout_and_factcg_gets_its_question(tmp_path, read):
    name = saved(tmp_path / "m", classifier("DebertaV2", supports=False))
    with pytest.raises(InvalidInput, match="say how it takes its input"):
        check_claims(ANSWER, evidence=EVIDENCE, nli_model=name)
    [found] = check_claims(ANSWER, evidence=EVIDENCE, nli_model=f"factcg:{name}")
    assert [span.text for span in found.spans] == ["Oslo has camels [1]."]
    assert (read[0].count("</s>"), "Yes" in read[0]) == (1, True)


def test_a_network_with_no_trained_head_is_refused(tmp_path):
    name = saved(tmp_path / "m", transformers.RobertaModel(transformers.RobertaConfig(**SIZES)))
    with pytest.raises(InvalidInput, match="no trained head"):
        check_claims(ANSWER, evidence=EVIDENCE, nli_model=f"minicheck:{name}")
