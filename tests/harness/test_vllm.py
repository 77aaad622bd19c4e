"""vLLM needs a GPU, so a stand-in gives outputs shaped as in vllm/outputs.py."""

import sys
from types import SimpleNamespace

import pytest

from factmorph import errors
from factmorph.errors import BrokenRun, InvalidInput, MissingDependency
from factmorph.harness import Request
from tests.harness import draws, opened, replies
from tests.harness.tiny_models import save_tiny_model, tiny_tokenizer


class Engine:
    llm_engine = SimpleNamespace(model_config=SimpleNamespace(max_model_len=60))

    def __init__(self):
        self.batches = []
        self.failure = None

    def start(self, **arguments):
        self.arguments = arguments
        return self

    def generate(self, prompts, settings, *, use_tqdm, lora_request):
        if self.failure:
            raise self.failure
        self.batches.append((prompts, settings))
        self.lora_request = lora_request
        return [SimpleNamespace(outputs=[self._output(one)]) for one in settings]

    def _output(self, settings):
        ids = tiny_tokenizer().encode("Yes<end>")[: settings.max_tokens]
        values = [{i: -2.0, 100: -0.5, 101: float("-inf")} for i in ids]
        logprobs = [{i: SimpleNamespace(logprob=v) for i, v in at.items()} for at in values]
        return SimpleNamespace(
            token_ids=ids,
            logprobs=None if settings.logprobs is None else logprobs,
            finish_reason="stop" if ids[-1] == 1 else "length",
        )


@pytest.fixture
def engine(monkeypatch, tmp_path):
    engine = Engine()
    vllm = SimpleNamespace(LLM=engine.start, SamplingParams=SimpleNamespace)
    lora = SimpleNamespace(LoRARequest=lambda *fields: fields)
    monkeypatch.setitem(sys.modules, "vllm", vllm)
    monkeypatch.setitem(sys.modules, "vllm.lora.request", lora)
    monkeypatch.setattr(errors, "find_spec", lambda module: module)
    save_tiny_model(tmp_path)
    return engine


def test_a_batch_goes_to_the_engine_in_one_call(engine, tmp_path):
    requests = [
        Request(prompt="Who?", logprobs=3),
        Request(prompt="x" * 60),
        *draws("Why?", 2, max_tokens=2, seed=1),
    ]
    with opened(f"vllm:{tmp_path}", extra_body={"tensor_parallel_size": 2}) as model:
        whole, too_long, cut, _ = replies(model, requests)

    ((prompts, settings),) = engine.batches
    assert engine.arguments["tensor_parallel_size"] == 2
    assert tiny_tokenizer().decode(prompts[0]["prompt_token_ids"]) == "[user]Who?<end>[assistant]"
    assert [one.temperature for one in settings] == [0, 1, 1]
    assert settings[1].seed != settings[2].seed
    assert (whole.text, whole.finish, whole.completion_tokens) == ("Yes", "stop", 3)
    assert [(token.text, token.logprob) for token in whole.tokens] == [(c, -2.0) for c in "Yes"]
    assert [value for _, value in whole.tokens[0].top] == [-0.5, -2.0]
    assert too_long.finish == "blocked"
    assert (cut.text, cut.finish, cut.tokens) == ("Ye", "length", None)


def test_an_adapter_becomes_a_lora_request(engine, tmp_path):
    adapter = tmp_path / "adapter"
    adapter.mkdir()
    config = f'{{"base_model_name_or_path": "{tmp_path.as_posix()}", "r": 24}}'
    (adapter / "adapter_config.json").write_text(config)
    with opened(f"vllm:{adapter}") as model:
        replies(model, ["Who?"])
    assert (engine.arguments["model"], engine.arguments["max_lora_rank"]) == (str(tmp_path), 32)
    assert engine.lora_request == ("adapter", 1, str(adapter))


def test_a_dead_engine_breaks_the_run_without_showing_a_key(engine, tmp_path):
    engine.failure = RuntimeError("died with hf_0123456789")
    with (
        opened(f"vllm:{tmp_path}", extra_body={"hf_token": "hf_0123456789"}) as model,
        pytest.raises(BrokenRun, match=r"died with \[redacted\]"),
    ):
        replies(model, ["Who?"])
    assert "hf_0123456789" not in model.info.model_dump_json()


def test_a_request_that_vllm_calls_invalid_is_bad_input(engine, tmp_path):
    client_error = type("VLLMClientError", (Exception,), {})
    engine.failure = type("VLLMValidationError", (client_error,), {})("top_p must be in (0, 1]")
    with opened(f"vllm:{tmp_path}") as model, pytest.raises(InvalidInput, match="top_p"):
        replies(model, ["Who?"])


@pytest.mark.parametrize(("has_encoders", "share"), [(False, None), (True, 0.8)])
def test_room_is_left_for_encoders_on_the_gpu(engine, tmp_path, monkeypatch, has_encoders, share):
    monkeypatch.setattr("torch.cuda.is_initialized", lambda: has_encoders)
    monkeypatch.setattr("torch.cuda.mem_get_info", lambda: (18 * 2**30, 20 * 2**30))
    with opened(f"vllm:{tmp_path}") as model:
        replies(model, ["Who?"])
    assert engine.arguments.get("gpu_memory_utilization") == share


def test_logprobs_stay_raw(engine, tmp_path):
    with pytest.raises(InvalidInput, match="logprobs_mode"):
        opened(f"vllm:{tmp_path}", extra_body={"logprobs_mode": "processed_logits"})


def test_without_vllm_the_message_names_the_extra(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(MissingDependency, match=r"\[vllm\]"):
        opened("vllm:any")
