"""Masking the secrets in a reply to a case, so that it is still read as it was given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from factmorph.harness.redaction import MASK, Masking, with_replaced
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.base import short_hash
from factmorph.records.cases import Case
from factmorph.records.forms import POLAR_WORDS
from factmorph.records.replies import Reply
from factmorph.records.verdicts import Label

_RESTATED = "Masking a secret would have changed the verdict, so only the answer is stored."


@dataclass(frozen=True)
class CaseMasking(Masking):
    """The rules read the reply before and after. Only the case's own text replaces a secret.

    All the work, and its imports, wait until a reply holds a secret, which most never do.

    If masking would change the verdict, a bare reply with the same verdict is stored instead, and
    the result's `detail` says so. Where a context spells one of the case's names with a secret, the
    case's spelling goes before the mask, so that the fact still counts as retrieved.
    """

    case: Case = field(hash=False)
    refusals: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return short_hash(self._public)

    def is_public(self, secret: str) -> bool:
        return secret.casefold() in self._public

    def hide(self, reply: Reply, secrets: Sequence[str]) -> Reply:
        masks = dict.fromkeys(secrets, MASK)
        masked = with_replaced(reply, masks)
        if masked.text != reply.text:
            masked = _first_like(reply, self._restatements(reply, masked), self._reading) or masked
        if masked.contexts != reply.contexts and (named := list(self._masks_with_names(masks))):
            choices = (with_replaced(reply, each) for each in (masks, *named))
            closest = _first_like(reply, choices, self._retrieval) or masked
            masked = masked.model_copy(update={"contexts": closest.contexts})
        return masked

    @cached_property
    def _public(self) -> str:
        """What the run folder holds anyway."""
        return "\0".join([*_strings(self.case.model_dump()), *self.refusals]).casefold()

    def _reading(self, reply: Reply) -> tuple[Label, str | None]:
        """The label, and the answer unless it is in the reply's own words, which may be secret."""
        case, verdict = self.case, verdict_by_rules(self.case, reply, self.refusals)
        is_letter = case.is_choice and len(verdict.read or "") == 1
        known = (case.answer, *case.accepted, *case.rivals, *POLAR_WORDS)
        return verdict.label, verdict.read if is_letter or verdict.read in known else None

    def _restatements(self, reply: Reply, masked: Reply) -> Iterator[Reply]:
        """The masked reply, then a bare one for each thing that a reply can be read as."""
        yield masked
        _, answer = self._reading(reply)
        wrong = (MASK, f"None of these. {MASK}", f"Not {self.case.answer}. {MASK}")
        others = (f"{MASK}?", f"I do not know. {MASK}", *wrong)
        for text in (f"{answer}. {MASK}", answer, *others) if answer else others:
            yield masked.model_copy(update={"text": text, "detail": _RESTATED})

    def _retrieval(self, reply: Reply) -> list[str]:
        from factmorph.oracles.diagnosis.retrieval import check_retrieval

        check = check_retrieval(self.case, reply.contexts or ())
        return [fact.outcome for fact in check.facts] if check else []

    def _masks_with_names(self, masks: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """A secret such as "Sao Paulo" may be how a context spells the case's São Paulo."""
        from factmorph.oracles.diagnosis.retrieval.facts import facts_of

        names = dict.fromkeys(x for f in facts_of(self.case) for x in (*f.subjects, *f.values))
        for name in names:
            stems = _stems(name)
            if alike := [secret for secret in masks if stems & _stems(secret)]:
                # The second is read as a longer name, which may be another thing's.
                for mask in (f"{name} {MASK}", f"{name} Redacted {MASK}"):
                    yield {**masks, **dict.fromkeys(alike, mask)}


def _first_like(
    reply: Reply, choices: Iterator[Reply], reading: Callable[[Reply], object]
) -> Reply | None:
    wanted = reading(reply)
    return next((choice for choice in choices if reading(choice) == wanted), None)


def _stems(text: str) -> set[str]:
    from factmorph.reader.words import words_of

    return {word.stem for word in words_of(text) if len(word.stem) > 2}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
