"""BERT-FV: a trained classifier's chance that an answer is hallucinated, given passages."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factmorph.encoders.networks import device_for
from factmorph.encoders.tuning.folders import INFO, read_tuned
from factmorph.encoders.windows import ClaimTooLong
from factmorph.errors import InvalidInput, require_extra
from factmorph.files import StrPath
from factmorph.records.tuning import Mode, fingerprint

Item = tuple[str, str, Sequence[str]]
"""A question, its answer, and passages."""


def search_query(mode: Mode, question: str, answer: str) -> str:
    return question if mode == "question_only" else f"{question} {answer}"


class EvidenceClassifier:
    """A folder that `tune bert` wrote, or one of UniFact's with its weights as safetensors."""

    mode: Mode
    """What its training passages were searched for. See `search_query`."""
    knows_its_questions: bool
    """False for UniFact's folders, which do not record what they were trained on."""

    def __init__(self, folder: StrPath, device: str | None = None) -> None:
        require_extra("local", "torch", "transformers", needed_for="BERT-FV")

        from factmorph.encoders.speedups import skip_unused_work
        from factmorph.encoders.tuning import unifact

        self.folder = Path(folder)
        self._seen: frozenset[str] = frozenset()
        self.knows_its_questions = (self.folder / INFO).exists()
        if self.knows_its_questions:
            self._tokenizer, network = self._load_own()
        elif (self.folder / unifact.SUMMARY).exists():
            self.mode, self._tokenizer, network = unifact.load(self.folder)
        else:
            inside = sorted(path.name for path in self.folder.glob("fv_model_*"))
            advice = f"Name {' or '.join(inside)} in it" if inside else "Train one with `tune bert`"
            raise InvalidInput(f"{folder} is not the folder of a BERT-FV classifier. {advice}.")
        skip_unused_work(network)
        self._network = network.to(device_for(device))

    def was_trained_on(self, question: str) -> bool:
        """Questions that only chose the epoch count too."""
        return fingerprint(question) in self._seen

    def fits(self, question: str, answer: str) -> bool:
        """Whether they leave room for evidence."""
        from factmorph.encoders.tuning.encoding import encode_answer

        try:
            return bool(encode_answer(self._tokenizer, question, answer, ()))
        except ClaimTooLong:
            return False

    def probabilities(self, items: Sequence[Item]) -> list[float]:
        """P(hallucinated), in the window of the passages where it is lowest.

        The question and the answer are never cut: unless each item `fits`, this raises
        `ClaimTooLong`.
        """
        from factmorph.encoders.tuning.encoding import encode_answer, predict

        encoded = [encode_answer(self._tokenizer, *item) for item in items]
        return [row[1] for row in predict(self._network, self._tokenizer, encoded)]

    def _load_own(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification

        from factmorph.encoders.tuning.networks import load_tokenizer, loading

        tuned, name = read_tuned(self.folder), str(self.folder)
        if tuned.mode is None:
            raise InvalidInput(f"{name} holds an NLI model. Name a folder that `tune bert` wrote.")
        self.mode, self._seen = tuned.mode, frozenset(tuned.seen)
        with loading(name):
            network, report = AutoModelForSequenceClassification.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
            if report["missing_keys"]:
                raise ValueError(f"it lacks the weight {min(report['missing_keys'])}")
            return load_tokenizer(name), network
