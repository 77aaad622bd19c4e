"""HaluEval's tools for making hallucinated samples."""

from collections.abc import Sequence
from pathlib import Path

from factmorph.api.outputs import check_outputs
from factmorph.benchmarks.halueval import making
from factmorph.benchmarks.halueval.jobs import opening_job
from factmorph.benchmarks.halueval.prompts import STRATEGIES
from factmorph.benchmarks.halueval.seeds import read_seeds
from factmorph.benchmarks.halueval.tasks import PAIRED, Task, read_pairs, task_named
from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.harness import Request
from factmorph.harness.calls import Calls
from factmorph.records.halueval import Samples
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec


def halueval_generate(
    task: str,
    seed_data: StrPath,
    *,
    model: ModelSpec,
    strategy: str = "one-turn",
    output: StrPath | None = None,
    limit: int | None = 10_000,
    seed: int = 0,
    temperature: float = 1.0,
    max_tokens: int = 256,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    encoding: str = "utf-8",
    ask_again: bool = False,
    fresh: bool = False,
    progress: bool = False,
) -> Samples:
    """Have `model` write a hallucinated text beside each of the first `limit` right ones.

    `seed_data` is HotpotQA for "qa", OpenDialKG for "dialogue", CNN/Daily Mail for
    "summarization", or a table of right texts. A failed call raises `BrokenRun`, and the same call
    resumes. `ask_again` (or `fresh`) starts over, in place of the file.
    """
    kind = task_named(task, PAIRED)
    if strategy not in STRATEGIES:
        raise InvalidInput(f"There is no strategy {strategy!r}. Give {' or '.join(STRATEGIES)}.")
    decoding = Request(prompt="", temperature=temperature, max_tokens=max_tokens, seed=seed)
    seeds = read_seeds(kind, Path(seed_data), limit, encoding)
    output = output or _data_file(kind, strategy)
    calls = Calls(limits, ask_again=ask_again or fresh)
    check_outputs([Path(output)], [Path(seed_data)])
    with opening_job(kind, output, model, options, calls, progress) as job:
        return making.generate(kind, seeds, strategy, decoding, job)


def halueval_filter(
    task: str,
    files: Sequence[StrPath] = (),
    *,
    model: ModelSpec,
    output: StrPath | None = None,
    seed: int = 0,
    temperature: float = 0.0,
    max_tokens: int | None = None,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    encoding: str = "utf-8",
    ask_again: bool = False,
    fresh: bool = False,
    progress: bool = False,
) -> Samples:
    """Have `model` keep the more believable of each row's two candidates, shown in random order.

    `files` are two that `halueval_generate` wrote, by default under their default names.
    `ask_again` (or `fresh`) starts over, in place of `output`.
    """
    kind = task_named(task, PAIRED)
    paths = [Path(file) for file in files] or [_data_file(kind, each) for each in STRATEGIES]
    if len(paths) != 2 or paths[0].resolve() == paths[1].resolve():
        raise InvalidInput("Name two different files of candidates, or none for the defaults.")
    decoding = Request(prompt="", temperature=temperature, max_tokens=max_tokens, seed=seed)
    candidates = making.candidates_of({x: list(read_pairs(kind, x, encoding)) for x in paths})
    output = output or _data_file(kind, "filtering")
    calls = Calls(limits, ask_again=ask_again or fresh)
    check_outputs([Path(output)], paths)
    with opening_job(kind, output, model, options, calls, progress) as job:
        return making.choose(kind, candidates, decoding, job)


def _data_file(task: Task, stage: str) -> Path:
    return Path(task.name, f"{task.name}_{stage}_data.json")
