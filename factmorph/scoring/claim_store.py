"""The judge and the NLI model that check claims, and the folder that keeps what they gave."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from factmorph.batches import batched
from factmorph.detectors.claims import ClaimChecker
from factmorph.detectors.claims.marked_tokens import Marker
from factmorph.detectors.claims.nli_verifier import Nli
from factmorph.detectors.claims.review import SupportChecker
from factmorph.encoders.checkers import Layout, SentenceChecker, Token, TokenChecker, layout_of
from factmorph.encoders.entailment import Entailment, EntailmentModel, Pair
from factmorph.encoders.tuning.folders import seen_by
from factmorph.errors import InvalidInput, require_extra
from factmorph.files import unwritable, write_text
from factmorph.harness import Model, Request
from factmorph.harness.calls import Ask, Calls
from factmorph.harness.checkpoints import find_checkpoint
from factmorph.harness.journal import Journal, ReplyJournal, discard
from factmorph.locks import locked
from factmorph.records.base import Record, short_hash
from factmorph.records.claims import CLAIMS_FORMAT
from factmorph.records.replies import Reply
from factmorph.runs.folder import read_record
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import require_sent
from factmorph.settings.asking import DEFAULT_NLI_MODEL, Limits, ModelOptions, ModelSpec, Prompting

_MARK = "factmorph-claims.json"
_LOCK = ".lock"
_PAIRS_BETWEEN_SAVES = 32


class _Mark(Record):
    format: int = CLAIMS_FORMAT


class _Classified(Record):
    key: str
    found: Entailment


class _Marked(Record):
    key: str
    found: list[Token]


def nli_identity(name: str, fast: bool) -> str:
    """Changes when a folder is tuned again, or the hub has a new commit."""
    require_extra("local", "torch", "transformers", needed_for="NLI")
    return short_hash(find_checkpoint(name).version, fast)


class StoredNli:
    """An NLI model that computes only the pairs that its journal lacks."""

    def __init__(self, model: Nli, journal: Journal[str, _Classified], progress: Progress) -> None:
        self._model, self._journal, self._progress = model, journal, progress
        self.max_tokens = self._model.max_tokens
        self.count_tokens = self._model.count_tokens

    def probabilities(self, pairs: Sequence[Pair]) -> list[Entailment]:
        known = {pair: x.found for pair in pairs if (x := self._journal.get(short_hash(*pair)))}
        # Pairs of one length need no padding.
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        new.sort(key=lambda pair: sum(map(self.count_tokens, pair)))
        with self._progress.counting("NLI", len(new)) as advance:
            for batch in batched(new, _PAIRS_BETWEEN_SAVES):
                for pair, found in zip(batch, self._model.probabilities(batch), strict=True):
                    known[pair] = found
                    self._journal.add(_Classified(key=short_hash(*pair), found=found))
                    advance()
        return [known[pair] for pair in pairs]


class StoredMarker:
    """A token classifier that reads only the answers that its journal lacks."""

    def __init__(self, model: Marker, journal: Journal[str, _Marked]) -> None:
        self._model, self._journal = model, journal
        self.max_tokens = model.max_tokens
        self.count_tokens = model.count_tokens

    def marks(self, prompt: str, answer: str) -> list[Token]:
        key = short_hash(prompt, answer)
        if (known := self._journal.get(key)) is None:
            self._journal.add(known := _Marked(key=key, found=self._model.marks(prompt, answer)))
        return known.found


@dataclass
class Store:
    """With `afresh`, the models that are used start with nothing stored. Others keep theirs."""

    path: Path
    afresh: bool
    _open: ExitStack

    def nli(self, name: str, fast: bool, progress: Progress, layout: Layout = "nli") -> StoredNli:
        path = self._file(f"{layout}-{nli_identity(name, fast)}")
        journal = Journal(path, _Classified, lambda record: record.key)
        self._open.enter_context(closing(journal))
        if layout == "nli":
            return StoredNli(EntailmentModel(name, fast=fast), journal, progress)
        return StoredNli(SentenceChecker(name, layout, fast), journal, progress)

    def marker(self, name: str, fast: bool) -> StoredMarker:
        path = self._file(f"tokens-{nli_identity(name, fast)}")
        journal = Journal(path, _Marked, lambda record: record.key)
        self._open.enter_context(closing(journal))
        return StoredMarker(TokenChecker(name, fast), journal)

    def replies_of(self, model: Model) -> ReplyJournal:
        journal = ReplyJournal(self._file(f"replies-{short_hash(model.info.model_dump())}"))
        return self._open.enter_context(closing(journal))

    def _file(self, name: str) -> Path:
        path = self.path / f"{name}.jsonl"
        if self.afresh:
            discard(path)
        return path


@contextmanager
def holding(path: Path, *, afresh: bool) -> Iterator[Store]:
    """One process at a time. A folder with other files in it is refused."""
    try:
        _refuse_foreign(path)
    except OSError as error:
        raise unwritable(path, error) from None
    busy = f"Another process is using {path}. Wait for it to end."
    with locked(path / _LOCK, guards=path, busy=busy), ExitStack() as stack:
        write_text(path / _MARK, _Mark().model_dump_json() + "\n")
        # A judge's code may change the working folder.
        yield Store(path.absolute(), afresh, stack)


def _refuse_foreign(path: Path) -> None:
    if (path / _MARK).is_file():
        if read_record(path / _MARK, _Mark).format > CLAIMS_FORMAT:
            raise InvalidInput(f"{path} was written by a newer factmorph. Upgrade to read it.")
    elif path.is_file():
        raise InvalidInput(f"{path} is a file. Name a folder with -o.")
    elif path.exists() and any(not entry.name.startswith(".") for entry in path.iterdir()):
        raise InvalidInput(f"{path} holds other files, and is left as it is. Name a new folder.")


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
        with self._asking(store, progress) as ask:
            yield ask, store.nli(self.nli_name, self.fast, progress) if self.nli_name else None

    @contextmanager
    def checker(
        self, store: Store, progress: Progress, bare: ClaimChecker, *, every_claim: bool
    ) -> Iterator[SupportChecker]:
        """`bare` with the models that were named. With none, words alone check."""
        wants_nli = self.nli_model or self.fast or every_claim or bare.sentences is not None
        spec = self.nli_name if wants_nli else None
        layout, name = layout_of(spec) if spec else (None, "")
        if layout == "lettucedetect" and self.judge:
            raise InvalidInput(f"{name} reads whole answers, and needs no judge. Drop --judge.")
        named = " + ".join(filter(None, [self.judge_name, spec]))
        if layout == "lettucedetect":
            yield SupportChecker(bare, store.marker(name, self.fast), named)
            return
        with self._asking(store, progress) as ask:
            nli = store.nli(name, self.fast, progress, layout) if layout else None
            labeller = replace(bare, nli=nli, ask=ask, by_chunks=layout not in (None, "nli"))
            yield SupportChecker(labeller, None, named, every_claim)

    @contextmanager
    def _asking(self, store: Store, progress: Progress) -> Iterator[Ask | None]:
        def ask(requests: Iterable[tuple[int, Request]]) -> Iterator[tuple[int, Reply]]:
            listed = list(requests)
            return progress.over(judge.ask(listed), "Judge", len(listed))

        with Calls(self.limits) as calls:
            if self.judge:
                model = calls.open(self.judge, self.options)
                require_sent(Prompting(max_tokens=self.max_tokens), model.info, stem="judge_")
                judge = calls.to(model, journal=store.replies_of(model))
            yield ask if self.judge else None
