"""One case in full: what was asked and said, why it is wrong, and how to ask it again."""

import json
from collections.abc import Iterable, Iterator

from factmorph.records.cases import Case
from factmorph.records.facts import WIKIDATA_ID
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo
from factmorph.reports.estimates import oracle_text, shown_verdict
from factmorph.reports.failures import failure_text
from factmorph.reports.figures import percent
from factmorph.reports.retrieval import NO_TEXT, NOTHING, context_heading
from factmorph.runs.examiner import is_failure
from factmorph.runs.folder import HUNT, SUITE, SYSTEM, TEMPLATE, Run
from factmorph.runs.lookup import Found
from factmorph.settings import flag_of
from factmorph.settings.asking import DEFAULT_TEMPLATE
from factmorph.shell import command_line
from factmorph.terminal import clipped, one_line, printable, wrapped

_LONGEST_LINE = 300
_LONGEST_CONTEXT = 4000
_MARK_WIDTH = 16


def explanation(found: Found) -> str:
    run, case, (result, *repeats), siblings = found
    traits = filter(None, dict.fromkeys((case.reasoning, case.category, case.form, case.variant)))
    # The command stays on one line, so that it can be copied.
    command = printable(replay_command(run, case.qid))
    caveats = list(replay_caveats(run.info))
    if run.summary.estimates and not (
        run.summary.support or (run.info.oracle and run.info.oracle.source)
    ):
        caveats.append("The suite has keyless cases, so add --oracle or --detectors.")
    blocks = [
        failure_text(case, result, with_contexts=False),
        _section("Contexts", _contexts(run, result)),
        _section("The oracle", _oracle(run, result)),
        _section("Follow-up questions", _probes(result)),
        _section(_reasons_title(result), _triples(result)),
        _section("Sources", _sources(case)),
        _section("Its other repeats", (_marked(shown_verdict(r), r.reply) for r in repeats)),
        _section(
            "The rest of its family",
            (_marked(shown_verdict(r), f"{r.question} [{r.qid}]") for r in siblings),
        ),
        wrapped(one_line(f"{case.qid} ({', '.join(traits)})"), "Case:      ")
        + f"\n{wrapped(one_line(run.info.settings.model), 'Model:     ')}",
    ]
    if run.info.settings.is_logged:  # There is no model to ask.
        return "\n\n".join(filter(None, blocks))
    blocks.append(_section("Replay", [f"  {command}", *(wrapped(x, "  ") for x in caveats)]))
    if is_failure(result) and case.proof and not result.diagnosis:
        blocks.append("Add --diagnose to find the step that the model misses.")
    return "\n\n".join(filter(None, blocks))


def _section(title: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"{title}:\n{body}" if body else ""


def _marked(mark: str, text: str) -> str:
    return wrapped(clipped(one_line(text), _LONGEST_LINE), f"  {mark} ".ljust(_MARK_WIDTH))


def _contexts(run: Run, result: Result) -> Iterator[str]:
    if result.contexts == ():
        yield f"  {NOTHING}"
    elif result.contexts is None and run.summary.retrieval:
        yield "  not reported with this reply"
    for number, context in enumerate(result.contexts or (), 1):
        yield wrapped(context_heading(number, context), "  ")
        yield wrapped(clipped(context.text or NO_TEXT, _LONGEST_CONTEXT), "      ")


def _oracle(run: Run, result: Result) -> Iterator[str]:
    if result.estimate and (oracle := run.info.oracle):
        texts = filter(None, (oracle_text(oracle), oracle.warning))
        yield from (wrapped(one_line(text), "  ") for text in texts)


def _probes(result: Result) -> Iterator[str]:
    for probe in result.diagnosis.probes if result.diagnosis else ():
        marks = {"correct": f"{probe.read}, right", "hallucinated": f"{probe.read}, WRONG"}
        yield _marked(one_line(marks.get(probe.verdict, probe.verdict)), probe.question)


def _reasons_title(result: Result) -> str:
    check = result.reasons
    shares = (("nodes", check.nodes), ("edges", check.edges)) if check else ()
    found = ", ".join(f"{percent(x, 0)} of the {name}" for name, x in shares if x is not None)
    return f"The facts that it gave ({found})"


def _triples(result: Result) -> Iterator[str]:
    for triple in result.reasons.triples if result.reasons else ():
        yield wrapped(one_line(" / ".join(triple)), "  ", "    ")


def _sources(case: Case) -> Iterator[str]:
    """The recorded facts, each with its place on Wikidata if it has one."""
    steps = (step for proof in (case.proof, *case.refutations) if proof for step in proof.steps())
    for fact in dict.fromkeys(step.fact for step in steps if step.rule == "fact"):
        labels = ((case.names.get(part) or (part,))[0] for part in fact)
        yield wrapped(one_line(" / ".join(labels)), "  ", "    ")
        subject, relation, _ = fact
        if WIKIDATA_ID.fullmatch(subject) and subject.startswith("Q"):
            anchor = f"#{relation}" if WIKIDATA_ID.fullmatch(relation) else ""
            yield f"    https://www.wikidata.org/wiki/{subject}{anchor}"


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
    return command_line(*words, "--fresh", "-o", f"{home}-replay")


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
    info, settings = run.info, run.info.settings.as_sent()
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
    yield "--pressure", bool(run.summary.consistency.given_up)
    yield "--keyless", bool(run.summary.estimates and run.summary.support)
    if oracle := info.oracle:
        yield "--oracle", oracle.source
        yield "--index", oracle.index
    if reasons := info.reasons:
        yield "--with-reasons", True
        yield "--extractor", None if reasons.extractor == "entities" else reasons.extractor
        yield "--embedder", reasons.embedder or "none"
