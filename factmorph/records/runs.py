"""A run's run.json: what was asked, of what, with which settings. It never holds a key."""

from datetime import datetime
from typing import Any

from pydantic import Field, JsonValue, SerializerFunctionWrapHandler, model_serializer

from factmorph.records.base import Record
from factmorph.records.diagnoses import ReasonSettings
from factmorph.records.estimates import OracleInfo
from factmorph.records.forms import Form
from factmorph.records.replies import Reply
from factmorph.records.verdicts import ReaderSettings
from factmorph.settings.asking import Decoding

RUN_FORMAT = 1
"""The version of the whole run folder."""
LOG = "log:"
"""Opens the model's name in a run whose replies were logged elsewhere."""


class Shard(Record):
    """Part `number` of `of`, counted from 1."""

    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


class SuiteInfo(Record):
    source: str | None
    """The path as it was given, or None for cases passed in from Python."""
    digest: str
    """SHA-256 of the chosen cases. The shards of one run share it."""
    cases: int
    """How many cases this folder holds."""
    families: int
    left_out: int = 0
    """How many cases of the source were not chosen, because of `--limit` or `--only`."""
    shard: Shard | None = None
    retired: tuple[str, ...] | None = None
    """Set if `generate --update` made the suite: the qids that updates have taken out of it."""
    facts: str | None = None
    """The digest of the user's facts, if the suite has them and so all of a reply is checked."""


class _Asked(Record):
    model: str
    endpoint: str | None = None
    weights: str | None = None
    """The revision or digest behind the model's name, where the back end tells."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """Settings of the back end, such as `extra_body` or `dtype`."""
    system: str | None = None
    prompt_template: str
    instructions: dict[Form, str]


class RunSettings(Decoding, _Asked):
    """All that a reply depends on, besides the case. Unset values were left to the model."""

    repeats: int = 1
    asked: dict[str, JsonValue] = Field(default_factory=dict)
    """What was asked for, in each setting that the server refused. The others say what was sent."""

    @model_serializer(mode="wrap")
    def _without_unset_additions(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = super()._without_unset_additions(dump)
        return {name: x for name, x in fields.items() if x or name != "asked"}

    @property
    def is_logged(self) -> bool:
        return self.model.startswith(LOG)

    def as_sent(self) -> "RunSettings":
        """Without the decoding that a function never got. The seed stays: it has other uses."""
        unsent = Decoding.model_fields.keys() - {"seed"} if self.model.startswith("python:") else ()
        return self.model_copy(update=dict.fromkeys(unsent))

    def as_asked(self) -> "RunSettings":
        return self.model_copy(update={**self.asked, "asked": {}})

    def differences(self, other: "RunSettings") -> dict[str, tuple[JsonValue, JsonValue]]:
        """This value and the other's, for each setting in which they differ.

        A form that only one side has an instruction for came with a later release. No user
        changed it, and no reply on the other side depends on it.
        """
        unshared: set[str] = {*(self.instructions.keys() ^ other.instructions.keys())}
        old, new = (
            each.as_sent().model_dump(
                mode="json", exclude={"instructions": unshared, "asked": True}
            )
            for each in (self, other)
        )
        return {name: (old[name], new[name]) for name in old if old[name] != new[name]}


class Prices(Record):
    """What a million `prompt` or `completion` tokens cost, in any currency."""

    prompt: float
    completion: float

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return (prompt_tokens * self.prompt + completion_tokens * self.completion) / 1e6


class Reopening(Record):
    """What it takes, besides the settings, to ask the same model again."""

    api_key_env: str | None = None
    device: str | None = None
    code: str | None = None
    """A digest of the file that a `python:` model's module was read from."""


class RunInfo(Record):
    format: int = RUN_FORMAT
    factmorph: str
    """The version that started the run."""
    started: datetime
    suite: SuiteInfo
    settings: RunSettings
    reader: ReaderSettings
    reasons: ReasonSettings | None = None
    """Set if the model was asked to list the facts that it used."""
    prices: Prices | None = None
    oracle: OracleInfo | None = None
    """Set if an oracle judged the keyless cases."""
    reopening: Reopening | None = None
    """Unset if the model cannot be opened from this record alone."""


class FollowUp(Record):
    """One line of follow-ups.jsonl: the reply to a call that a judge or a diagnosis made."""

    key: str
    """A hash of the model and the whole request."""
    prompt: str
    reply: Reply
