"""How probes and verifiers are trained, and the defaults that the papers chose."""

from typing import Any, ClassVar

from pydantic import BaseModel

from factmorph.settings import Settings, setting, with_defaults
from factmorph.settings.asking import SEED, Prompting

TOP_TOKENS = 100
"""So the likeliest tokens include all whose probability is 1% or more."""

UnifactPrompting = with_defaults(
    Prompting, template="{question}", temperature=0.8, top_p=0.9, max_tokens=30, seed=42
)
BertDataPrompting = with_defaults(UnifactPrompting, temperature=0.7, max_tokens=50)
# HaluEval's decoding.
WRITING: dict[str, Any] = {"temperature": 1.0, "max_tokens": 256}
JUDGING: dict[str, Any] = {"temperature": 0.0}


def _own(default: object, help: str, metavar: str = "", *also: str, **how: Any) -> Any:
    return setting(default, help, metavar, also=also, key=False, everyday=True, **how)


class Splicing(Settings):
    """How `make_mind_data` makes false texts from the first `sentences` of each article."""

    heading: ClassVar[str] = "Making false texts"

    sentences: int = _own(2, "How many of an article's first sentences to use.", "N", ge=1)
    top_k: int = _own(
        5, "An entity among the N likeliest tokens counts as known.", "N", ge=1, le=TOP_TOKENS
    )
    window: int = _own(
        10, "How many tokens longer than an entity its stand-in may be.", "N", ge=1, le=1000
    )
    per_article: int | None = _own(None, "The most entities to try in an article.", "N", ge=1)
    seed: int = _own(0, SEED["help"], "N")


class Training(Settings):
    """How a probe is fitted. A setting left at None takes the method's own default."""

    heading: ClassVar[str] = "Training"

    epochs: int | None = _own(
        None, "By default 10 for saplma and 20 for mind.", "N", ge=1, le=10_000
    )
    learning_rate: float | None = _own(
        None, "By default 1e-4 for saplma and 5e-4 for mind.", "X", gt=0, le=1
    )
    batch_size: int | None = _own(
        None, "Examples in a step: 32 for saplma and 64 for mind.", "N", name="batch", ge=1
    )
    weight_decay: float | None = _own(
        None, "By default 0.01 for saplma and 1e-5 for mind.", "X", ge=0, le=1
    )
    dropout: float = _own(0.2, "The share of features hidden in each step.", "X", ge=0, lt=1)
    validation_share: float = _own(0.1, "The share held out to choose the epoch.", "X", gt=0, lt=1)
    seed: int = _own(0, **SEED)


class TuningPlan(BaseModel):
    epochs: int = _own(
        3, "How many to train; the best is kept.", "N", "--num_epochs", ge=1, le=1000
    )
    learning_rate: float = _own(2e-4, "The rate at its peak.", "X", "--learning_rate", gt=0, le=1)
    batch_size: int = _own(16, "Examples in a step.", "N", "--batch_size", name="batch", ge=1)
    warmup: float = _own(
        0.1, "The share of steps before the peak.", "X", "--warmup_steps_factor", ge=0, le=1
    )
    rank: int = _own(16, "LoRA's rank. With 0, every weight is trained.", "N", ge=0, le=1024)
    alpha: float = _own(32, "LoRA's scale is this over the rank.", "X", name="lora_alpha", gt=0)
    dropout: float = _own(
        0.05,
        "The dropout before LoRA, or else before the classifier.",
        "X",
        "--dropout_rate",
        ge=0,
        lt=1,
    )
    four_bit: bool | None = _own(
        None, "Use QLoRA. By default a causal model on CUDA does.", "", "--4bit/--no-4bit"
    )
    max_length: int = _own(512, "The most tokens read.", "N", "--max_seq_length", ge=32)
    validation_share: float = _own(
        0.1, "The share held out to choose the epoch.", "X", "--validation_split_ratio", gt=0, lt=1
    )
    seed: int = _own(0, **SEED)


class Tuning(Settings, TuningPlan):
    """How a verifier is trained. In `tune_bert`, what is not given takes UniFact's value."""

    heading: ClassVar[str] = "Training"


BertTuning = with_defaults(Tuning, epochs=5, learning_rate=2e-5, rank=0, dropout=0.2, seed=42)
