"""How a model is reached, prompted and paced, and who reads its replies."""

import json
import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
)

from factmorph.errors import InvalidInput
from factmorph.files import read_text
from factmorph.settings import Settings, setting

ModelFunction = Callable[..., object]
"""Sync or async. It takes a prompt, and gives a string, a chat message, a stream of either, a
`Reply`, or an `answer` with its `contexts`."""
ModelSpec = str | ModelFunction

DEFAULT_TEMPLATE = "{question}\n{instruction}"
DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-base"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
COMMON_DECODING = ("temperature", "top_p", "max_tokens", "seed")
"""What a kind of model is taken to send, unless it says otherwise."""

# Several jobs take it. One flag serves all that a command runs.
SEED: dict[str, Any] = {
    "help": "The seed of all that is drawn at random.",
    "metavar": "N",
    "ge": 0,
    "lt": 2**31,
}

# Templates brought over from Jinja and its kin spell a placeholder {{ question }}.
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}|\{\s*(\w+)\s*\}")


class Decoding(BaseModel):
    """How a reply is drawn. A setting left at None is not sent.

    A field added here reaches requests, stored runs, flags, keys and `http:` placeholders. Each
    other kind of model refuses it until its `sends` lists it.
    """

    temperature: float | None = setting(
        None, "How freely the model samples; 0 is greedy.", "X", ge=0, everyday=True
    )
    top_p: float | None = setting(
        None, "Sample from the likeliest tokens that add up to X.", "X", gt=0, le=1
    )
    max_tokens: int | None = setting(
        None, "The longest reply, in tokens.", "N", ge=1, everyday=True
    )
    seed: int | None = setting(None, **SEED)

    def decoding(self) -> dict[str, Any]:
        """The decoding settings that are set."""
        values = {name: getattr(self, name) for name in Decoding.model_fields}
        return {name: value for name, value in values.items() if value is not None}

    @model_serializer(mode="wrap")
    def _without_unset_additions(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored replies are found by a hash of their request, which must never change."""
        added = Decoding.model_fields.keys() - COMMON_DECODING
        return {name: x for name, x in dump(self).items() if x is not None or name not in added}


def read_prompt(path: Path) -> str:
    """The same text, whichever editor saved it."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    if not text.strip():
        raise InvalidInput(f"{path} is empty. Write the prompt in it, or leave its flag out.")
    return text


def placeholders_in(template: str) -> list[str]:
    return [match[1] or match[2] for match in PLACEHOLDER.finditer(template)]


_FROM_A_FILE: dict[str, Any] = {"typed": Path, "read": read_prompt, "everyday": True}


class Prompting(Settings, Decoding):
    """How each case is put to the model. A decoding setting left at None is not sent.

    `template` is text with {question}, and {instruction} if wanted. Other braces stay as they are.
    """

    heading: ClassVar[str] = "The prompt and decoding"

    system: str | None = setting(None, "The system prompt.", "FILE", **_FROM_A_FILE)
    template: str = setting(
        DEFAULT_TEMPLATE,
        "The prompt, with {question} and, if wanted, {instruction}.",
        "FILE",
        name="prompt_template",
        **_FROM_A_FILE,
    )
    repeats: int = setting(
        1, "Ask each case N times, and list the unstable ones.", "N", ge=1, le=1000
    )

    @field_validator("template")
    @classmethod
    def _has_a_place_for_the_question(cls, template: str) -> str:
        names = placeholders_in(template)
        for name in names:
            meant = get_close_matches(name.lower(), ("question", "instruction"), n=1, cutoff=0.85)
            if meant and name != meant[0]:
                raise InvalidInput(f"The prompt template has {{{name}}}. Write {{{meant[0]}}}.")
        if "question" not in names:
            raise InvalidInput("The prompt template lacks {question}. Put it where that goes.")
        return template


def _headers(lines: Iterable[str]) -> dict[str, str]:
    parts = [line.partition(":") for line in lines]
    if not all(colon and name.strip() for name, colon, _ in parts):
        # The text is not quoted, since it may be a key.
        raise InvalidInput("A --header lacks its name or its colon. Write 'NAME: VALUE'.")
    if len({name.strip().lower() for name, _, _ in parts}) < len(parts):
        raise InvalidInput("Two --header flags have one name. Keep one, or join their values.")
    return {name.strip(): value.strip() for name, _, value in parts}


def _json_object(given: str | dict[str, Any]) -> object:
    advice = """Write an object, quoted for the shell: '{"top_k": 20}'."""
    try:
        value = json.loads(given) if isinstance(given, str) else given
    except json.JSONDecodeError as error:
        raise InvalidInput(f"--extra-body is not JSON ({error}). {advice}") from None
    if not isinstance(value, dict):
        raise InvalidInput(f"--extra-body is not a JSON object. {advice}")
    return value


class ModelOptions(Settings):
    """How to reach or load a model. A kind of model refuses the options that it cannot honour."""

    heading: ClassVar[str] = "Reaching the model"

    base_url: str | None = setting(None, "The model's server.", "URL", everyday=True, repr=False)
    api_key_env: str | None = setting(
        None, "The variable that holds the key.", "NAME", everyday=True, repr=False
    )
    headers: dict[str, str] = setting(
        {},
        "Send this header too. Repeatable.",
        "'NAME: VALUE'",
        name="header",
        typed=list[str],
        read=_headers,
        repr=False,
    )
    extra_body: dict[str, JsonValue] = setting(
        {}, "More fields for each request's body.", "JSON", read=_json_object, repr=False
    )
    thinking: bool | None = setting(None, "Switch a reasoning model's thinking on or off.")
    dtype: Literal["float32", "bfloat16", "float16"] | None = setting(
        None, "The precision of a local model: float32, bfloat16 or float16.", "TYPE"
    )
    device: str | None = setting(
        None, "Where a local model runs: cpu, cuda, cuda:1 or mps.", "NAME"
    )
    batch_size: int | None = setting(
        None, "How many prompts a local model takes at once.", "N", ge=1
    )
    scheduler: str | None = setting(None, "Run a local model on this Dask cluster.", "ADDRESS")

    @field_validator("device")
    @classmethod
    def _auto_is_the_default(cls, device: str | None) -> str | None:
        return None if device == "auto" else device


class OtherModel(Settings):
    """A model that detectors ask besides the tested one. It is stored with the scores."""

    spec: str
    base_url: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")

    @field_validator("base_url")
    @classmethod
    def _holds_no_key(cls, url: str | None) -> str | None:
        if url and ("@" in url or "key" in url.partition("?")[2].lower()):
            raise ValueError("it would be stored, so pass the key in an environment variable")
        return url


class Limits(Settings):
    """How hard a model is pressed, and how much may be spent.

    At `max_calls` or `max_tokens_total` the work stops, ready to resume. A run's judge and
    detectors draw on the same two budgets.
    """

    heading: ClassVar[str] = "Pace and budgets"

    concurrency: int | None = setting(
        None, "The most calls in flight.", "N", ge=1, le=1024, everyday=True
    )
    rpm: float | None = setting(None, "The most calls in a minute.", "N", gt=0, everyday=True)
    timeout: float = setting(120, "The longest wait for one call.", "SECONDS", gt=0, le=86_400)
    retries: int = setting(10, "The most retries of one call.", "N", ge=0)
    patience: float = setting(
        20, "How long every call may fail before the work stops.", "SECONDS", gt=0, le=86_400
    )
    max_calls: int | None = setting(None, "Stop after N calls.", "N", ge=0, everyday=True)
    max_tokens_total: int | None = setting(None, "Stop after N tokens in all.", "N", ge=0)


class Judging(Settings):
    """How replies are read, and who settles those that the rules leave open. By default nobody.

    `refusals` are the phrases with which your assistant declines, and `nli` names an NLI model.
    """

    heading: ClassVar[str] = "Reading the replies"

    refusals: tuple[str, ...] = setting(
        (),
        "Your assistant declines with these words. Repeatable.",
        "PHRASE",
        name="refusal",
        everyday=True,
    )
    nli: str | None = setting(
        None,
        "The NLI model that reads replies, and serves any detectors. "
        f"It implies --nli, which by itself takes {DEFAULT_NLI_MODEL}.",
        "NAME",
        name="nli_model",
        switch=("nli", DEFAULT_NLI_MODEL, "Let an NLI model settle what the rules cannot."),
    )
    judge: ModelSpec | OtherModel | None = setting(
        None,
        "Let this model settle what the rules cannot.",
        "SPEC",
        server="judge",
        everyday=True,
    )
    judge_options: ModelOptions | None = None
    review_claims: bool = setting(
        False, "Let the NLI model or the judge also read the claims that words leave in doubt."
    )

    @field_validator("refusals")
    @classmethod
    def _have_words(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        if not all(any(map(str.isalnum, phrase)) for phrase in phrases):
            raise ValueError("a refusal phrase needs a word in it")
        return phrases

    def keeping(self, refusals: Iterable[str]) -> Self:
        """Stored replies keep their refusal phrases, or a refusal would turn into an answer."""
        return self.model_copy(update={"refusals": (*refusals, *self.refusals)})


def local_by_default(spec: str) -> str:
    return spec if ":" in spec else f"hf:{spec}"


class Labelling(Settings):
    """A judge that labels every answer, in place of the stored verdicts."""

    heading: ClassVar[str] = "The labels"

    judge: ModelSpec | None = setting(
        None,
        "Let this model label every answer.",
        "SPEC",
        server="judge",
        read=local_by_default,
        key=False,
        everyday=True,
    )
    judge_options: ModelOptions | None = None


class Paraphrasing(Settings):
    heading: ClassVar[str] = "Rewrites"

    paraphrase_model: ModelSpec | None = setting(
        None,
        "Add checked rewrites by this model.",
        "SPEC",
        server="paraphrase",
        key=False,
        everyday=True,
    )
    paraphrase_options: ModelOptions | None = None
    nli: str = setting(
        DEFAULT_NLI_MODEL,
        "The NLI model that checks each rewrite.",
        "NAME",
        name="nli_model",
        key=False,
    )
