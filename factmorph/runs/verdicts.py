"""Opening the reader that a user asked for, and judging stored replies with it in batches."""

from collections.abc import Iterable, Iterator

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.harness import Model, Request, ask
from factmorph.harness.calls import Calls
from factmorph.harness.journal import ReplyJournal
from factmorph.oracles.verdicts import Reader
from factmorph.runs.folder import Outcome
from factmorph.runs.pressure import with_turns_read_again
from factmorph.runs.support import without_support
from factmorph.settings.asking import Judging

_BATCH = 512


def open_reader(
    judging: Judging,
    calls: Calls,
    journal: ReplyJournal | None,
    *,
    try_judge: bool = False,
    device: str | None = None,
) -> Reader:
    """A reader whose judge keeps its replies in `journal`, and closes with `calls`."""
    judge = None
    if judging.judge is not None:
        from factmorph.oracles.judge import Judge

        caller = calls.to(judging.judge, judging.judge_options, journal=journal)
        if try_judge:
            _trial_call(caller.model, calls)
        calls.drop_old_replies(journal, caller.model)
        judge = Judge(caller)
    reader = Reader(nli=judging.nli, judge=judge, refusals=judging.refusals, device=device)
    reader.load()
    return reader


def _trial_call(judge: Model, calls: Calls) -> None:
    """The judge is needed last, which is a costly time to learn that its key is wrong."""
    request = Request(prompt="Reply with the word OK.")
    [(_, reply)] = ask(judge, [(0, request)], calls.limits, spent=calls.spent)
    if reply.finish == "error":
        raise InvalidInput(f"The judge {judge.info.spec} failed its trial call: {reply.detail}")


def judged(outcomes: Iterable[Outcome], reader: Reader) -> Iterator[Outcome]:
    """A result whose verdict changes loses what had been found out about the old one.

    Its claims are left to be checked again, so that one checker has read all of a run.
    """
    for batch in batched(outcomes, _BATCH):
        verdicts = reader.verdicts([(case, result.as_reply()) for case, result in batch])
        read = []
        for (case, result), verdict in zip(batch, verdicts, strict=True):
            if result.step == "given":  # A data set's own label is not ours to judge.
                verdict = result.as_verdict()
            if verdict.label != result.verdict:
                result = result.model_copy(update={"diagnosis": None, "reasons": None})
            read.append((case, without_support(result).with_verdict(verdict)))
        has_turns = any(result.pressure for _, result in read)
        yield from with_turns_read_again(read, reader) if has_turns else read
