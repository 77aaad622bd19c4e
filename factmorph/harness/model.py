"""What a model is: the request it takes, and its one method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from pydantic import Field, InstanceOf, JsonValue, SerializerFunctionWrapHandler, model_serializer

from factmorph.errors import InvalidInput
from factmorph.harness.redaction import Masking, Redactor
from factmorph.records.base import Record, short_hash
from factmorph.records.cases import Turn, history_key
from factmorph.records.replies import Reply
from factmorph.settings import Settings
from factmorph.settings.asking import COMMON_DECODING, Decoding, ModelOptions, Prompting

D = TypeVar("D", bound=Decoding)


class _Prompt(Settings):
    prompt: str
    system: str | None = None


class Request(Decoding, _Prompt):
    """One prompt and its decoding settings. A setting left at None is not sent."""

    logprobs: int | None = Field(default=None, ge=0)
    """Ask for each token's logprob, and for this many of the likeliest tokens beside it."""
    sample: int = Field(default=0, ge=0)
    """Tells apart draws of the same request. Adjacent draws share a call where they can."""
    masking: InstanceOf[Masking] | None = Field(default=None, exclude=True, repr=False)
    """For the reply. It may know the answer, so it is in no hash, and no model is given it."""
    history: tuple[Turn, ...] = ()
    """The turns between the system prompt and `prompt`, oldest first."""
    columns: dict[str, JsonValue] = Field(default_factory=dict)
    """The cells of the case's row that the model asks for."""

    @model_serializer(mode="wrap")
    def _without_unset_additions(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = super()._without_unset_additions(dump)
        return {name: x for name, x in fields.items() if x or name not in ("history", "columns")}

    @property
    def earlier_messages(self) -> list[dict[str, str]]:
        return [turn.model_dump() for turn in self.history]

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, *self.earlier_messages, {"role": "user", "content": self.prompt}]

    @property
    def plain_text(self) -> str:
        """The prompt for a model that has no roles. The history is no part of it."""
        return f"{self.system}\n\n{self.prompt}" if self.system else self.prompt

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens("".join([*(turn.content for turn in self.history), self.plain_text]))

    @property
    def sample_seed(self) -> int | None:
        """The seed of this draw, which differs between samples and between prompts.

        With the same dice for every question, a whole run would be lucky or unlucky together.
        """
        if self.seed is None:
            return None
        asked = (self.prompt, *history_key(self.history))
        return int(short_hash(self.seed, self.sample, *asked), 16) % 2**31

    def without_masking(self) -> "Request":
        return self.model_copy(update={"masking": None}) if self.masking else self

    def is_draw_of(self, other: "Request") -> bool:
        return (
            self.sample != other.sample
            and self.model_copy(update={"sample": other.sample}) == other
        )


class ModelInfo(Record):
    """Which model answers, and with what settings. It holds no key, so it can be stored."""

    spec: str
    endpoint: str | None = None
    weights: str | None = None
    """A revision, digest or fingerprint, where one is known."""
    pinned: bool = False
    """Whether `weights` names the model's content, so that old replies still speak for it."""
    settings: dict[str, JsonValue] = Field(default={})
    sends: tuple[str, ...] = Field(default=("system", *COMMON_DECODING), exclude=True)
    """The settings of a request that reach the model. A run refuses the others."""

    def unsent(self, asked: "Request | Prompting") -> list[str]:
        given = [*(["system"] if asked.system else []), *asked.decoding()]
        return [name for name in given if name not in self.sends]


class Model(ABC):
    """A kind of model: subclass it, pass a `ModelInfo` to the constructor, and write `complete`.

    Retries, concurrency, budgets and the cache are added around it. `complete` raises `Transient`
    to have its requests tried again, or `CallFailed` to give them the verdict `error`.
    """

    in_process: ClassVar[bool] = False
    """Whether it computes on the caller's thread, with no retries or time-outs."""
    batches_prompts: ClassVar[bool] = False
    """Whether one call takes different prompts, and not only draws of the same one."""
    gives_logprobs: ClassVar[bool] = False
    """Whether it is worth asking for logprobs. Only a real call shows that they come."""

    gives_contexts = False
    """Whether its replies can come with what it retrieved."""
    takes_history = False
    """Whether it sends a request's `history`. If not, a request that has one is refused."""
    batch_size = 1
    """The most requests that `complete` takes at once."""
    concurrency = 8
    """Calls in flight, unless the user says otherwise."""
    device: str | None = None
    """The one that the user named. Encoders that serve this model's run go there too."""
    redactor: Redactor | None = None
    """Knows the secrets that its replies could repeat."""

    def __init__(self, info: ModelInfo) -> None:
        self.info = info
        self.notes: list[str] = []
        """What the user should know of how requests were really served. It grows during a run."""

    @abstractmethod
    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        """Make one call, and give each reply with the index of its request.

        Requests left without a reply are asked again. A failure raises a `CallFailed`.
        """

    def require_takes(self, request: Request) -> None:
        """Refuse a request that would not arrive whole. Each passes here before it is sent."""
        if request.history and not self.takes_history:
            raise InvalidInput(f"{self.info.spec} cannot take a history. {self.history_advice()}")

    def history_advice(self) -> str:
        return "Ask a chat model, or take the history out."

    @property
    def thinks(self) -> bool | None:
        """Whether it reasons before it answers. None if only a reply can show that."""
        return None

    def as_sent(self, asked: D) -> D:
        """The decoding that reaches the model, which differs once its server has refused some."""
        return asked

    def settings_as_sent(self) -> dict[str, JsonValue]:
        """Likewise for `info.settings`."""
        return self.info.settings

    def render(self, request: Request) -> str:
        """The exact text or JSON that the model would be given."""
        return request.plain_text

    def count_tokens(self, request: Request) -> int:
        """The length of the prompt: exact where the tokenizer is at hand, else an estimate."""
        return request.estimated_tokens

    def cache_identity(self) -> Any:
        """All that shapes a reply besides the request, as JSON. Only its hash is stored."""
        return self.info.model_dump()

    def without_secrets(self, request: Request, reply: Reply) -> Reply:
        """Every reply passes through here before it is stored or judged."""
        return self.redactor.reply(reply, request.masking) if self.redactor else reply

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def close(self) -> None:  # noqa: B027
        """Let go of connections and weights."""


def estimate_tokens(text: str) -> int:
    return (len(text) + 3) // 4


def accept_only(options: ModelOptions, kind: str, *accepted: str) -> None:
    """Refuse an option that would have no effect, so that nobody believes it was tested."""
    for name in options.model_dump(exclude_defaults=True):
        if name not in accepted:
            flag = "header" if name == "headers" else name.replace("_", "-")
            raise InvalidInput(f"--{flag} does not apply to {kind}: models. Leave it out.")
