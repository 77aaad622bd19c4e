"""The flags that several of UniFact's scripts have, with its spelling of each beside ours."""

from pathlib import Path
from typing import Annotated, Any

from typer.core import TyperCommand

from factmorph.cli import run_options
from factmorph.cli.flags import Group, flag

_LISTS = ("--detect_methods", "--detection_methods", "--fv_methods")


Model = Annotated[
    str | None,
    flag(
        "SPEC",
        "The model. A bare name means hf:NAME.",
        "--model",
        "--model_name_or_path",
        "--target_llm_name",
    ),
]
Dataset = Annotated[
    str | None,
    flag("NAME", "triviaqa, nq, popqa, hotpotqa, 2wikimultihopqa.", "--dataset", "--dataset_name"),
]
DatasetType = Annotated[
    str, flag("TYPE", "One type of question, such as bridge.", "--dataset-type", "--dataset_type")
]
DataDir = Annotated[
    Path, flag("DIR", "The data sets' folder, or one set's file.", "--data-dir", "--data_base_dir")
]
ResultsDir = Annotated[
    Path, flag("DIR", "Holds MODEL/DATASET/TYPE/.", "--results-dir", "--results_base_dir")
]


class WordLists(TyperCommand):
    """UniFact's flags take their lists as separate words: `--detect_methods lnpp lnpe`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            if len(joined) > 1 and joined[-2] in _LISTS and not word.startswith("-"):
                joined[-1] += f",{word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def spec(model: str) -> str:
    return model if ":" in model else f"hf:{model}"


def _without_auto(flags: dict[str, Any]) -> dict[str, Any]:
    """UniFact's device "auto" is our default."""
    return {name: x for name, x in flags.items() if not (name.endswith("device") and x == "auto")}


def _model_options(**flags: Any) -> object:
    return run_options.model_options(**_without_auto(flags))


def _judging(judge: str | None = None, **flags: Any) -> object:
    return run_options.judging(judge=judge and spec(judge), **_without_auto(flags))


MODEL = Group(_model_options, run_options.MODEL.flags)
JUDGING = Group(
    _judging,
    {
        "judge": Annotated[
            str | None,
            flag(
                "SPEC",
                "Let this model label every answer.",
                "--judge",
                "--judge_model_name_or_path",
            ),
        ],
        **run_options.JUDGE.flags,
        "judge_device": Annotated[
            str | None, flag("NAME", "A local judge's device.", "--judge-device", "--judge_device")
        ],
    },
)
