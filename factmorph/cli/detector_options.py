"""The flags that choose and tune detectors, with UniFact's spellings beside ours."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from factmorph.cli.flags import Group, flag, given
from factmorph.cli.unifact_flags import spec
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.detectors.protocol import DetectorSettings

Detectors = Annotated[
    list[str] | None, flag("A,B", "Score the answers with these, or python:MODULE:CLASS.")
]
NliModel = Annotated[str | None, flag("NAME", "The detectors' NLI model.")]
Embedder = Annotated[
    str | None, flag("NAME", "The detectors' embedder.", "--embedder", "--sindex_embedding_model")
]
_ItsServer = Annotated[str | None, flag("URL", "That model's server.")]
_ItsKey = Annotated[str | None, flag("NAME", "The variable that holds its key.")]
_HybridPart = Annotated[str | None, flag("NAME", "That part of fusion and evidence_first.")]

TuningFlags = dict[str, Any]
"""The tuning flags that were given."""

_FLAGS = {
    "samples": Annotated[
        int | None, flag("N", "More answers to draw.", "--samples", "--num_samples")
    ],
    "sample_temperature": Annotated[
        float | None, flag("X", "Of the samples.", "--sample-temperature", "--sample_temp")
    ],
    "sample_top_p": Annotated[
        float | None, flag("X", "Of the samples.", "--sample-top-p", "--sample_top_p")
    ],
    "fast_nli": Annotated[bool, flag("", "NLI in 16 or 8 bits.", "--fast-nli")],
    "bertscore_model": Annotated[str | None, flag("NAME", "The encoder of bertscore.")],
    "sindex_threshold": Annotated[
        float | None,
        flag("X", "The cosine of one cluster.", "--sindex-threshold", "--sindex_threshold"),
    ],
    "split_sentences": Annotated[
        bool,
        flag(
            "", "SelfCheck each sentence.", "--split-sentences", "--split_sentences_for_detection"
        ),
    ],
    "aggregation": Annotated[
        str | None, flag("max|avg", "Over sentences.", "--aggregation", "--aggregation_strategy")
    ],
    "mqag_questions": Annotated[int | None, flag("N", "For each sentence.")],
    "sc2_samples": Annotated[int | None, flag("N", "More answers to draw for sc2.")],
    "rewordings": Annotated[int | None, flag("N", "Of each question, for SAC3.")],
    "helper": Annotated[
        str | None,
        flag(
            "SPEC",
            "Rewords, reads and rates. Default: the model.",
            "--helper",
            "--fv_llm_model_name",
        ),
    ],
    "helper_base_url": _ItsServer,
    "helper_api_key_env": _ItsKey,
    "helper_max_tokens": Annotated[
        int | None, flag("N", "The longest reply of helper and checker.")
    ],
    "verifier": Annotated[str | None, flag("SPEC", "SAC3's second model.")],
    "verifier_base_url": _ItsServer,
    "verifier_api_key_env": _ItsKey,
    "verifier_weight": Annotated[float | None, flag("X", "The verifier's share in sac3_all.")],
    "checker": Annotated[
        str | None, flag("SPEC|nli", "Says whether two answers differ. Default: the helper.")
    ],
    "checker_base_url": _ItsServer,
    "checker_api_key_env": _ItsKey,
    "ask_families": Annotated[
        bool, flag("", "metamorphic asks a family made from each answer.", "--ask-families")
    ],
    "index": Annotated[str | None, flag("DIR", "The verifiers' evidence, from index.")],
    "use_contexts": Annotated[
        bool, flag("", "The verifiers' evidence is what the model retrieved.", "--use-contexts")
    ],
    "hits": Annotated[int | None, flag("N", "Passages for a query.", "--hits", "--retrieval_topk")],
    "bert_q": Annotated[
        Path | None, flag("DIR", "From tune bert.", "--bert-q", "--bert_fv_q_model_dir")
    ],
    "bert_qa": Annotated[
        Path | None, flag("DIR", "From tune bert.", "--bert-qa", "--bert_fv_qa_model_dir")
    ],
    "hybrid_verifier": _HybridPart,
    "hybrid_detector": _HybridPart,
    "fusion_weight": Annotated[float | None, flag("X", "The verifier's share in fusion.")],
    "saplma_probe": Annotated[
        Path | None, flag("FILE", "From probes train.", "--saplma-probe", "--saplma_probe_path")
    ],
    "mind_classifier": Annotated[
        Path | None,
        flag("FILE", "From probes train.", "--mind-classifier", "--mind_classifier_path"),
    ],
    "eubhd_idf": Annotated[
        Path | None, flag("FILE", "From probes idf.", "--eubhd-idf", "--eubhd_idf_path")
    ],
    "eubhd_gamma": Annotated[
        float | None, flag("X", "The share of a loss passed on.", "--eubhd-gamma", "--eubhd_gamma")
    ],
    "eubhd_no_penalty": Annotated[
        bool, flag("", "Gamma 0.", "--eubhd-no-penalty", "--eubhd_no_penalty")
    ],
    "eubhd_all_tokens": Annotated[
        bool, flag("", "Not only keywords.", "--eubhd-all-tokens", "--eubhd_all_tokens")
    ],
    "eubhd_no_idf": Annotated[
        bool, flag("", "No token counts.", "--eubhd-no-idf", "--eubhd_no_idf")
    ],
}
TUNING = Group(lambda **flags: {name: x for name, x in flags.items() if x is not False}, _FLAGS)


def settings(tuning: TuningFlags, **others: Any) -> "DetectorSettings":
    from factmorph.detectors.protocol import DetectorSettings

    values = tuning | given(**others)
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
