"""The flags that choose and tune detectors, with UniFact's spellings beside ours."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from factmorph.cli.unifact_flags import flag, spec
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.detectors.protocol import DetectorSettings

Detectors = Annotated[
    list[str] | None, flag("A,B", "Score the answers with these, or python:MODULE:CLASS.")
]
Samples = Annotated[int | None, flag("N", "More answers to draw.", "--samples", "--num_samples")]
SampleTemperature = Annotated[
    float | None, flag("X", "Of the samples.", "--sample-temperature", "--sample_temp")
]
SampleTopP = Annotated[
    float | None, flag("X", "Of the samples.", "--sample-top-p", "--sample_top_p")
]
NliModel = Annotated[str | None, flag("NAME", "The detectors' NLI model.")]
Embedder = Annotated[
    str | None, flag("NAME", "The detectors' embedder.", "--embedder", "--sindex_embedding_model")
]
SindexThreshold = Annotated[
    float | None,
    flag("X", "The cosine of one cluster.", "--sindex-threshold", "--sindex_threshold"),
]
SplitSentences = Annotated[
    bool,
    flag("", "SelfCheck each sentence.", "--split-sentences", "--split_sentences_for_detection"),
]
Aggregation = Annotated[
    str | None, flag("max|avg", "Over sentences.", "--aggregation", "--aggregation_strategy")
]
SaplmaProbe = Annotated[
    Path | None, flag("FILE", "From probes train.", "--saplma-probe", "--saplma_probe_path")
]
MindClassifier = Annotated[
    Path | None, flag("FILE", "From probes train.", "--mind-classifier", "--mind_classifier_path")
]
EubhdIdf = Annotated[
    Path | None, flag("FILE", "From probes idf.", "--eubhd-idf", "--eubhd_idf_path")
]
EubhdGamma = Annotated[
    float | None, flag("X", "The share of a loss passed on.", "--eubhd-gamma", "--eubhd_gamma")
]
EubhdNoPenalty = Annotated[bool, flag("", "Gamma 0.", "--eubhd-no-penalty", "--eubhd_no_penalty")]
EubhdAllTokens = Annotated[
    bool, flag("", "Not only keywords.", "--eubhd-all-tokens", "--eubhd_all_tokens")
]
EubhdNoIdf = Annotated[bool, flag("", "No token counts.", "--eubhd-no-idf", "--eubhd_no_idf")]
FastNli = Annotated[bool, flag("", "NLI in 16 or 8 bits.", "--fast-nli")]
BertscoreModel = Annotated[str | None, flag("NAME", "The encoder of bertscore.")]
Helper = Annotated[
    str | None,
    flag(
        "SPEC", "Rewords, reads and rates. Default: the model.", "--helper", "--fv_llm_model_name"
    ),
]
Verifier = Annotated[str | None, flag("SPEC", "SAC3's second model.")]
Checker = Annotated[
    str | None, flag("SPEC|nli", "Says whether two answers differ. Default: the helper.")
]
ItsServer = Annotated[str | None, flag("URL", "That model's server.")]
ItsKey = Annotated[str | None, flag("NAME", "The variable that holds its key.")]
HelperMaxTokens = Annotated[int | None, flag("N", "The longest reply of helper and checker.")]
MqagQuestions = Annotated[int | None, flag("N", "For each sentence.")]
Sc2Samples = Annotated[int | None, flag("N", "More answers to draw for sc2.")]
Rewordings = Annotated[int | None, flag("N", "Of each question, for SAC3.")]
VerifierWeight = Annotated[float | None, flag("X", "The verifier's share in sac3_all.")]
AskFamilies = Annotated[
    bool, flag("", "metamorphic asks a family made from each answer.", "--ask-families")
]
Index = Annotated[str | None, flag("DIR", "The verifiers' evidence, from index.")]
Hits = Annotated[int | None, flag("N", "Passages for a query.", "--hits", "--retrieval_topk")]
BertQ = Annotated[Path | None, flag("DIR", "From tune bert.", "--bert-q", "--bert_fv_q_model_dir")]
BertQa = Annotated[
    Path | None, flag("DIR", "From tune bert.", "--bert-qa", "--bert_fv_qa_model_dir")
]
HybridPart = Annotated[str | None, flag("NAME", "That part of fusion and evidence_first.")]
FusionWeight = Annotated[float | None, flag("X", "The verifier's share in fusion.")]

Tuning = dict[str, Any]
"""The tuning flags that were given."""

_FLAGS = {
    "samples": Samples,
    "sample_temperature": SampleTemperature,
    "sample_top_p": SampleTopP,
    "fast_nli": FastNli,
    "bertscore_model": BertscoreModel,
    "sindex_threshold": SindexThreshold,
    "split_sentences": SplitSentences,
    "aggregation": Aggregation,
    "mqag_questions": MqagQuestions,
    "sc2_samples": Sc2Samples,
    "rewordings": Rewordings,
    "helper": Helper,
    "helper_base_url": ItsServer,
    "helper_api_key_env": ItsKey,
    "helper_max_tokens": HelperMaxTokens,
    "verifier": Verifier,
    "verifier_base_url": ItsServer,
    "verifier_api_key_env": ItsKey,
    "verifier_weight": VerifierWeight,
    "checker": Checker,
    "checker_base_url": ItsServer,
    "checker_api_key_env": ItsKey,
    "ask_families": AskFamilies,
    "index": Index,
    "hits": Hits,
    "bert_q": BertQ,
    "bert_qa": BertQa,
    "hybrid_verifier": HybridPart,
    "hybrid_detector": HybridPart,
    "fusion_weight": FusionWeight,
    "saplma_probe": SaplmaProbe,
    "mind_classifier": MindClassifier,
    "eubhd_idf": EubhdIdf,
    "eubhd_gamma": EubhdGamma,
    "eubhd_no_penalty": EubhdNoPenalty,
    "eubhd_all_tokens": EubhdAllTokens,
    "eubhd_no_idf": EubhdNoIdf,
}


def tunable(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the tuning flags in place of its parameter `tuning`, which receives them."""

    @wraps(command)
    def with_flags(**values: Any) -> None:
        flags = {name: values.pop(name) for name in _FLAGS}
        given = {name: x for name, x in flags.items() if x is not None and x is not False}
        command(**values, tuning=given)

    own = [each for each in signature(command).parameters.values() if each.name != "tuning"]
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _FLAGS.items()
    ]
    vars(with_flags)["__signature__"] = Signature([*own, *added])
    return with_flags


def settings(tuning: Tuning, **others: Any) -> "DetectorSettings":
    from factmorph.detectors.protocol import DetectorSettings

    values = tuning | {name: value for name, value in others.items() if value is not None}
    if values.pop("eubhd_no_penalty", False):
        values["eubhd_gamma"] = 0
    for role in ("helper", "verifier", "checker"):
        server = {part: values.pop(f"{role}_{part}", None) for part in ("base_url", "api_key_env")}
        if role in values:
            values[role] = {
                "spec": spec(values[role]) if values[role] != "nli" else "nli",
                **server,
            }
        elif any(server.values()):
            raise InvalidInput(f"The {role}'s server and key need a {role}. Add --{role} SPEC.")
    return DetectorSettings(**values)
