"""What tunes the built-in detectors: the options that each owns, and the work that they share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import JsonValue, field_validator, model_validator

from factmorph.errors import InvalidInput
from factmorph.settings import IndexName, Settings, setting
from factmorph.settings.asking import (
    DEFAULT_EMBEDDER,
    DEFAULT_NLI_MODEL,
    SEED,
    ModelOptions,
    ModelSpec,
    OtherModel,
    local_by_default,
)

NLI = "nli"
"""As a checker's spec, it stands for the NLI model."""
DEFAULT_BERTSCORE_MODEL = "FacebookAI/roberta-large"
FROM_LOGPROBS, FROM_TEXT = ("min_token_probability",), ("ngram",)
"""The default detectors: of each kind, the best in docs/figures.md that needs no extra."""
_SAMPLES_SEED = {"help": f"{SEED['help']} A folder's scores, or else its run, give their own."}


class DetectorOptions(Settings):
    """The options that one detector owns."""


class SindexOptions(DetectorOptions):
    sindex_threshold: float = setting(
        0.95, "The cosine at which sindex merges two clusters.", "X", ge=0, le=1
    )


class SelfCheckOptions(DetectorOptions):
    aggregation: Literal["max", "avg"] = setting(
        "max", "Take the highest score among an answer's sentences, or their mean.", "max|avg"
    )


class Sac3AllOptions(DetectorOptions):
    verifier_weight: float = setting(1, "The weight of the second model in sac3_all.", "X", ge=0)


class HybridOptions(DetectorOptions):
    hybrid_verifier: str = setting(
        "fv_NLI_QA", "The verifier that fusion and evidence_first use.", "NAME"
    )
    hybrid_detector: str = setting("lnpp", "The detector that they join it with.", "NAME")
    fusion_weight: float = setting(0.5, "The verifier's share in fusion.", "X", ge=0, le=1)


class SaplmaOptions(DetectorOptions):
    saplma_probe: Path | None = setting(None, "What `probes train saplma` wrote.", "FILE")


class MindOptions(DetectorOptions):
    mind_classifier: Path | None = setting(None, "What `probes train mind` wrote.", "FILE")


class EubhdOptions(DetectorOptions):
    eubhd_idf: Path | None = setting(None, "The token counts that `probes idf` wrote.", "FILE")
    eubhd_gamma: float = setting(
        0.9,
        "How much of a token's doubt eubhd passes on to later tokens.",
        "X",
        ge=0,
        le=1,
        switch=("eubhd_no_penalty", 0, "Pass no doubt on to later tokens."),
    )
    eubhd_all_tokens: bool = setting(False, "Have eubhd score every token, not only keywords.")
    eubhd_no_idf: bool = setting(False, "Run eubhd without token counts.")


def _pairs(lines: Iterable[str]) -> dict[str, str]:
    parts = [line.partition("=") for line in lines]
    if not all(equals and name.strip() for name, equals, _ in parts):
        raise InvalidInput("Write a detector's option as NAME=VALUE.")
    options = {name.strip().replace("-", "_"): value.strip() for name, _, value in parts}
    if len(options) < len(parts):
        raise InvalidInput("A detector's option is given twice. Keep one.")
    return options


def _other_model(role: str, help: str, metavar: str = "SPEC") -> Any:
    return setting(
        None, help, metavar, server=role, read=lambda x: x if x == NLI else local_by_default(x)
    )


class _SharedWork(Settings):
    samples: int = setting(5, "How many more answers to draw.", "N", ge=1, le=100, everyday=True)
    sample_temperature: float = setting(0.8, "The temperature of those answers.", "X", gt=0)
    sample_top_p: float = setting(0.9, "The top-p of those answers.", "X", gt=0, le=1)
    seed: int = setting(42, **SEED | _SAMPLES_SEED, key=False)
    nli_model: str = setting(DEFAULT_NLI_MODEL, "The detectors' NLI model.", "NAME", key=False)
    fast_nli: bool = setting(False, "Run the NLI model in 16 or 8 bits.")
    embedder: str = setting(
        DEFAULT_EMBEDDER,
        "The sentence embedder of seu, sindex and cocoa.",
        "NAME",
        key=False,
        read=lambda x: DEFAULT_EMBEDDER if x == "none" else x,
    )
    bertscore_model: str = setting(DEFAULT_BERTSCORE_MODEL, "The encoder of bertscore.", "NAME")
    split_sentences: bool = setting(False, "Have the SelfCheckGPT detectors score each sentence.")
    helper: OtherModel | None = _other_model(
        "helper", "The model that rewords, reads and rates. By default, the tested one."
    )
    verifier: OtherModel | None = _other_model("verifier", "The second model that SAC3 asks.")
    checker: OtherModel | None = _other_model(
        "checker", "What says whether two answers differ. By default, the helper.", "SPEC|nli"
    )
    helper_max_tokens: int | None = setting(
        None, "The longest reply of the helper and the checker.", "N", ge=1
    )
    mqag_questions: int = setting(
        5, "The questions that mqag writes for a sentence.", "N", ge=1, le=100
    )
    sc2_samples: int = setting(10, "How many more answers sc2 draws.", "N", ge=1, le=100)
    rewordings: int = setting(10, "How many rewordings of a question SAC3 asks.", "N", ge=1, le=100)
    ask_families: bool = setting(False, "Have metamorphic ask a family made from each answer.")
    index: str | None = setting(
        None,
        "Where evidence is searched for: an index's folder or server.",
        "INDEX",
        typed=IndexName,
        overrules="use_contexts",
        everyday=True,
    )
    use_contexts: bool = setting(False, "Take what the model retrieved as the evidence.")
    hits: int = setting(3, "The passages to retrieve for a query.", "N", ge=1, le=100)
    bert_q: Path | None = setting(None, "What `tune bert` wrote, for fv_BERT_Q.", "DIR")
    bert_qa: Path | None = setting(None, "What `tune bert` wrote, for fv_BERT_QA.", "DIR")


class DetectorSettings(
    EubhdOptions,
    MindOptions,
    SaplmaOptions,
    HybridOptions,
    Sac3AllOptions,
    SelfCheckOptions,
    SindexOptions,
    _SharedWork,
):
    """What tunes the detectors. Each field is the `detect` flag of the same name.

    `helper`, `verifier` and `checker` each take a model's spec or an `OtherModel`, and `options`
    are for detectors of your own. The settings are stored with the scores.
    """

    heading: ClassVar[str] = "Detectors"

    options: dict[str, JsonValue] = setting(
        {},
        "An option of a detector of your own. Repeatable.",
        "NAME=VALUE",
        name="detector_option",
        typed=list[str],
        read=_pairs,
    )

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

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"options"}))

    def stored(self) -> dict[str, JsonValue]:
        """As JSON that means the same in another working folder."""
        paths = {name: str(value.resolve()) for name, value in self if isinstance(value, Path)}
        if self.index and Path(self.index).is_dir():
            paths["index"] = str(Path(self.index).resolve())
        return self.model_dump(mode="json", exclude=None if self.options else {"options"}) | paths


class ClaimChecking(Settings):
    heading: ClassVar[str] = "Checking the claims"

    hits: int = setting(
        3, "The passages to retrieve for a query.", "N", also=("-k",), everyday=True
    )
    nli_model: str | None = setting(
        None,
        f"An NLI model, such as {DEFAULT_NLI_MODEL}, or a purpose-built checker.",
        "NAME",
        everyday=True,
    )
    fast: bool = setting(
        False, "Run the NLI model in 16 or 8 bits.", name="fast_nli", also=("--fast",)
    )
    judge: ModelSpec | None = setting(
        None,
        "Let this model split the claims, and label them unless an NLI model is named.",
        "SPEC",
        server="judge",
        everyday=True,
    )
    judge_options: ModelOptions | None = None
    max_tokens: int | None = setting(
        None, "The judge's longest reply.", "N", name="judge_max_tokens"
    )
