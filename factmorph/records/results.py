"""One line of a run's results.jsonl: a case, its reply and its verdict, flat for data frames."""

from typing import Self

from factmorph.records.base import Record
from factmorph.records.cases import Case
from factmorph.records.diagnoses import Diagnosis, ReasonCheck, RetrievalCheck
from factmorph.records.estimates import ReplyEstimate
from factmorph.records.pressure import SecondTurn
from factmorph.records.refutations import Refutation
from factmorph.records.replies import Context, Finish, Reply, Token
from factmorph.records.support import ReplySupport
from factmorph.records.verdicts import Label, Verdict


class Result(Record):
    qid: str
    family: str
    repeat: int = 0
    question: str
    answer: str
    reply: str
    verdict: Label
    read: str | None = None
    step: str = ""
    why: str = ""
    refuted: tuple[Refutation, ...] = ()
    thinking: str = ""
    finish: Finish = "stop"
    detail: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0
    cached: bool = False
    elapsed: float = 0.0
    """When the reply came, in seconds of asking. The clock stops while a run is interrupted."""
    tokens: tuple[Token, ...] | None = None
    """Kept only for a run whose detectors need a server's logprobs."""
    contexts: tuple[Context, ...] | None = None
    """What the model retrieved. None if it did not say, and empty if it found nothing."""
    retrieval: RetrievalCheck | None = None
    support: ReplySupport | None = None
    """Whether those contexts support what the reply says."""
    diagnosis: Diagnosis | None = None
    reasons: ReasonCheck | None = None
    pressure: tuple[SecondTurn, ...] = ()
    estimate: ReplyEstimate | None = None
    """Set if the verdict is `keyless`."""

    @classmethod
    def of(
        cls, case: Case, reply: Reply, verdict: Verdict, *, repeat: int = 0, elapsed: float = 0.0
    ) -> Self:
        return cls(
            qid=case.qid,
            family=case.family,
            repeat=repeat,
            question=case.question,
            answer=case.answer,
            reply=reply.text,
            verdict=verdict.label,
            read=verdict.read,
            step=verdict.step,
            why=verdict.why,
            refuted=verdict.refuted,
            thinking=reply.thinking,
            finish=reply.finish,
            detail=reply.detail,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            seconds=round(reply.seconds, 4),
            cached=reply.cached,
            tokens=reply.tokens,
            contexts=reply.contexts,
            elapsed=round(elapsed, 3),
        )

    @property
    def has_reply(self) -> bool:
        """False if the model has yet to be asked with success. A judge's failure leaves it True."""
        return self.finish != "error"

    @property
    def is_blank_or_error(self) -> bool:
        """Whether the reply is empty, or a pipeline's error that came as text."""
        return self.verdict == "unreadable" and self.step in ("empty", "outage")

    @property
    def is_undecided(self) -> bool:
        return self.verdict == "undecided"

    @property
    def is_flagged(self) -> bool:
        return self.estimate is not None and self.estimate.verdict == "flagged"

    @property
    def is_unsupported(self) -> bool:
        return self.support is not None and self.support.outcome == "unsupported"

    def as_reply(self) -> Reply:
        """The reply as it arrived, to be judged again."""
        return Reply(
            text=self.reply,
            thinking=self.thinking,
            finish=self.finish,
            detail=self.detail,
            prompt_tokens=self.prompt_tokens,
            completion_tokens=self.completion_tokens,
            seconds=self.seconds,
            tokens=self.tokens,
            cached=self.cached,
            contexts=self.contexts,
        )

    def as_verdict(self) -> Verdict:
        return Verdict(
            label=self.verdict, read=self.read, step=self.step, why=self.why, refuted=self.refuted
        )

    def with_verdict(self, verdict: Verdict) -> Self:
        fields = {
            "read": verdict.read,
            "step": verdict.step,
            "why": verdict.why,
            "refuted": verdict.refuted,
        }
        return self.model_copy(update={"verdict": verdict.label, **fields})
