"""`vllm:NAME_OR_FOLDER[@REVISION]`: vLLM's engine, run in this process."""

import os
from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Any

from factmorph.errors import BrokenRun, InvalidInput, require_extra
from factmorph.harness.checkpoints import cause
from factmorph.harness.endings import ending_of
from factmorph.harness.local import Draw, LocalModel, Scores
from factmorph.harness.model import Model, accept_only
from factmorph.harness.redaction import Redactor, secrets_in
from factmorph.settings.asking import ModelOptions

_BATCH_SIZE = 512
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
_MOST_TOP_LOGPROBS = 20
_ENCODERS_BATCHES = 2 * 2**30


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "vllm", "thinking", "dtype", "batch_size", "extra_body")
    require_extra("vllm", "vllm", needed_for="A vllm: model")
    return VllmModel(name, options)


class VllmModel(LocalModel):
    """It is given token ids, so its prompts are exactly those of `hf:`."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        for argument in ("model", "revision", "tokenizer", "logprobs_mode"):
            if argument in options.extra_body:
                raise InvalidInput(f"--extra-body cannot set {argument!r}. Leave it out.")
        super().__init__("vllm", name, options)
        self.batch_size = options.batch_size or _BATCH_SIZE
        self._redact = Redactor(secrets_in(options.extra_body))
        # vLLM logs to stdout, which is kept for results.
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")

    def context_length(self) -> int:
        return int(self._engine.llm_engine.model_config.max_model_len)

    def generate(self, draws: list[Draw]) -> Iterator[Draw]:
        prompts = [{"prompt_token_ids": list(draw.prompt)} for draw in draws]
        adapter = self._adapter
        try:
            settings = [self._sampling(draw) for draw in draws]
            outputs = self._engine.generate(prompts, settings, use_tqdm=False, lora_request=adapter)
        except Exception as error:  # The engine is another process, which can die in many ways.
            raise (InvalidInput if _blames_the_request(error) else BrokenRun)(
                f"{self.info.spec} failed ({cause(error, self._redact)}). See vLLM's log above."
            ) from None
        for draw, output in zip(draws, outputs, strict=True):
            self._fill(draw, output.outputs[0])
            yield draw

    def cache_identity(self) -> Any:
        return [super().cache_identity(), version("vllm")]

    def close(self) -> None:
        vars(self).pop("_engine", None)

    @cached_property
    def _engine(self) -> Any:
        if self.config.is_encoder_decoder:
            raise InvalidInput(f"{self.info.spec} is an encoder-decoder model. Ask it with hf:.")
        base = self.checkpoint.base
        arguments: dict[str, Any] = {
            "model": base.name,
            "revision": base.commit,
            "tokenizer_revision": base.commit,
            "dtype": self.options.dtype or "auto",
            "enable_prefix_caching": True,
            **_room_for_encoders(),
        }
        if adapter := self.checkpoint.adapter_config:
            rank = adapter.get("r", 0)
            fitting = min((size for size in _LORA_RANKS if size >= rank), default=rank)
            arguments |= {"enable_lora": True, "max_lora_rank": fitting}
        try:
            from vllm import LLM

            return LLM(**arguments | self.options.extra_body)
        except Exception as error:
            raise InvalidInput(
                f"vLLM cannot start {base.name} ({cause(error, self._redact)}). It needs a GPU, "
                """and takes its own arguments like --extra-body '{"max_model_len": 4096}'."""
            ) from None

    @cached_property
    def _adapter(self) -> Any:
        if self.checkpoint.adapter is None:
            return None
        from vllm.lora.request import LoRARequest

        return LoRARequest("adapter", 1, self.checkpoint.adapter.folder())

    def _sampling(self, draw: Draw) -> Any:
        from vllm import SamplingParams

        request, end_id = draw.request, self.tokenizer.end_id
        if (request.logprobs or 0) > _MOST_TOP_LOGPROBS:
            self.note(f"vLLM gives only the {_MOST_TOP_LOGPROBS} likeliest tokens.")
        return SamplingParams(
            temperature=request.temperature or 0.0,
            top_p=request.top_p or 1.0,
            max_tokens=draw.limit,
            seed=request.sample_seed,
            logprobs=request.logprobs and min(request.logprobs, _MOST_TOP_LOGPROBS),
            stop_token_ids=[] if end_id is None else [end_id],
        )

    def _fill(self, draw: Draw, output: Any) -> None:
        finish = ending_of([output.finish_reason or "error"]).finish
        if finish not in ("stop", "length"):
            draw.finish, draw.detail = "error", f"vLLM ended the reply with {output.finish_reason}"
            return
        # After "stop", the last id is the end token.
        tokens = output.token_ids[:-1] if output.finish_reason == "stop" else output.token_ids
        for position, token in enumerate(tokens):
            scores: Scores | None = None
            if output.logprobs:
                found = {other: entry.logprob for other, entry in output.logprobs[position].items()}
                scores = found[token], sorted(found.items(), key=lambda pair: -pair[1])
            self.extend(draw, token, scores)
            if draw.finish:
                return
        draw.finish = finish


def _blames_the_request(error: Exception) -> bool:
    """Up to version 0.26 such an error is a `ValueError`, and since then a class of vLLM's own."""
    return any(kind.__name__ in ("ValueError", "VLLMClientError") for kind in type(error).__mro__)


def _room_for_encoders() -> dict[str, float]:
    """vLLM takes all free memory. Encoders are loaded before it, but their batches come later."""
    import torch

    if not torch.cuda.is_initialized():
        return {}
    free, total = torch.cuda.mem_get_info()
    return {"gpu_memory_utilization": round(max(free - _ENCODERS_BATCHES, free / 2) / total, 2)}
