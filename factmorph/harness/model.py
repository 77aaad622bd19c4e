"""What a model is: the request it takes, the options that open it, and its one method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field, InstanceOf, JsonValue

from factmorph.harness.redaction import Masking, Redactor
from factmorph.harness.settings import Settings
from factmorph.records.base import Record, short_hash
from factmorph.records.replies import Reply

ModelFunction = Callable[[str], object]
"""Sync or async. It gives a string, a `Reply`, or an `answer` with its `contexts`."""
ModelSpec = str | ModelFunction


class Request(Settings):
    """One prompt and its decoding settings. A setting left at None is not sent."""

    prompt: str
    system: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1)
    seed: int | None = Field(default=None, ge=0, lt=2**31)
    logprobs: int | None = Field(default=None, ge=0)
    """Ask for each token's logprob, and for this many of the likeliest tokens beside it."""
    sample: int = Field(default=0, ge=0)
    """Tells apart draws of the same request. Adjacent draws share a call where they can."""
    masking: InstanceOf[Masking] | None = Field(default=None, exclude=True, repr=False)
    """For the reply. It may know the answer, so it is in no hash, and no model is given it."""

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.prompt}]

    @property
    def plain_text(self) -> str:
        """The prompt for a model that has no roles."""
        return f"{self.system}\n\n{self.prompt}" if self.system else self.prompt

    @property
    def sample_seed(self) -> int | None:
        """The seed of this draw, which differs between samples and between prompts.

        With the same dice for every question, a whole run would be lucky or unlucky together.
        """
        if self.seed is None:
            return None
        return int(short_hash(self.seed, self.sample, self.prompt), 16) % 2**31

    def without_masking(self) -> "Request":
        return self.model_copy(update={"masking": None}) if self.masking else self

    def is_draw_of(self, other: "Request") -> bool:
        return (
            self.sample != other.sample
            and self.model_copy(update={"sample": other.sample}) == other
        )


class ModelOptions(Settings):
    """How to reach or load a model. A kind of model refuses the options that it cannot honour."""

    base_url: str | None = Field(default=None, repr=False)
    api_key_env: str | None = Field(default=None, repr=False)
    """The environment variable that holds the key."""
    headers: dict[str, str] = Field(default={}, repr=False)
    extra_body: dict[str, JsonValue] = Field(default={}, repr=False)
    thinking: bool | None = None
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device: str | None = None
    batch_size: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers run the model."""


class ModelInfo(Record):
    """Which model answers, and with what settings. It holds no key, so it can be stored."""

    spec: str
    endpoint: str | None = None
    weights: str | None = None
    """A revision, digest or fingerprint, where one is known."""
    pinned: bool = False
    """Whether `weights` names the model's content, so that old replies still speak for it."""
    settings: dict[str, JsonValue] = Field(default={})
    no_place_for: tuple[str, ...] = Field(default=(), exclude=True)
    """The settings of a request that cannot be sent, and that a run therefore refuses."""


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
    batch_size = 1
    """The most requests that `complete` takes at once."""
    concurrency = 8
    """Calls in flight, unless the user says otherwise."""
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

    def render(self, request: Request) -> str:
        """The exact text or JSON that the model would be given."""
        return request.plain_text

    def count_tokens(self, request: Request) -> int:
        """The length of the prompt: exact where the tokenizer is at hand, else an estimate."""
        return estimate_tokens(request.plain_text)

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
