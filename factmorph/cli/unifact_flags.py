"""What `detect` and `evaluate` share, with UniFact's spelling of each flag beside ours."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

_LISTS = ("--detect_methods", "--detection_methods", "--fv_methods")


def flag(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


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


def names(lists: list[str] | None) -> list[str]:
    return [name for joined in lists or () for name in joined.replace(",", " ").split()]


def spec(model: str) -> str:
    return model if ":" in model else f"hf:{model}"


def device(name: str | None) -> str | None:
    return None if name == "auto" else name
