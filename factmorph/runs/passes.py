"""What is done with a run's replies beyond the rules, as steps between asking and the summary."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from factmorph.errors import InvalidInput
from factmorph.harness import Model, Request, ask, open_model
from factmorph.harness.calls import Calls, FollowUps, KeepsFollowUps
from factmorph.oracles.judge import Judge
from factmorph.oracles.verdicts import Reader
from factmorph.settings.asking import Judging


@contextmanager
def opening_reader(
    judging: Judging, calls: Calls, folder: KeepsFollowUps, *, try_judge: bool = False
) -> Iterator[Reader]:
    """A reader whose judge keeps its replies in `folder`."""
    with ExitStack() as stack:
        judge = None
        if judging.judge is not None:
            model = stack.enter_context(closing(open_model(judging.judge, judging.judge_options)))
            if try_judge:
                _trial_call(model, calls)
            judge = Judge(name=model.info.spec, ask=FollowUps(model, calls, folder).ask)
        reader = Reader(nli=judging.nli, judge=judge, refusals=judging.refusals)
        reader.load()
        yield reader


def _trial_call(judge: Model, calls: Calls) -> None:
    """The judge is needed last, which is a costly time to learn that its key is wrong."""
    request = Request(prompt="Reply with the word OK.")
    [(_, reply)] = ask(judge, [(0, request)], calls.limits, spent=calls.spent)
    if reply.finish == "error":
        raise InvalidInput(f"The judge {judge.info.spec} failed its trial call: {reply.detail}")
