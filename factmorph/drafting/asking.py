"""The drafter's calls: their limits, and what a dry run expects of them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from factmorph.drafting.passages import Passage
from factmorph.drafting.prompts import MOST_FACTS, draft_prompt, reading_prompt
from factmorph.drafting.traps import TRAPS
from factmorph.errors import BrokenRun
from factmorph.harness import Model, Request
from factmorph.harness.calls import Caller, first_failure
from factmorph.records.drafting import DraftingForecast
from factmorph.records.replies import Reply
from factmorph.text.thinking import separate_thinking

Counting = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_LOCAL_TOKENS = 110 * MOST_FACTS
"""A small model may repeat itself until it is stopped."""
_USUAL_DRAFT, _USUAL_READING, _USUAL_QUESTIONS = 130, 35, 70
"""In tokens."""


@dataclass(frozen=True)
class Drafter:
    caller: Caller
    max_tokens: int | None
    counting: Counting

    def ask(self, what: str, prompts: Sequence[str]) -> list[str]:
        """A reply to each prompt. If any is missing, the work stops where it can resume."""
        replies: dict[int, Reply] = {}
        requests = (_request(self.caller.model, x, self.max_tokens) for x in prompts)
        with self.counting(what, len(prompts)) as advance:
            for at, reply in self.caller.ask(enumerate(requests)):
                replies[at] = reply
                advance()
        if why := self.caller.calls.stopped or first_failure(replies.values()):
            raise BrokenRun(
                f"{why.rstrip('.')}. The table is unchanged and the replies so far are kept: "
                "the same command resumes."
            )
        texts = [_whole_lines(replies[at]) for at in range(len(prompts))]
        if not any(texts) and any(reply.finish == "length" for reply in replies.values()):
            raise BrokenRun(
                "The token limit came before any answer. Raise --max-tokens, or add --no-thinking."
            )
        return texts


def forecast(
    model: Model, passages: Sequence[Passage], new: Sequence[Passage], max_tokens: int | None
) -> DraftingForecast:
    """A passage takes a draft, a second reading, and about one reading for other passages."""

    def tokens(prompt: str) -> int:
        return model.count_tokens(_request(model, prompt, max_tokens))

    drafts = sum(tokens(draft_prompt(passage)) for passage in new)
    readings = sum(tokens(reading_prompt(passage, ())) + _USUAL_QUESTIONS for passage in new)
    traps = [reading_prompt(passage, asked) for passage, asked in TRAPS.items()] if new else []
    return DraftingForecast(
        model=model.info.spec,
        first_prompt=draft_prompt(new[0]) if new else "",
        passages=len(passages),
        passages_to_ask=len(new),
        calls=3 * len(new) + len(traps),
        prompt_tokens=drafts + 2 * readings + sum(map(tokens, traps)),
        completion_tokens=len(new) * (_USUAL_DRAFT + 2 * _USUAL_READING),
    )


def _request(model: Model, prompt: str, max_tokens: int | None) -> Request:
    """Hosted models are left to their defaults, since some refuse any other."""
    if model.in_process or model.info.pinned:
        return Request(prompt=prompt, temperature=0, max_tokens=max_tokens or _LOCAL_TOKENS)
    return Request(prompt=prompt, max_tokens=max_tokens)


def _whole_lines(reply: Reply) -> str:
    """Where the token limit cut a line, "$1" may be the start of "$18"."""
    text = separate_thinking(reply.text).text
    return (text.rpartition("\n")[0] if reply.finish == "length" else text).strip()
