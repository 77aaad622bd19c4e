"""What the models that run in this process share: everything but turning ids into more ids."""

import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from jinja2 import TemplateError
from pydantic import JsonValue

from factmorph.errors import InvalidInput
from factmorph.harness.checkpoints import Source, cause, find_checkpoint
from factmorph.harness.model import Model, ModelInfo, Request
from factmorph.harness.redaction import masked
from factmorph.harness.replies import build_reply, build_token, opens_thinking
from factmorph.records.replies import Finish, Reply, Token
from factmorph.settings.asking import ModelOptions
from factmorph.text.thinking import separate_thinking

_INCOMPLETE = "\N{REPLACEMENT CHARACTER}"
_LONGEST_CHARACTER = 4
MAX_TOKENS = 128
MAX_TOKENS_THINKING = 4096


class Tokenizer:
    """Turns a request into token ids, and generated ids back into text."""

    def __init__(self, source: Source, thinking: bool | None) -> None:
        from transformers import AutoTokenizer

        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(
                source.name, revision=source.commit, trust_remote_code=False
            )
        except Exception as error:  # Each tokenizer class fails in its own way.
            raise InvalidInput(
                f"The tokenizer of {source.name} cannot be loaded ({cause(error)}). "
                "Check that its files are complete."
            ) from None
        if not self._tokenizer.encode("Yes", add_special_tokens=False):
            raise InvalidInput(f"{source.name} has no tokenizer. Save it beside the weights.")
        template = str(self._tokenizer.chat_template or "")
        if thinking is not None and "enable_thinking" not in template:
            raise InvalidInput(
                f"The chat template of {source.name} has no switch for thinking. Leave it out."
            )
        self.is_chat = bool(template)
        self.may_think = thinking or (thinking is None and "think>" in template)
        self.end_id: int | None = self._tokenizer.eos_token_id
        self.folded_system_prompt = False
        self._name = source.name
        self._switches = {} if thinking is None else {"enable_thinking": thinking}
        self._pieces: dict[tuple[int, ...], str] = {}

    def __len__(self) -> int:
        return len(self._tokenizer)

    def render(self, request: Request) -> str:
        text = self._templated(request) if self.is_chat else request.plain_text
        # A template may cut the reasoning from an earlier reply, but not the reply itself.
        said = (separate_thinking(turn.content).text.strip() for turn in request.history)
        if request.history and not (self.is_chat and all(x in text for x in said)):
            lack = "a chat template that leaves out turns" if self.is_chat else "no chat template"
            raise InvalidInput(
                f"{self._name} cannot take a history: it has {lack}. "
                "Ask a chat model, or take the history out."
            )
        return text

    def _templated(self, request: Request) -> str:
        if request.system:
            try:
                text = self._chat(request.messages)
            except InvalidInput:
                text = ""
            # Some templates refuse a system role, and others drop it without a word.
            if request.system.strip() in text:
                return text
            self.folded_system_prompt = True
        if not request.history:
            return self._chat([{"role": "user", "content": request.plain_text}])
        messages = request.messages
        if request.system:
            system = messages.pop(0)["content"]
            first = next(x for x in messages if x["role"] == "user")
            first["content"] = f"{system}\n\n{first['content']}"
        return self._chat(messages)

    def encode(self, rendered: str) -> list[int]:
        # A chat template writes its own start token.
        return list(
            self._tokenizer.encode(rendered, add_special_tokens=not self.is_chat, verbose=False)
        )

    def decode(self, ids: Sequence[int]) -> str:
        shown = [token for token in ids if token not in self._hidden]
        return str(self._tokenizer.decode(shown, clean_up_tokenization_spaces=False))

    def piece(self, *ids: int) -> str:
        """The text of tokens within a reply. Decoded alone, many would lose a leading space."""
        if ids not in self._pieces:
            self._pieces[ids] = self.decode([*self._anchor, *ids]).removeprefix("a")
        return self._pieces[ids]

    def pieces(self, ids: Sequence[int]) -> list[str]:
        """Each token's text. A character split over several tokens goes to the last of them."""
        texts, start = [], 0
        for end in range(1, len(ids) + 1):
            text = self.piece(*ids[start:end])
            if text.endswith(_INCOMPLETE) and end < len(ids) and end - start < _LONGEST_CHARACTER:
                text = ""
            else:
                start = end
            texts.append(text)
        return texts

    def _chat(self, messages: list[dict[str, str]]) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True, **self._switches
                )
            )
        except TemplateError as error:
            fix = "Mend the history that it refuses." if messages[1:] else "Mend or remove it."
            raise InvalidInput(
                f"The chat template of {self._name} fails ({cause(error)}). {fix}"
            ) from None

    @cached_property
    def _anchor(self) -> list[int]:
        return list(self._tokenizer.encode("a", add_special_tokens=False))

    @cached_property
    def _hidden(self) -> frozenset[int]:
        """Special tokens, except those that mark reasoning, which the reply is split at."""
        added = self._tokenizer.added_tokens_decoder
        special = {*self._tokenizer.all_special_ids, *(i for i in added if added[i].special)}
        names = {token: self._tokenizer.convert_ids_to_tokens(token) for token in special}
        return frozenset(i for i, name in names.items() if separate_thinking(name).text == name)


Scores = tuple[float, list[tuple[int, float]]]
"""A token's logprob, and the likeliest tokens with theirs, best first."""


@dataclass(eq=False)
class Draw:
    """One reply in the making."""

    index: int
    request: Request
    prompt: tuple[int, ...]
    limit: int
    starts_thinking: bool = False
    tokens: list[int] = field(default_factory=list)
    """What was generated, without the end token."""
    logprobs: list[Scores] = field(default_factory=list)
    finish: Finish | None = None
    detail: str = ""
    started: float = field(default_factory=time.monotonic)


class LocalModel(Model):
    in_process = True
    batches_prompts = True
    gives_logprobs = True
    takes_history = True

    def __init__(self, kind: str, name: str, options: ModelOptions) -> None:
        self.checkpoint = find_checkpoint(name)
        self.options, self.device = options, options.device
        given = options.model_dump(
            include={"dtype", "thinking", "extra_body"}, exclude_defaults=True
        )
        settings: dict[str, JsonValue] = {name: masked(value) for name, value in given.items()}
        super().__init__(
            ModelInfo(
                spec=f"{kind}:{name}",
                weights=self.checkpoint.version,
                pinned=self.checkpoint.pinned,
                settings=settings,
            )
        )

    @abstractmethod
    def context_length(self) -> int | None:
        """The most tokens in a prompt and its reply together."""

    @abstractmethod
    def generate(self, draws: list[Draw]) -> Iterable[Draw]:
        """Fill in the draws, giving each back as it finishes."""

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.checkpoint.tokenizer, self.options.thinking)

    @cached_property
    def config(self) -> Any:
        from transformers import AutoConfig

        base = self.checkpoint.base
        try:
            return AutoConfig.from_pretrained(
                base.name, revision=base.commit, trust_remote_code=False
            )
        except Exception as error:  # A bad field can raise anything.
            raise InvalidInput(
                f"The installed transformers cannot read {base.name} ({cause(error)}). Upgrade it. "
                "A model that brings its own code can be asked through python: or openai:."
            ) from None

    @property
    def thinks(self) -> bool:
        return bool(self.tokenizer.may_think)

    def render(self, request: Request) -> str:
        return self.tokenizer.render(request)

    def count_tokens(self, request: Request) -> int:
        return len(self.tokenizer.encode(self.render(request)))

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterator[tuple[int, Reply]]:
        context = self.context_length()
        draws = [self._draw(index, request, context) for index, request in enumerate(requests)]
        if self.tokenizer.folded_system_prompt:
            self.note(
                "The chat template has no system role, so the system prompt opens the prompt."
            )
        if any(request.sample and request.temperature is None for request in requests):
            self.note("Without --temperature a local model is greedy, so repeats are all alike.")
        fitting = [draw for draw in draws if draw.limit > 0]
        if fitting:
            for draw in self.generate(fitting):
                yield draw.index, self._reply(draw)
        for draw in draws:
            if draw.limit <= 0:
                detail = f"the prompt has {len(draw.prompt):,} tokens; the context is {context:,}"
                yield draw.index, Reply(finish="blocked", detail=detail)

    def extend(self, draw: Draw, token: int, scores: Scores | None) -> None:
        """Add a token other than the end token, and finish the draw if that completes it."""
        draw.tokens.append(token)
        if scores and draw.request.logprobs is not None:
            draw.logprobs.append((scores[0], scores[1][: draw.request.logprobs]))
        if self._ends_at_blank_line(draw):
            draw.finish = "stop"
        elif len(draw.tokens) >= draw.limit:
            draw.finish = "length"

    def _ends_at_blank_line(self, draw: Draw) -> bool:
        """A plain model never ends its turn, but goes on to invent more questions and answers."""
        if self.tokenizer.is_chat or self.config.is_encoder_decoder:
            return False
        if "\n" not in self.tokenizer.piece(draw.tokens[-1]):
            return False
        return "\n\n" in self.tokenizer.decode(draw.tokens).lstrip()

    def _draw(self, index: int, request: Request, context: int | None) -> Draw:
        rendered = self.render(request)
        prompt = tuple(self.tokenizer.encode(rendered))
        if not prompt:
            raise InvalidInput("A prompt is empty. Put the question in it.")
        limit = request.max_tokens or (
            MAX_TOKENS_THINKING if self.tokenizer.may_think else MAX_TOKENS
        )
        if context and self.config.is_encoder_decoder:
            limit = min(limit, context - 2) if len(prompt) <= context else 0
        elif context:
            limit = min(limit, context - len(prompt))
        return Draw(index, request, prompt, limit, opens_thinking(rendered))

    def _reply(self, draw: Draw) -> Reply:
        seconds = time.monotonic() - draw.started
        if draw.finish not in ("stop", "length"):
            return Reply(finish="error", detail=draw.detail, seconds=seconds)
        reply = build_reply(
            self.tokenizer.decode(draw.tokens),
            finish=draw.finish,
            starts_thinking=draw.starts_thinking,
            tokens=self._tokens(draw) if draw.logprobs else None,
            prompt_tokens=len(draw.prompt),
            completion_tokens=len(draw.tokens),
        )
        return reply.model_copy(update={"seconds": seconds})

    def _tokens(self, draw: Draw) -> list[Token]:
        piece = self.tokenizer.piece
        texts = self.tokenizer.pieces(draw.tokens)
        return [
            build_token(text, logprob, ((piece(other), value) for other, value in top))
            for text, (logprob, top) in zip(texts, draw.logprobs, strict=True)
        ]
