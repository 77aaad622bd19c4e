"""Checking answers claim by claim, and measuring that on SciFact."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from factmorph.api.files import Paths, write_reports
from factmorph.api.worlds import Names, load_sheet
from factmorph.batches import batched
from factmorph.benchmarks.scifact import experiment
from factmorph.benchmarks.scifact.data import find_file, read_abstracts
from factmorph.benchmarks.scifact.experiment import Sampling, plan
from factmorph.benchmarks.scifact.levels import GATE, LEVELS
from factmorph.benchmarks.scifact.records import SciFactResult, SciFactSettings
from factmorph.benchmarks.scifact.signals import Sources
from factmorph.detectors.claims import ClaimChecker, ToCheck
from factmorph.detectors.claims.inputs import check_answers, read_answers, read_evidence
from factmorph.detectors.claims.judge_verifier import NO_LABEL, no_label_at_all
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath, write_text
from factmorph.harness.calls import SecondModel, spec_and_options
from factmorph.harness.journal import discard
from factmorph.oracles.refutation import refute
from factmorph.oracles.support import to_check, with_nothing_retrieved
from factmorph.records.base import short_hash
from factmorph.records.claims import BY_FACTS, CheckedAnswer
from factmorph.records.refutations import FactSheet, Refutation
from factmorph.reports import claims as reports
from factmorph.retrieval import Passage, open_retriever
from factmorph.retrieval.protocol import check_search
from factmorph.runs.folder import Run, load_run, read_record
from factmorph.runs.progress import Progress
from factmorph.runs.support import support_of
from factmorph.scoring.claim_store import Models, Store, holding
from factmorph.settings.asking import Limits, ModelOptions
from factmorph.text.dates import DateOrder
from factmorph.text.thinking import separate_thinking

_ANSWERS_AT_ONCE = 64


def check_claims(
    answers: str | Path | Run | Sequence[str | ToCheck],
    *,
    question: str = "",
    evidence: str | Path | Sequence[str | Path | Passage] = (),
    facts: Paths | None = None,
    relations: StrPath | None = None,
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    index: StrPath | None = None,
    hits: int = 3,
    sentences: int | None = None,
    every_claim: bool = False,
    nli_model: str | None = None,
    fast: bool = False,
    judge: SecondModel | None = None,
    judge_options: ModelOptions | None = None,
    max_tokens: int | None = None,
    limits: Limits | None = None,
    output: StrPath | None = None,
    ask_again: bool = False,
    rerun: bool = False,
    encoding: str = "utf-8",
    progress: bool = False,
) -> list[CheckedAnswer]:
    """Find what the evidence does not support in each answer: its `risk`, `flagged` and `spans`.

    A string is an answer, or evidence, as it stands; a `Path` is read. By default words are
    compared, with no model. An `nli_model` or a `judge` reads the sentences in doubt, or all with
    `every_claim`. The folder `output` keeps every reply, so that a check can resume, until
    `ask_again` (or `rerun`) discards them. A failed call raises `BrokenRun`, and so does a judge
    that labels no claim.

    Of a run, or the `Path` of its folder, each reply is checked against its own contexts, and
    has what the suite's facts refuted.

    `facts` are your own tables, read as by `generate`. Each answer's `refuted` then has its
    statements that they refute, and it needs no evidence.
    """
    if isinstance(answers, Run) or (isinstance(answers, Path) and answers.is_dir()):
        settings = {name: value for name, value in locals().items() if name != "answers"}
        has_more = any(settings.get(name) for name in ("evidence", "index", "facts"))
        return _of_a_run(load_run(answers), partial(check_claims, **settings), has_more=has_more)
    check_search([], hits)
    if sentences is not None and sentences < 0:
        raise InvalidInput("--sentences is 1 or more, or 0 for all the evidence.")
    ask_again = ask_again or rerun
    spec, options = spec_and_options(judge, judge_options) if judge else (None, judge_options)
    models = Models(spec, options, limits, max_tokens, nli_model, fast)
    shared = read_evidence([evidence] if isinstance(evidence, str | Path) else evidence, encoding)
    if isinstance(answers, Path):
        given = read_answers(answers, encoding)
    else:
        listed = [answers] if isinstance(answers, str) else answers
        given = [ToCheck(each) if isinstance(each, str) else each for each in listed]
    todo = [
        each._replace(question=each.question or question, evidence=[*each.evidence, *shared])
        for each in given
    ]
    reading = {"date_order": date_order, "sheet": sheet, "name_column": name_column}
    own = load_sheet(facts, relations, encoding=encoding, **reading) if facts else None
    check_answers(todo, has_index=index is not None or own is not None)
    everything, todo = todo, [x for x in todo if x.evidence or index is not None]
    if own and not todo:
        return _refuted(everything, [], own)
    checked: list[CheckedAnswer] = []
    with (
        nullcontext() if index is None else open_retriever(index) as retriever,
        _store(output, ask_again) as store,
        models.checker(
            store,
            Progress(progress and len(todo) <= _ANSWERS_AT_ONCE),
            ClaimChecker(None, None, retriever, hits, sentences, max_tokens),
            every_claim=every_claim,
        ) as checker,
        Progress(progress and len(todo) > _ANSWERS_AT_ONCE).counting("Answers", len(todo)) as step,
    ):
        for some in batched(todo, _ANSWERS_AT_ONCE):
            for answer in checker.check(some):
                checked.append(answer)
                step()
    if errors := [answer.error for answer in checked if answer.error]:
        kept = "Without --ask-again, this resumes." if output else "With -o DIR, it resumes."
        raise BrokenRun(
            f"The judge failed on {len(errors):,} of {len(checked):,} answers: {errors[0]} {kept}"
        )
    claims = [claim for answer in checked for claim in answer.claims]
    unlabelled = [claim.problem for claim in claims if claim.problem.startswith(NO_LABEL)]
    # A judge's support is 0 or 1, and that of words never is.
    if unlabelled and not any(claim.evidence and claim.support in (0, 1) for claim in claims):
        raise no_label_at_all(unlabelled[0])
    return _refuted(everything, checked, own) if own else checked


def _refuted(
    given: Sequence[ToCheck], checked: Sequence[CheckedAnswer], sheet: FactSheet
) -> list[CheckedAnswer]:
    """`checked` are those of the answers that had evidence."""
    waiting, answers = iter(checked), []
    for each in given:
        is_checked = each.evidence or len(checked) == len(given)
        answer = next(waiting) if is_checked else _by_facts_alone(each)
        said = separate_thinking(answer.answer).text
        found = tuple(x.within(answer.answer) for x in refute(said, sheet, answer.question))
        answers.append(_with_refuted(answer, found))
    return answers


def _by_facts_alone(given: ToCheck) -> CheckedAnswer:
    return CheckedAnswer(
        id=given.id, question=given.question, answer=given.answer, risk=0.0, checker=BY_FACTS
    )


def _with_refuted(answer: CheckedAnswer, found: tuple[Refutation, ...]) -> CheckedAnswer:
    return answer.model_copy(update={"refuted": found, "risk": 1.0 if found else answer.risk})


def _of_a_run(
    run: Run, check: Callable[[list[ToCheck]], list[CheckedAnswer]], *, has_more: bool
) -> list[CheckedAnswer]:
    """One for each reply. `has_more` says that `check` has evidence of its own."""
    if not (has_more or run.summary.retrieval or run.info.suite.facts):
        raise InvalidInput(
            f"No reply in {run.path} came with contexts. Pass --evidence FILE, --index DIR or "
            "--facts FILE."
        )
    replies = [
        (result, to_check(case, result, run.info.reader.refusals))
        for case, result in run.outcomes()
        if support_of(result)
    ]
    todo = [asked for _, asked in replies if has_more or asked.evidence]
    read = iter(check(todo) if todo else ())
    answers = []
    for result, asked in replies:
        if has_more or asked.evidence:
            found = next(read)
        elif not run.summary.retrieval:
            found = _by_facts_alone(asked)
        elif result.contexts is None:
            why = "It came without contexts."
            found = CheckedAnswer(id=asked.id, question=asked.question, answer="", problem=why)
        else:
            found = with_nothing_retrieved(asked)
        if found.refuted is None and run.info.suite.facts:
            found = _with_refuted(found, result.refuted)
        answers.append(found.model_copy(update={"answer": result.reply}))
    return answers


def claims_report(
    answers: Sequence[CheckedAnswer], *, html: StrPath | None = None, as_json: bool = False
) -> str:
    """Text, or a line of JSON for each answer. `html` names a page to write, or is "-"."""
    shown = reports.json_lines if as_json else reports.text_report
    return write_reports([(html, lambda: reports.html_report(answers))], lambda: shown(answers), ())


def scifact(
    data: StrPath,
    *,
    split: str = "dev",
    claims: int | None = None,
    training_claims: int | None = None,
    seed: int = 0,
    levels: Iterable[int] = (1, 2, 3),
    gate: float = GATE,
    index: StrPath | None = None,
    hits: int = 3,
    nli_model: str | None = None,
    fast: bool = False,
    judge: SecondModel | None = None,
    judge_options: ModelOptions | None = None,
    max_tokens: int | None = None,
    limits: Limits | None = None,
    output: StrPath | None = None,
    ask_again: bool = False,
    rerun: bool = False,
    progress: bool = False,
) -> SciFactResult:
    """Label SciFact's claims at each level, from the cited abstracts or those found in `index`.

    `claims` draws a balanced sample. Only the train split teaches the forest. A result saved in
    `output` is returned with no call, unless `ask_again` (or `rerun`). A failed call raises
    `BrokenRun`.
    """
    chosen = tuple(sorted(set(levels)))
    if not chosen or not set(chosen) <= set(LEVELS):
        raise InvalidInput("--levels takes 1, 2 or 3, or several, as in 1,3.")
    if not (0 <= gate < 1e6 and 0 <= seed < 2**31):
        raise InvalidInput(f"--gate is a score of 0 or more, and --seed is from 0 to {2**31 - 1}.")
    ask_again = ask_again or rerun
    spec, options = spec_and_options(judge, judge_options) if judge else (None, judge_options)
    models = Models(spec, options, limits, max_tokens, nli_model, fast)
    abstracts = read_abstracts(find_file(Path(data), "corpus"))
    sampling = Sampling(split, claims, training_claims, seed)
    planned = plan(Path(data), abstracts, sampling, models.tuned_on(), with_forest=3 in chosen)
    with nullcontext() if index is None else open_retriever(index) as retriever:
        tested, training = (
            experiment.with_retrieved(group, retriever, hits)
            if retriever
            else experiment.with_cited(group, abstracts)
            for group in (planned.tested, planned.training)
        )
    settings = SciFactSettings(
        split=split,
        claims=len(tested),
        training_claims=len(training),
        seed=seed,
        levels=chosen,
        gate=gate,
        judge=models.judge_name,
        nli_model=models.nli_name,
        hits=None if index is None else hits,
        digest=short_hash(repr((tested, training)), models.identity(), version("factmorph")),
    )
    with _store(output, ask_again) as store:
        path = store.path / f"{split}-{short_hash(settings.model_dump())}.json"
        if path.exists() and not ask_again:
            return read_record(path, SciFactResult).model_copy(update={"saved": True})
        discard(path)
        with models.opened(store, Progress(progress)) as (ask, nli):
            learnt = tested if planned.training is planned.tested else training
            sources = Sources(ask, nli, seed, max_tokens)
            result = experiment.run_levels(tested, learnt, sources, settings, planned.notes)
        write_text(path, result.model_dump_json(indent=1) + "\n")
    return result


@contextmanager
def _store(output: StrPath | None, ask_again: bool) -> Iterator[Store]:
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory()) if output is None else output
        yield stack.enter_context(holding(Path(folder), afresh=ask_again))
