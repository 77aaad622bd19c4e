"""Opening the model and the output file of one of HaluEval's commands."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from factmorph.api.outputs import check_outputs
from factmorph.benchmarks.halueval.jobs import Job, check_output, working_on
from factmorph.benchmarks.halueval.tasks import Task
from factmorph.files import StrPath
from factmorph.harness import open_model
from factmorph.harness.calls import Calls
from factmorph.settings.asking import ModelOptions, ModelSpec


@contextmanager
def opening_job(
    task: Task,
    output: StrPath | None,
    inputs: Sequence[StrPath],
    model: ModelSpec,
    options: ModelOptions | None,
    calls: Calls,
    fresh: bool,
    progress: bool,
) -> Iterator[Job]:
    """With no `output`, the file is named for the model."""
    with closing(open_model(model, options)) as opened:
        path = Path(output or _free_name(task, opened.info.spec))
        check_outputs([path], map(Path, inputs))
        check_output(path, fresh=fresh)
        with working_on(path, opened, calls, fresh=fresh, progress=progress) as job:
            yield job


def _free_name(task: Task, spec: str) -> Path:
    model = re.sub(r"[^\w.-]+", "_", spec.partition(":")[2])[-100:]
    endings = ("" if number == 1 else f".{number}" for number in count(1))
    names = (Path(task.name, f"{task.name}_{model}_results{end}.json") for end in endings)
    return next(name for name in names if not name.exists())
