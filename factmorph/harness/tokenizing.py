"""A local model's tokenizer: a request into token ids, and generated ids back into text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from factmorph.errors import InvalidInput
from factmorph.harness.checkpoints import Source, cause
from factmorph.harness.model import Request
from factmorph.text.thinking import separate_thinking

_INCOMPLETE = "\N{REPLACEMENT CHARACTER}"
_LONGEST_CHARACTER = 4


class Tokenizer:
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
        if not self.is_chat:
            return request.plain_text
        if request.system:
            try:
                text = self._chat(request.messages)
            except InvalidInput:
                text = ""
            # Some templates refuse a system role, and others drop it without a word.
            if request.system.strip() in text:
                return text
            self.folded_system_prompt = True
        return self._chat([{"role": "user", "content": request.plain_text}])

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
            raise InvalidInput(
                f"The chat template of {self._name} fails ({cause(error)}). Mend or remove it."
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
