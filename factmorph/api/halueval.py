"""HaluEval's tools: making hallucinated samples, recognising them, importing them, and topics."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from factmorph.api.files import check_outputs
from factmorph.benchmarks.halueval import as_run, recognition, samples
from factmorph.benchmarks.halueval.data import (
    PAIRED,
    Sample,
    Task,
    read_pairs,
    read_samples,
    read_seeds,
    task_named,
)
from factmorph.benchmarks.halueval.jobs import opening_job
from factmorph.benchmarks.halueval.prompts import STRATEGIES, judging_prompt
from factmorph.benchmarks.halueval.records import Recognition, Samples, Topics
from factmorph.benchmarks.halueval.report import topics_page
from factmorph.benchmarks.halueval.topics import Modelling, analyse
from factmorph.errors import InvalidInput
from factmorph.files import StrPath, as_named, write_text
from factmorph.harness import Request, open_model
from factmorph.harness.calls import Calls
from factmorph.runs.folder import INFO, Run
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import require_sent, settings_for
from factmorph.scoring.answers import store_run
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.papers import JUDGING, WRITING


def halueval_evaluate(
    task: str,
    data: StrPath,
    *,
    model: ModelSpec,
    output: StrPath | None = None,
    with_knowledge: bool = False,
    limit: int | None = None,
    seed: int = 0,
    temperature: float = JUDGING["temperature"],
    max_tokens: int | None = None,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    encoding: str = "utf-8",
    ask_again: bool = False,
    fresh: bool = False,
    progress: bool = False,
) -> Recognition:
    """Show `model` one text of each row, drawn by `seed`, and ask whether it is hallucinated.

    The judgements go to `output`, by default TASK/TASK_MODEL_results.json or the next free name. A
    result with failed calls is returned too, so check `unfinished`. The same call resumes, and
    `ask_again` (or `fresh`) starts over, in place of the file.
    """
    kind = task_named(task)
    decoding = Request(prompt="", temperature=temperature, max_tokens=max_tokens, seed=seed)
    shown = recognition.drawn(_rows(kind, data, limit, encoding, with_knowledge), seed)
    prompts = (judging_prompt(kind, each, with_knowledge=with_knowledge) for each in shown)
    calls = Calls(limits, ask_again=ask_again or fresh)
    check_outputs([Path(output)] if output else [], [Path(data)])
    chosen = _chosen(decoding, JUDGING)
    with opening_job(kind, output, model, options, chosen, calls, progress) as job:
        replies = job.ask([decoding.model_copy(update={"prompt": text}) for text in prompts])
        found = [recognition.judged(kind, *x) for x in zip(shown, replies, strict=True)]
        if not job.unfinished:
            recognition.write_results(kind, job.output, found)
        return Recognition(
            task=kind.name,
            data=str(data),
            model=job.caller.name,
            seed=seed,
            with_knowledge=with_knowledge,
            unfinished=job.unfinished,
            results=None if job.unfinished else str(job.output),
            notes=[note for note in job.caller.model.notes if not note.endswith("had no effect.")],
            **recognition.figures(found),
        )


def halueval_import(
    task: str,
    data: StrPath,
    *,
    model: ModelSpec,
    output: StrPath,
    with_knowledge: bool = False,
    limit: int | None = None,
    max_tokens: int | None = None,
    options: ModelOptions | None = None,
    encoding: str = "utf-8",
    fresh: bool = False,
) -> Run:
    """Store every text of `data` with its label as a run, for `detect` and `evaluate`.

    `model` is the one that detectors will sample or look into. It is asked nothing here.
    """
    kind, folder = task_named(task), Path(output)
    if (folder / INFO).exists() and not fresh:
        raise InvalidInput(f"{folder} holds a run. Name another folder, or add --fresh.")
    if folder.resolve() in Path(data).resolve().parents:
        raise InvalidInput(f"{data} is inside {folder}. Name another folder for the run.")
    rows = _rows(kind, data, limit, encoding, with_knowledge)
    prompting = Prompting(template=as_run.TEMPLATES[kind], max_tokens=max_tokens)
    path = folder.absolute()  # The model's code may change the working folder.
    with closing(open_model(model, options)) as opened:
        require_sent(prompting, opened.info)
        settings = settings_for(prompting, opened.info)
    folder = as_named(output, path)
    note = f"The replies and their labels come from {data}, and say nothing of the model."
    outcomes = as_run.outcomes_of(rows, with_knowledge=with_knowledge)
    run = store_run(folder, outcomes, settings, source=str(data), notes=(note,))
    as_run.write_knowledge(kind, folder, rows)
    return run


def halueval_analyze(
    task: str,
    result: StrPath,
    *,
    category: str = "all",
    topics: int | None = None,
    min_texts: int | None = None,
    seed: int = 0,
    html: StrPath | None = None,
    spacy_model: str = "en_core_web_sm",
    encoding: str = "utf-8",
    progress: bool = False,
) -> Topics:
    """Find the topics of a results or data file, and plot them in the page `html`.

    The "failed" texts are the hallucinations that the model missed, or in the general data file
    the hallucinated ones. A term must occur in `min_texts` texts: 20, or fewer in a small file.
    """
    check_outputs([Path(html)] if html else [], [Path(result)])
    modelling = Modelling(
        category=category, topics=topics, min_texts=min_texts, seed=seed, spacy_model=spacy_model
    )
    analysis = analyse(task_named(task), Path(result), modelling, encoding, Progress(progress))
    if html:
        write_text(Path(html), topics_page(analysis))
    return analysis


def _rows(
    task: Task, data: StrPath, limit: int | None, encoding: str, with_knowledge: bool
) -> list[list[Sample]]:
    rows = read_samples(task, Path(data), limit, encoding)
    if with_knowledge and not any(row[0].setting.knowledge for row in rows):
        raise InvalidInput(f"{data} has no knowledge to show. Leave out --with-knowledge.")
    return rows


def halueval_generate(
    task: str,
    seed_data: StrPath,
    *,
    model: ModelSpec,
    strategy: str = "one-turn",
    output: StrPath | None = None,
    limit: int | None = 10_000,
    seed: int = 0,
    temperature: float = WRITING["temperature"],
    max_tokens: int = WRITING["max_tokens"],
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
    chosen = _chosen(decoding, WRITING)
    with opening_job(kind, output, model, options, chosen, calls, progress) as job:
        return samples.generate(kind, seeds, strategy, decoding, job)


def halueval_filter(
    task: str,
    files: Sequence[StrPath] = (),
    *,
    model: ModelSpec,
    output: StrPath | None = None,
    seed: int = 0,
    temperature: float = JUDGING["temperature"],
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
    candidates = samples.candidates_of({x: list(read_pairs(kind, x, encoding)) for x in paths})
    output = output or _data_file(kind, "filtering")
    calls = Calls(limits, ask_again=ask_again or fresh)
    check_outputs([Path(output)], paths)
    chosen = _chosen(decoding, JUDGING)
    with opening_job(kind, output, model, options, chosen, calls, progress) as job:
        return samples.choose(kind, candidates, decoding, job)


def _chosen(decoding: Request, defaults: Mapping[str, object]) -> Prompting:
    """The paper's own decoding is a default that a model need have no place for."""
    return Prompting(
        **{name: x for name, x in decoding.decoding().items() if x != defaults.get(name)}
    )


def _data_file(task: Task, stage: str) -> Path:
    return Path(task.name, f"{task.name}_{stage}_data.json")
