"""`hf:` as a user meets it: prompts, replies, checkpoints and hardware."""

import json
import os

import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from factmorph import errors
from factmorph.detectors.needs import tools
from factmorph.errors import BrokenRun, InvalidInput, MissingDependency
from factmorph.harness import Request, ask, cache_for
from factmorph.harness.hf.hardware import choose_hardware
from factmorph.settings.asking import Limits
from factmorph.settings.detectors import DetectorSettings
from tests.harness import draws, numbered, opened, replies
from tests.harness.tiny_models import CHAT, exact_logprobs, make_it_say, save_tiny_model
from tests.support.servers import SMOL

THINKING = CHAT + "{% if enable_thinking is not false %}<think>\n{% endif %}"


def reply_saying(folder, text, template=CHAT, **settings):
    save_tiny_model(folder, template=template)
    with opened(f"hf:{folder}") as model:
        make_it_say(model, text)
        return replies(model, [Request(prompt="Who?", **settings)])[0]


def test_tokens_spell_the_reply_even_where_they_split_characters(tmp_path):
    reply = reply_saying(tmp_path, "Kyōto 京都", logprobs=0)
    assert reply.text == "".join(token.text for token in reply.tokens) == "Kyōto 京都"
    assert (reply.finish, reply.completion_tokens) == ("stop", len("Kyōto 京都".encode()))
    assert reply.prompt_tokens == len("[user]Who?_[assistant]")


def test_reasoning_is_split_off_though_its_tags_are_special_tokens(tmp_path):
    reply = reply_saying(tmp_path, "No? Hm.</think>Yes", THINKING, logprobs=0)
    assert (reply.text, reply.thinking) == ("Yes", "No? Hm.")
    assert [token.text for token in reply.tokens] == list("Yes")


def test_a_limit_reached_inside_reasoning_that_the_template_opened_leaves_no_answer(tmp_path):
    reply = reply_saying(tmp_path, "No, or perhaps", THINKING, max_tokens=6)
    assert (reply.text, reply.thinking, reply.finish) == ("", "No, or", "length")


@pytest.mark.parametrize(
    ("template", "rendered"),
    [
        (CHAT, "[system]Be brief.<end>[user]Hi<end>[assistant]Hello<end>[user]Who?<end>"),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + CHAT,
            "[user]Be brief.\n\nHi<end>[assistant]Hello<end>[user]Who?<end>",
        ),
        ("{{ messages[-1].content }}", None),
        (None, None),
    ],
)
def test_a_history_goes_through_the_chat_template_whole_or_is_refused(tmp_path, template, rendered):
    save_tiny_model(tmp_path, template=template)
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    request = Request(prompt="Who?", system="Be brief.", history=history, max_tokens=1)
    with opened(f"hf:{tmp_path}") as model:
        if rendered:
            assert model.render(request) == f"{rendered}[assistant]"
        else:
            with pytest.raises(InvalidInput, match="cannot take a history"):
                replies(model, [request])


def test_only_a_plain_model_stops_at_a_blank_line(tmp_path):
    said = "\n\nYes.\n\nQ: Next? No."
    assert reply_saying(tmp_path / "plain", said, template=None).text == "Yes."
    assert reply_saying(tmp_path / "chat", said).text == said.strip()


def test_thinking_is_switched_off_in_the_template_or_refused(tmp_path):
    save_tiny_model(tmp_path / "thinker", template=THINKING)
    save_tiny_model(tmp_path / "other")
    with opened(f"hf:{tmp_path}/thinker", thinking=False) as model:
        assert model.render(Request(prompt="Who?")) == "[user]Who?<end>[assistant]"
        assert "network" not in vars(model)
    with (
        opened(f"hf:{tmp_path}/other", thinking=False) as model,
        pytest.raises(InvalidInput, match="no switch for thinking"),
    ):
        replies(model, ["Who?"])


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + CHAT,
        "[user]{{ messages[-1].content }}<end>[assistant]",
    ],
)
def test_a_system_prompt_reaches_a_model_whose_template_has_no_place_for_it(tmp_path, template):
    save_tiny_model(tmp_path, template=template)
    request = Request(prompt="Who?", system="Be brief.", max_tokens=1)
    with opened(f"hf:{tmp_path}") as model:
        replies(model, [request])
        assert model.render(request) == "[user]Be brief.\n\nWho?<end>[assistant]"
        assert any("no system role" in note for note in model.notes)


def test_a_prompt_is_never_cut_to_fit(tmp_path):
    save_tiny_model(tmp_path, template=None)
    with opened(f"hf:{tmp_path}") as model:
        long, tight = replies(model, ["x" * 256, "x" * 254])
    assert (long.finish, long.detail) == (
        "blocked",
        "the prompt has 256 tokens; the context is 256",
    )
    assert (tight.finish, tight.completion_tokens) == ("length", 2)


def test_repeats_without_a_temperature_are_pointed_out(tmp_path):
    save_tiny_model(tmp_path)
    with opened(f"hf:{tmp_path}") as model:
        first, second = replies(model, draws("Who?", 2, temperature=None, max_tokens=4))
    assert first.text == second.text
    assert any("greedy" in note for note in model.notes)


def test_a_budget_of_calls_stops_a_local_model_exactly(tmp_path):
    save_tiny_model(tmp_path)
    requests = enumerate(Request(prompt=prompt, max_tokens=2) for prompt in numbered(9))
    answered = []
    with opened(f"hf:{tmp_path}") as model, pytest.raises(BrokenRun, match="--max-calls 4"):
        answered.extend(ask(model, requests, Limits(max_calls=4)))
    assert sorted(key for key, _ in answered) == [0, 1, 2, 3]


def test_a_folder_is_not_cached_and_shows_when_it_is_saved_again(tmp_path):
    save_tiny_model(tmp_path)
    with opened(f"hf:{tmp_path}") as before:
        assert cache_for(before) is None
    os.utime(tmp_path / "model.safetensors", (0, 0))
    with opened(f"hf:{tmp_path}") as after:
        assert after.info.weights != before.info.weights


def save_adapter(tmp_path, config):
    save_tiny_model(tmp_path / "base")
    base = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "base")
    tuned = peft.get_peft_model(base, config).eval()
    tuned.save_pretrained(tmp_path / "adapter")
    return tuned


def test_a_lora_adapter_answers_as_peft_does(tmp_path):
    tuned = save_adapter(tmp_path, peft.LoraConfig(init_lora_weights=False, lora_dropout=0.5))
    request = Request(prompt="Who?", max_tokens=1, logprobs=0)
    found = {}
    for name in ("base", "adapter"):
        with opened(f"hf:{tmp_path}/{name}", dtype="float32") as model:
            found[name] = replies(model, [request])[0].tokens[0].logprob
            prompt = model.tokenizer.encode(model.render(request))
    exact = exact_logprobs(tuned, prompt, []).max().item()
    assert found["adapter"] == pytest.approx(exact, abs=1e-4)
    assert found["base"] != pytest.approx(exact, abs=1e-2)


def test_an_adapter_that_would_have_no_effect_is_refused(tmp_path):
    save_adapter(
        tmp_path / "a", peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    )
    save_adapter(tmp_path / "b", peft.LoraConfig())
    weights = tmp_path / "b/adapter/adapter_model.safetensors"
    save_file({f"module.{name}": value for name, value in load_file(weights).items()}, weights)
    for name, problem in (("a", "prompt-tuning"), ("b", "lacks 8 of its weights")):
        with (
            opened(f"hf:{tmp_path}/{name}/adapter") as model,
            pytest.raises(InvalidInput, match=problem),
        ):
            replies(model, ["Who?"])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["lm_head.weight"]
    save_file(weights, folder / "model.safetensors")


def configured(**fields):
    def edit(folder):
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | fields))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (drop_a_weight, "lacks 1 of its weights"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"torn"), "cannot be loaded"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot read"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
        (lambda folder: (folder / "chat_template.jinja").write_text("{% if"), "chat template"),
        (lambda folder: (folder / "adapter_config.json").write_text("{}"), "no base model"),
        (configured(model_type="novel"), "cannot read"),
        (configured(architectures=["LlamaForSequenceClassification"]), "writes text"),
    ],
)
def test_a_damaged_checkpoint_gets_one_message(tmp_path, damage, message):
    save_tiny_model(tmp_path)
    damage(tmp_path)
    with pytest.raises(InvalidInput, match=message), opened(f"hf:{tmp_path}") as model:
        replies(model, ["Who?"])


def test_a_missing_folder_or_extra_gets_one_message(tmp_path, monkeypatch):
    with pytest.raises(InvalidInput, match="is not a folder"):
        opened(f"hf:{tmp_path}/none")
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(MissingDependency, match=r"\[local\]"):
        opened(f"hf:{tmp_path}")


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "meta"])
def test_an_unusable_device_is_refused(device):
    with pytest.raises(InvalidInput, match=f"--device {device}"):
        choose_hardware(device, None)


@pytest.mark.parametrize(("native", "dtype"), [(True, "bfloat16"), (False, "float32")])
def test_bfloat16_is_used_where_the_processor_has_it(tmp_path, monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: False)
    save_tiny_model(tmp_path)
    with opened(f"hf:{tmp_path}", device="cpu") as model:
        answered = replies(model, draws("Who?", 3, max_tokens=3, logprobs=1, seed=0))
        assert model.network.dtype == getattr(torch, dtype)
    assert all(token.logprob < 0 for reply in answered for token in reply.tokens)
    assert model.notes == [f"The model ran on cpu in {dtype}."]


@pytest.mark.slow
@pytest.mark.parametrize("name", [SMOL, "distilbert/distilgpt2", "google/flan-t5-small"])
def test_real_models_answer_as_generate_does(name):
    prompts = ["The capital of France is", "Translate to German: The house is very small."]
    requests = [Request(prompt=prompt, max_tokens=6, logprobs=1) for prompt in prompts]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    with opened(f"hf:{name}", dtype="float32") as model:
        for request, reply in zip(requests, replies(model, requests), strict=True):
            inputs = tokenizer(model.render(request), return_tensors="pt").to(model.network.device)
            ids = model.network.generate(**inputs, max_new_tokens=6, do_sample=False)[0]
            new = ids if model.config.is_encoder_decoder else ids[len(inputs[0]) :]
            expected = tokenizer.decode(new, skip_special_tokens=True).strip()
            assert reply.text == expected.partition("\n\n")[0]
            assert reply.text == "".join(token.text for token in reply.tokens).strip()


@pytest.mark.slow
def test_a_hub_name_is_pinned_to_its_commit():
    with opened(f"hf:{SMOL}") as latest, opened(f"hf:{SMOL}@{latest.info.weights}") as named:
        assert len(latest.info.weights) == 40
        assert (named.info.weights, named.info.pinned) == (latest.info.weights, True)
    with pytest.raises(InvalidInput, match="Check the name"):
        opened(f"hf:{SMOL}@no-such-revision")


def test_encoders_go_to_the_device_of_the_tested_model(tmp_path, monkeypatch):
    class Encoder:
        def __init__(self, *_, device):
            self.probabilities = self.vectors = self.best_matches = lambda items: [device]

    for name in ("EntailmentModel", "Embedder", "BertScorer"):
        monkeypatch.setattr(tools, name, Encoder)
    save_tiny_model(tmp_path)
    with opened(f"hf:{tmp_path}", device="cuda:1") as model:
        bench = tools.Tools(model, DetectorSettings(), None)
        assert [each(["x"]) for each in (bench.nli, bench.embedder, bench.bertscorer)] == [
            ["cuda:1"]
        ] * 3
