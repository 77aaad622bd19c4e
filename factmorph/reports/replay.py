"""The command that asks one case of a run again, exactly as the run asked it."""

import json
import shlex
from collections.abc import Iterator

from factmorph.records.runs import RunInfo
from factmorph.runs.folder import HUNT, SUITE, SYSTEM, TEMPLATE, Run
from factmorph.settings import flag_of
from factmorph.settings.asking import DEFAULT_TEMPLATE


def replay_command(run: Run, qid: str) -> str:
    """It writes to a folder of its own, beside the run's, and never takes a reply from a cache."""
    is_hunt = (run.path.parent / HUNT).exists()
    home = run.path.parent if is_hunt else run.path
    home = home.resolve() if home.name in ("", "..") else home
    words = ["factmorph", "run", str(run.path / SUITE), "--only", qid]
    for flag, value in _flags(run):
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += flag, str(value)
    return shlex.join([*words, "--fresh", "-o", f"{home}-replay"])


def replay_caveats(info: RunInfo) -> Iterator[str]:
    """What the run folder does not hold, and so the command cannot."""
    settings = info.settings
    if isinstance(headers := settings.options.get("headers"), list):
        yield f"Add the values of its headers with --header: {', '.join(map(str, headers))}."
    if settings.model.startswith("python:") and (
        "<" in settings.model or "__main__" in settings.model
    ):
        yield "The model was a function that cannot be imported. Name one that can with --model."
    if info.reader.judge:
        yield f"The run also had --judge {info.reader.judge}."


def _flags(run: Run) -> Iterator[tuple[str, object]]:
    info, settings = run.info, run.info.settings
    yield "--model", settings.model
    yield "--base-url", settings.endpoint
    yield "--system", run.path / SYSTEM if settings.system else None
    is_default = settings.prompt_template == DEFAULT_TEMPLATE
    yield "--prompt-template", None if is_default else run.path / TEMPLATE
    yield from ((flag_of(name), value) for name, value in settings.decoding().items())
    yield "--repeats", settings.repeats if settings.repeats > 1 else None
    yield "--dtype", settings.options.get("dtype")
    if (thinking := settings.options.get("thinking")) is not None:
        yield "--thinking" if thinking else "--no-thinking", True
    if extra_body := settings.options.get("extra_body"):
        yield "--extra-body", json.dumps(extra_body)
    yield from (("--refusal", phrase) for phrase in info.reader.refusals)
    yield "--nli-model", info.reader.nli
    if oracle := info.oracle:
        yield "--oracle", oracle.source
        yield "--index", oracle.index
    if reasons := info.reasons:
        yield "--with-reasons", True
        yield "--extractor", None if reasons.extractor == "entities" else reasons.extractor
        yield "--embedder", reasons.embedder or "none"
