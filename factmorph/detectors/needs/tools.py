"""What needs are computed with: the tested model, and others that open when first needed."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.detectors.protocol import Complete, NoScore
from factmorph.encoders.bertscore import BertScorer
from factmorph.encoders.embedding import Embedder
from factmorph.encoders.entailment import Classify, EntailmentModel, PairTokenizer
from factmorph.encoders.evidence_classifier import EvidenceClassifier, Item
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Model, Request, cluster_worker, failures, open_model
from factmorph.harness.calls import AskModel, first_failure, replies_to, spec_and_options
from factmorph.harness.cluster import SECONDS_TO_OPEN, Cluster, for_scoring
from factmorph.records.replies import Reply
from factmorph.records.tuning import Mode
from factmorph.retrieval import Retriever, open_retriever
from factmorph.settings.asking import ModelOptions, OtherModel
from factmorph.settings.detectors import NLI, DetectorSettings

_ITEMS_IN_A_TASK = 64


class BertVerifier:
    """BERT-FV's classifier, held to the retrieval and the questions that it may be used on."""

    def __init__(self, folder: Path, mode: Mode, device: str | None = None) -> None:
        self._classifier = EvidenceClassifier(folder, device)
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


class Scorer:
    """A batched method of a local model, which sees each item once until `forget`."""

    def __init__(self, method: Callable[[Sequence[Any]], Any]) -> None:
        self._method = method
        self._known: dict[Hashable, Any] = {}

    def __call__(self, items: Sequence[Hashable]) -> list[Any]:
        if new := [item for item in dict.fromkeys(items) if item not in self._known]:
            self._known.update(zip(new, self._method(new), strict=True))
        return [self._known[item] for item in items]

    def forget(self) -> None:
        self._known.clear()


class NliReader(NamedTuple):
    """An NLI model that may run elsewhere, with the tokenizer that windows are measured by."""

    probabilities: Classify
    count_tokens: Callable[[str], int]
    max_tokens: int


class Tools:
    """With a `scheduler`, local models run on its workers."""

    def __init__(self, tested: Model, settings: DetectorSettings, scheduler: str | None) -> None:
        self._tested, self._settings, self._scheduler = tested, settings, scheduler
        self._stack = ExitStack()
        self._scorers: dict[Hashable, Scorer] = {}
        self._models: dict[OtherModel, Model] = {}

    @property
    def nli(self) -> Classify:
        return self._nli(self._settings.nli_model)

    @property
    def embedder(self) -> Scorer:
        return self._scorer(Embedder, (self._settings.embedder,), "vectors")

    @property
    def bertscorer(self) -> Scorer:
        return self._scorer(BertScorer, (self._settings.bertscore_model,), "best_matches")

    @property
    def helper(self) -> Model:
        return self._open(self._settings.helper) if self._settings.helper else self._tested

    @property
    def verifier(self) -> Model:
        if self._settings.verifier is None:
            raise InvalidInput(
                "sac3_m, sac3_qm and sac3_all ask a second model. Name it with --verifier SPEC."
            )
        return self._open(self._settings.verifier)

    @property
    def checker(self) -> Model | Classify:
        if self._settings.checker is None:
            return self.helper
        kind, _, name = self._settings.checker.spec.partition(":")
        if kind == NLI:
            return self._nli(name or self._settings.nli_model)
        return self._open(self._settings.checker)

    @cached_property
    def retriever(self) -> Retriever | None:
        """None if each answer's contexts are its evidence."""
        if self._settings.use_contexts:
            if not self._tested.gives_contexts:
                raise InvalidInput(
                    f"{self._tested.info.spec} reports no contexts. Give --index in place of "
                    "--use-contexts, or test a python: or http: model that returns them."
                )
            return None
        if self._settings.index is None:
            raise InvalidInput(
                "Verifiers need evidence. Give --index a folder from `factmorph index`, "
                "or --use-contexts if the model returns what it retrieved."
            )
        return self._stack.enter_context(open_retriever(self._settings.index))

    @cached_property
    def nli_reader(self) -> NliReader:
        return self._reader(self._settings.nli_model)

    @cached_property
    def claim_labeller(self) -> Model | NliReader:
        """NLI, unless a checker is named."""
        checker = self._settings.checker
        kind, _, name = (checker.spec if checker else NLI).partition(":")
        if checker and kind != NLI:
            return self._open(checker)
        return self._reader(name or self._settings.nli_model)

    def classifier(self, mode: Mode) -> Scorer:
        settings = self._settings
        part, folder = (
            ("q", settings.bert_q) if mode == "question_only" else ("qa", settings.bert_qa)
        )
        if folder is None:
            raise InvalidInput(
                f"fv_BERT_{part.upper()} must be trained first. Give --bert-{part} a folder from "
                "`factmorph tune bert`."
            )
        return self._scorer(BertVerifier, (folder, mode), "scores")

    @property
    def second_models(self) -> list[Model]:
        return list(self._models.values())

    def forget(self) -> None:
        for scorer in self._scorers.values():
            scorer.forget()

    def close(self) -> None:
        self._scorers.clear()
        self._stack.close()

    def _open(self, other: OtherModel) -> Model:
        if other not in self._models:
            options = for_scoring(other.spec, ModelOptions(scheduler=self._scheduler))
            opened = open_model(*spec_and_options(other, options))
            self._models[other] = self._stack.enter_context(closing(opened))
        return self._models[other]

    def _nli(self, name: str) -> Classify:
        return self._scorer(EntailmentModel, (name, self._settings.fast_nli), "probabilities")

    def _reader(self, name: str) -> NliReader:
        classify, tokenizer = self._nli(name), PairTokenizer(name)
        return NliReader(classify, tokenizer.count_tokens, tokenizer.max_tokens)

    def _scorer(self, kind: Any, arguments: tuple[Hashable, ...], method: str) -> Scorer:
        if (kind, arguments) not in self._scorers:
            self._scorers[kind, arguments] = Scorer(
                self._on_workers(kind, arguments, method)
                if self._scheduler
                else getattr(kind(*arguments, device=self._tested.device), method)
            )
        return self._scorers[kind, arguments]

    @cached_property
    def _cluster(self) -> Cluster:
        return self._stack.enter_context(closing(Cluster(self._scheduler or "")))

    def _on_workers(self, *call: object) -> Callable[[Sequence[Any]], list[Any]]:
        def results(items: Sequence[Any]) -> list[Any]:
            tasks = [
                (self._cluster.client_id, *call, items[start : start + _ITEMS_IN_A_TASK])
                for start in range(0, len(items) or 1, _ITEMS_IN_A_TASK)
            ]
            try:
                parts = self._cluster.map(SECONDS_TO_OPEN, cluster_worker.score, tasks)
            except failures.CallFailed as error:
                raise BrokenRun(f"Scoring failed on the cluster: {error}") from None
            return [result for part in parts for result in part]

        results([])  # One worker opens the model now.
        return results


@dataclass(frozen=True)
class Workbench:
    """What one need is given."""

    model: Model
    settings: DetectorSettings
    tools: Tools
    ask: AskModel

    def replies(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        return replies_to(requests, partial(self.ask, model))

    def complete(self, model: Model) -> Complete:
        def texts(requests: Sequence[Request]) -> list[str]:
            replies = self.replies(model, requests)
            if why := first_failure(replies):
                raise NoScore(f"a call of {model.info.spec} failed: {why}")
            return [reply.text.strip() for reply in replies]

        return texts
