"""What a run would ask and cost, found without calling the model."""

from dataclasses import dataclass

from factmorph.harness import Model, ReplyCache, Request
from factmorph.records.runs import RunInfo
from factmorph.runs.plan import Plan
from factmorph.runs.prompts import request_for
from factmorph.runs.selection import Selection

USUAL_REPLY_TOKENS = 30
"""A guess: an answer and a sentence. A model that reasons first takes far more."""


@dataclass(frozen=True)
class Forecast:
    info: RunInfo
    first_request: Request | None
    first_as_sent: str
    """The exact text or JSON that the model would be given."""
    calls: int
    kept: int
    """Replies that the run folder already holds."""
    cached: int
    prompt_tokens: int
    keys_for_a_judge: int = 0
    """How many answer keys the rules can settle only in part."""

    @property
    def usual_completion_tokens(self) -> int:
        limit = self.info.settings.max_tokens or USUAL_REPLY_TOKENS
        return self.calls * min(limit, USUAL_REPLY_TOKENS)

    @property
    def most_completion_tokens(self) -> int | None:
        limit = self.info.settings.max_tokens
        return None if limit is None else self.calls * limit


def forecast_of(
    selection: Selection, info: RunInfo, plan: Plan, model: Model, cache: ReplyCache | None
) -> Forecast:
    first: Request | None = None
    calls = prompt_tokens = 0
    for qid, repeat in plan.pending:
        request = request_for(selection.case(qid), info.settings, repeat)
        first = first or request.without_masking()
        if not (cache and cache.get(request)):
            calls += 1
            prompt_tokens += model.count_tokens(request.without_masking())
    return Forecast(
        info=info,
        first_request=first,
        first_as_sent=model.render(first) if first else "",
        calls=calls,
        kept=plan.kept,
        cached=len(plan.pending) - calls,
        prompt_tokens=prompt_tokens,
        keys_for_a_judge=keys_for_a_judge(selection),
    )


def keys_for_a_judge(selection: Selection) -> int:
    from factmorph.reader import needs_a_judge

    return sum(needs_a_judge(case) for case in map(selection.case, selection.open) if case.answer)


def judge_needed_text(keys: int, cases: int) -> str:
    return (
        f"{keys:,} of the {cases:,} answer keys will need a judge: a reply in other words stays "
        "undecided. Add --judge SPEC, or settle them later with `factmorph judge`."
    )
