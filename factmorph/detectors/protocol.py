"""What a detector is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import JsonValue

from factmorph.harness import Model, Request
from factmorph.records.replies import Reply
from factmorph.settings.detectors import DetectorOptions, DetectorSettings

Complete = Callable[[Sequence[Request]], list[str]]
"""The texts of the replies, in order. A failed call raises."""
Relations = tuple[tuple[str, bool], ...]
"""For each related pair of answers in a family: the relation's name, and whether it holds."""


def helper_request(settings: DetectorSettings, prompt: str, draw: int = 0) -> Request:
    """Draw 0 is greedy, and the others are sampled."""
    return Request(
        prompt=prompt,
        temperature=0.7 if draw else 0,
        seed=settings.seed if draw else None,
        sample=draw,
        max_tokens=settings.helper_max_tokens,
    )


class NoScore(Exception):
    """Raise this, with the reason, for an answer that cannot be scored."""


@dataclass
class Answer:
    """What a detector scores: a reply, with the question and the request that it answers.

    `answer.text` is what the model said, and `answer["samples"]` is the need of that name.
    """

    question: str
    request: Request
    reply: Reply
    found: dict[str, Any] = field(default_factory=dict)
    family: Relations = ()

    @property
    def text(self) -> str:
        return self.reply.text.strip()

    def __getitem__(self, need: str) -> Any:
        """What was computed for one of the detector's `needs`."""
        if need not in self.found:
            raise KeyError(f"{need!r} is not among the detector's needs")
        if isinstance(value := self.found[need], NoScore):
            raise NoScore(*value.args)
        return value


class Detector(ABC):
    """A way to score answers: subclass it, list its `needs`, and write `score`.

    The constructor runs before any call, and raises `InvalidInput` if it cannot work.

    `score` reads each need as `answer[NEED]`. The needs are:

    - tokens: the answer's tokens, each with `text` and `logprob`.
    - samples: further replies to the same prompt.
    - self_check: P(A) and P(B), as for `ptrue`.
    - meanings: for each distinct text, the first text with its meaning.
    - contradictions: an array of P(contradiction), sentences by samples.
    - similarities: the cosines among the answer (first) and the samples.
    - similarities_in_context: the same, with the question before each text.
    - bertscores: an array of the best F1, sentences by samples.
    - support: for each sentence, the helper's votes.
    - quiz: for each sentence, the helper's questions with each sample's choice.
    - rewordings: other wordings of the question.
    - sc2_votes, q_votes, m_votes, qm_votes: SAC³'s votes, each with `question`, `answer` and
      `differs`.
    - family: pairs of a metamorphic relation's name and whether it holds.
    - passages_q, passages_qa: the index's hits for the question, or for question and answer. With
      `use_contexts`, the answer's contexts.
    - claims: the answer, checked claim by claim.
    - trace: from a local `hf:` model, each token's `logprobs`, `entropies`, `top_ids` and
      `top_logprobs`; `last_token`, the hidden state in each layer; and `answer_mean`.
    - attention: adds `attention` to `answer["trace"]`.
    """

    Options: ClassVar[Any] = DetectorOptions
    """Subclass it to give the detector options of its own. It reads them from `self.options`."""
    needs: Sequence[str] = ()
    """Such as "samples", "tokens" or "passages_q". Each is computed once for all detectors."""
    note = ""
    """Shown beside its figures: a substituted checkpoint, or a corrected formula."""
    identity = ""
    """What its scores depend on besides the settings, such as a probe's digest. If that changes, a
    calibration is refused."""
    is_share = False
    """Whether its scores lie between 0 and 1, so that a hybrid need not scale them."""
    scores_one_answer = True
    """False if it needs the rest of a run, so that `check` cannot use it."""

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        self.model, self.settings = model, settings
        given = settings.given() | settings.options
        self.option_names = set(self.Options.model_fields)
        self.options = self.Options(
            **{name: given[name] for name in self.option_names & set(given)}
        )

    @abstractmethod
    def score(self, answer: Answer) -> float:
        """Higher if the answer is more likely hallucinated."""

    def workings(self, answer: Answer) -> JsonValue:
        """What a score rests on, such as votes. It is stored beside the score."""
        return None


Row = Mapping[str, float | str]
"""One answer's score, or the reason that it has none, by detector."""
