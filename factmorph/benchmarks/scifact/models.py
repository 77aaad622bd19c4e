"""The judge and the NLI model of one command, opened on a store."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from factmorph.benchmarks.scifact.store import Store, nli_identity
from factmorph.detectors.claims.nli_verifier import Nli
from factmorph.encoders.tuning.folders import seen_by
from factmorph.errors import InvalidInput
from factmorph.harness import Request
from factmorph.harness.calls import Ask, Calls
from factmorph.harness.checkpoints import find_checkpoint
from factmorph.records.base import short_hash
from factmorph.records.replies import Reply
from factmorph.runs.progress import Progress
from factmorph.settings.asking import DEFAULT_NLI_MODEL, Limits, ModelOptions, ModelSpec


@dataclass(frozen=True)
class Models:
    judge: ModelSpec | None
    options: ModelOptions | None
    limits: Limits | None
    max_tokens: int | None
    nli_model: str | None
    fast: bool

    def __post_init__(self) -> None:
        if self.judge is None and self.options not in (None, ModelOptions()):
            raise InvalidInput("The judge's options need a judge. Add --judge SPEC.")
        Request(prompt="", max_tokens=self.max_tokens)

    @property
    def nli_name(self) -> str | None:
        return self.nli_model or (None if self.judge else DEFAULT_NLI_MODEL)

    @property
    def judge_name(self) -> str | None:
        if callable(self.judge):
            name = getattr(self.judge, "__qualname__", type(self.judge).__name__)
            return f"python:{self.judge.__module__}:{name}"
        return self.judge

    def identity(self) -> str:
        """It is found without the judge's server, which may be gone when results are shown."""
        options = (self.options or ModelOptions()).model_dump(exclude={"headers", "api_key_env"})
        nli = self.nli_name and nli_identity(self.nli_name, self.fast)
        return short_hash(self._judge_version(), options, self.max_tokens, nli)

    def _judge_version(self) -> str | None:
        """A folder can be saved again under its name."""
        kind, _, name = (self.judge_name or "").partition(":")
        if kind in ("hf", "vllm") and name and Path(name).expanduser().is_dir():
            return find_checkpoint(name).version
        return self.judge_name

    def tuned_on(self) -> frozenset[str]:
        """The fingerprints of the claims that `factmorph tune` showed the NLI model."""
        return seen_by(self.nli_model) if self.nli_model else frozenset()

    @contextmanager
    def opened(self, store: Store, progress: Progress) -> Iterator[tuple[Ask | None, Nli | None]]:
        def ask(requests: Iterable[tuple[int, Request]]) -> Iterator[tuple[int, Reply]]:
            listed = list(requests)
            return progress.over(judge.ask(listed), "Judge", len(listed))

        with Calls(self.limits) as calls:
            if self.judge:
                model = calls.open(self.judge, self.options)
                judge = calls.to(model, journal=store.replies_of(model))
            nli = store.nli(self.nli_name, self.fast, progress) if self.nli_name else None
            yield ask if self.judge else None, nli
