"""What a detector is, what it is given, and the settings that tune the built-in ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator, model_validator

from factmorph.encoders.bertscore import DEFAULT_BERTSCORE_MODEL
from factmorph.harness import Model, Request
from factmorph.records.replies import Reply
from factmorph.settings import Settings
from factmorph.settings.asking import DEFAULT_EMBEDDER, DEFAULT_NLI_MODEL, OtherModel

NLI = "nli"

Complete = Callable[[Sequence[Request]], list[str]]
"""The texts of the replies, in order. A failed call raises."""
Relations = tuple[tuple[str, bool], ...]
"""For each related pair of answers in a family: the relation's name, and whether it holds."""


class DetectorSettings(Settings):
    """What tunes the built-in detectors. Each field is the `detect` flag of the same name.

    A detector reads only the fields that concern it. `helper`, `verifier` and `checker` each take a
    model's spec or an `OtherModel`. The settings are stored with the scores.
    """

    samples: int = Field(default=5, ge=1, le=100)
    sample_temperature: float = Field(default=0.8, gt=0)
    sample_top_p: float = Field(default=0.9, gt=0, le=1)
    seed: int = Field(default=42, ge=0, lt=2**31)
    nli_model: str = DEFAULT_NLI_MODEL
    fast_nli: bool = False
    embedder: str = DEFAULT_EMBEDDER
    bertscore_model: str = DEFAULT_BERTSCORE_MODEL
    sindex_threshold: float = Field(default=0.95, ge=0, le=1)
    split_sentences: bool = False
    aggregation: Literal["max", "avg"] = "max"
    helper: OtherModel | None = None
    """It rewords questions, and reads samples for `mqag` and `prompt`. None is the tested model."""
    verifier: OtherModel | None = None
    checker: OtherModel | None = None
    """It says whether two answers differ: a model, "nli" or "nli:NAME". None is the helper."""
    helper_max_tokens: int | None = Field(default=None, ge=1)
    mqag_questions: int = Field(default=5, ge=1, le=100)
    sc2_samples: int = Field(default=10, ge=1, le=100)
    rewordings: int = Field(default=10, ge=1, le=100)
    verifier_weight: float = Field(default=1, ge=0)
    ask_families: bool = False
    index: str | None = None
    """Where verifiers find evidence: a folder of `factmorph index`, or a server's spec."""
    use_contexts: bool = False
    """Whether the contexts that came with each answer are its evidence, in place of `index`."""
    hits: int = Field(default=3, ge=1, le=100)
    bert_q: Path | None = None
    bert_qa: Path | None = None
    hybrid_verifier: str = "fv_NLI_QA"
    hybrid_detector: str = "lnpp"
    fusion_weight: float = Field(default=0.5, ge=0, le=1)
    saplma_probe: Path | None = None
    mind_classifier: Path | None = None
    eubhd_idf: Path | None = None
    eubhd_gamma: float = Field(default=0.9, ge=0, le=1)
    eubhd_all_tokens: bool = False
    eubhd_no_idf: bool = False

    @field_validator("helper", "verifier", "checker", mode="before")
    @classmethod
    def _a_spec_alone_will_do(cls, model: object) -> object:
        return {"spec": model} if isinstance(model, str) else model

    @field_validator("index", mode="before")
    @classmethod
    def _a_path_will_do(cls, index: object) -> object:
        return str(index) if isinstance(index, Path) else index

    @model_validator(mode="before")
    @classmethod
    def _contexts_replace_a_projects_index(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"index": None} if given.get("use_contexts") else given

    def helper_request(self, prompt: str, draw: int = 0) -> Request:
        """Draw 0 is greedy, and the others are sampled."""
        return Request(
            prompt=prompt,
            temperature=0.7 if draw else 0,
            seed=self.seed if draw else None,
            sample=draw,
            max_tokens=self.helper_max_tokens,
        )

    def stored(self) -> dict[str, JsonValue]:
        """As JSON that means the same in another working folder."""
        paths = {name: str(value.resolve()) for name, value in self if isinstance(value, Path)}
        if self.index and Path(self.index).is_dir():
            paths["index"] = str(Path(self.index).resolve())
        return self.model_dump(mode="json") | paths


class NoScore(Exception):
    """Raise this, with the reason, for an answer that cannot be scored."""


@dataclass
class Answer:
    """What a detector scores: a reply, with the question and the request that it answers.

    `answer.text` is what the model said, and `answer["samples"]` is the need of that name.
    """

    question: str
    request: Request
    reply: Reply
    found: dict[str, Any] = field(default_factory=dict)
    family: Relations = ()

    @property
    def text(self) -> str:
        return self.reply.text.strip()

    def __getitem__(self, need: str) -> Any:
        """What was computed for one of the detector's `needs`."""
        if need not in self.found:
            raise KeyError(f"{need!r} is not among the detector's needs")
        if isinstance(value := self.found[need], NoScore):
            raise NoScore(*value.args)
        return value


class Detector(ABC):
    """A way to score answers: subclass it, list its `needs`, and write `score`.

    The constructor runs before any call, and raises `InvalidInput` if it cannot work.
    """

    needs: Sequence[str] = ()
    """Such as "samples", "tokens" or "passages_q". Each is computed once for all detectors."""
    note = ""
    """Shown beside its figures: a substituted checkpoint, or a corrected formula."""
    identity = ""
    """What its scores depend on besides the settings, such as a probe's digest. If that changes, a
    calibration is refused."""
    is_share = False
    """Whether its scores lie between 0 and 1, so that a hybrid need not scale them."""
    scores_one_answer = True
    """False if it needs the rest of a run, so that `check` cannot use it."""

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        self.model, self.settings = model, settings

    @abstractmethod
    def score(self, answer: Answer) -> float:
        """Higher if the answer is more likely hallucinated."""

    def workings(self, answer: Answer) -> JsonValue:
        """What a score rests on, such as votes. It is stored beside the score."""
        return None


Row = Mapping[str, float | str]
"""One answer's score, or the reason that it has none, by detector."""
