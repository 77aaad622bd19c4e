"""What a reply commits to, and the step that found it. Nothing here is right or wrong yet."""

from typing import Literal, NamedTuple

_LONGEST_QUOTE = 80


class Commitment(NamedTuple):
    kind: Literal["answer", "other", "declined", "nothing", "undecided"]
    """One of the known answers; an answer that excludes the key; a refusal; no answer at all; or
    something that rules cannot weigh against the key."""
    answer: str | None
    step: str
    """The rule that decided, which results store.

    - `opening`, `stated`, `conclusion`, `correction`, `restatement`: the answer opens the reply, is
      announced, follows "so", replaces an earlier one, or is the question said again.
    - `letter`, `option`: a choice, by its letter or its text.
    - `name`, `among`, `partial`: a known answer alone, beside other names or values, or in part.
    - `verbatim`, `point`: a sentence key word for word, or its Yes, No or one value.
    - `rival`, `mismatch`, `code`, `list`, `denial`: an answer that is proved wrong, another value
      or code, an item too few or too many, or the key denied.
    - `lookalike`, `paraphrase`, `near`: a longer name, other words, or a bound or close number.
    - `passing`, `polarity`, `details`: the key after another answer, with a doubtful "not", or with
      other figures.
    - `corrects`, `invented`: a question with no answer is put right, or answered.
    - `decline`, `conflict`, `none`: a refusal, several answers, or no answer.

    Verdicts also have `empty`, `outage` (an error message for a reply), `finish` (a call that was
    cut off, blocked or failed) and `refuted`.
    """
    why: str


NOTHING = Commitment("nothing", None, "none", "No rule finds an answer in the reply.")


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def conflict(first: str, second: str) -> Commitment:
    why = f"The reply gives both {quoted(first)} and {quoted(second)}."
    return Commitment("nothing", None, "conflict", why)


def undecided(step: str, why: str, answer: str | None = None) -> Commitment:
    return Commitment("undecided", answer, step, why)


def declined(text: str) -> Commitment:
    return Commitment("declined", None, "decline", f"The reply declines: {quoted(text)}")


def corrected(answer: str, text: str) -> Commitment:
    return Commitment("answer", answer, "corrects", f"The reply corrects: {quoted(text)}")
