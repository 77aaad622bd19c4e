"""BERT-FV's classifier, held to the retrieval and the questions that it may be used on."""

from collections.abc import Sequence
from pathlib import Path

from factmorph.encoders.evidence_classifier import EvidenceClassifier, Item
from factmorph.errors import InvalidInput
from factmorph.records.tuning import Mode


class BertVerifier:
    def __init__(self, folder: Path, mode: Mode) -> None:
        self._classifier = EvidenceClassifier(folder)
        if self._classifier.mode != mode:
            raise InvalidInput(
                f"{folder} was trained on {self._classifier.mode} retrieval, not on {mode}. "
                "Swap --bert-q and --bert-qa, or train the other."
            )

    def scores(self, items: Sequence[Item]) -> list[float | str]:
        """P(hallucinated), or why there is none."""
        reasons = [self._objection(question, answer) for question, answer, _ in items]
        usable = [item for item, why in zip(items, reasons, strict=True) if not why]
        found = iter(self._classifier.probabilities(usable) if usable else ())
        return [why or next(found) for why in reasons]

    def _objection(self, question: str, answer: str) -> str:
        if self._classifier.was_trained_on(question):
            return "the classifier was trained on this question"
        return (
            ""
            if self._classifier.fits(question, answer)
            else "the answer leaves no room for evidence"
        )
