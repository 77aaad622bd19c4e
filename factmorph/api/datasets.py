"""Public question sets, and a model's answers to them."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from factmorph.benchmarks.unifact.datasets import GeneratedAnswer, Question, read_dataset
from factmorph.benchmarks.unifact.protocol import UNIFACT_PROMPTING, answers_to
from factmorph.files import StrPath
from factmorph.harness import open_model
from factmorph.runs.prompts import require_sent
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec, Prompting


def load_dataset(name: str, data_dir: StrPath = "data") -> dict[str, list[Question]]:
    """The questions of triviaqa, nq, popqa, hotpotqa or 2wikimultihopqa, by type.

    "total" holds them all. `data_dir` is the folder with a subfolder for each set, or the file.
    """
    return read_dataset(name, Path(data_dir))


def generate_answers(
    questions: Iterable[Question],
    *,
    model: ModelSpec,
    samples: int = 0,
    prompting: Prompting = UNIFACT_PROMPTING,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
) -> list[GeneratedAnswer]:
    """An answer to each question, and `samples` more, asked as `detect` asks. Nothing is stored.

    By default the bare question is asked with UniFact's settings: temperature 0.8, top-p 0.9,
    30 tokens and seed 42.
    """
    with closing(open_model(model, options)) as opened:
        require_sent(prompting, opened.info)
        return answers_to(list(questions), opened, prompting, samples, limits)
