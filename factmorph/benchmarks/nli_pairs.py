"""Labelled premises and hypotheses, from MultiNLI, SciFact or a plain table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from factmorph.benchmarks.scifact.data import (
    Abstract,
    SciFactClaim,
    find_file,
    read_abstracts,
    read_claims,
)
from factmorph.detectors.claims.evidence import Inquiry, Sentence, sentences_of
from factmorph.encoders.entailment import Entailment
from factmorph.encoders.tuning.examples import Example
from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, content_suffix, reading, too_large
from factmorph.records.tuning import fingerprint
from factmorph.retrieval import Passage
from factmorph.tables import is_json, read_table
from factmorph.tables.rows import Layout, Row, find_header
from factmorph.terminal import clipped

_PAIRS = Layout(
    "NLI pairs",
    ("premise", "hypothesis", "label"),
    synonyms={"premise": ("sentence1",), "hypothesis": ("sentence2",), "label": ("gold_label",)},
)
_SCIFACT = Layout("SciFact claims with labels", ("claim", "evidence", "cited_doc_ids"))
_SPELLINGS = {
    "entailment": ("entailment", "support", "supports"),
    "neutral": ("neutral", "nei", "not enough info"),
    "contradiction": ("contradiction", "contradict", "refutes"),
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words}
_NO_AGREEMENT = ("-", "-1")


@dataclass
class PairReader:
    corpus: Path | None = None
    """SciFact's abstracts, if they are not beside the claims."""
    sentences: int = 3
    label_order: Sequence[str] = ()
    """What the labels 0, 1 and 2 mean."""
    encoding: str = "utf-8"
    left_out: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        if self.sentences < 1:
            raise InvalidInput("--sentences must be 1 or more.")
        if self.label_order and sorted(self.label_order) != sorted(Entailment._fields):
            raise InvalidInput("--label-order takes entailment, neutral and contradiction.")

    def read(self, path: Path) -> list[Example]:
        pairs = []
        for row in _rows(path, self.encoding):
            if row.header.layout == _SCIFACT:
                return self._scifact(path)
            if row.text("label") in _NO_AGREEMENT:
                self.left_out["its annotators agreed on no label"] += 1
                continue
            premise, claim, label = row.text("premise"), row.text("hypothesis"), self._label(row)
            if any("\t" in text and "\n" in text for text in (premise, claim)) and not is_json(
                path
            ):
                raise row.problem("a quote seems to run on into the next rows. Use JSON Lines.")
            pairs.append(Example(label, claim, (premise,), sources=(fingerprint(premise),)))
        if not pairs:
            raise InvalidInput(f"{path} holds no labelled pair. Name another file.")
        return pairs

    def _label(self, row: Row) -> str:
        given = row.text("label").lower().replace("_", " ")
        if given in _LABELS:
            return _LABELS[given]
        if given not in ("0", "1", "2"):
            raise row.problem(
                f"label must be entailment, neutral or contradiction, not {clipped(given, 40)!r}."
            )
        if not self.label_order:
            raise row.problem(
                "data sets number their labels in different ways. Say what 0, 1 and 2 mean. For "
                "MultiNLI from Hugging Face: --label-order entailment,neutral,contradiction"
            )
        return self.label_order[int(given)]

    def _scifact(self, path: Path) -> list[Example]:
        abstracts = read_abstracts(self.corpus or find_file(path.parent, "corpus"))
        claims = read_claims(path, abstracts)
        return [pair for claim in claims for pair in _pairs_of(claim, abstracts, self.sentences)]


def _pairs_of(claim: SciFactClaim, abstracts: Mapping[str, Abstract], k: int) -> Iterator[Example]:
    """A pair for each abstract, whose premise is the excerpt that `claims` would read."""
    documents = dict.fromkeys([*claim.cited, *(each.doc_id for each in claim.rationales)])
    for abstract in map(abstracts.__getitem__, documents):
        passage = Passage(abstract.id, abstract.title, "", abstract.sentences)
        inquiry = Inquiry(claim.claim, sentences_of([passage]))
        rationales = [
            {" ".join(abstract.sentences[at].split()) for at in each.sentences}
            for each in claim.rationales
            if each.doc_id == abstract.id
        ]
        clearer = _around_a_rationale(inquiry, rationales, k) if rationales else []
        yield Example(
            label=_LABELS[claim.label.lower()] if rationales else "neutral",
            claim=claim.claim,
            evidence=tuple(sentence.alone for sentence in inquiry.excerpt(k)),
            clearer_evidence=tuple(sentence.alone for sentence in clearer),
            sources=(fingerprint(claim.claim), *documents),
        )


def _around_a_rationale(inquiry: Inquiry, rationales: list[set[str]], k: int) -> list[Sentence]:
    """Where BM25 misses every rationale, the label would teach support that is not to be seen."""
    ranked = [sentence.text for sentence in inquiry.best(len(inquiry.sentences))]
    needed = min(rationales, key=lambda rationale: len(rationale.difference(ranked[:k])))
    others = [text for text in ranked if text not in needed]
    chosen = needed.union(others[: max(k - len(needed), 0)])
    return Inquiry(inquiry.claim, [x for x in inquiry.sentences if x.text in chosen]).excerpt(0)


def _rows(path: Path, encoding: str) -> Iterator[Row]:
    """MultiNLI's tab-separated files quote nothing, and many of their sentences open a quote."""
    if content_suffix(path) in (".txt", ".tsv"):
        with reading(path, encoding=encoding) as stream:
            lines = iter(lambda: stream.readline(MAX_RECORD + 1), "")
            names = next(lines, "").rstrip("\r\n").split("\t")
            if "sentence1_binary_parse" in names and (
                header := find_header(names, [_PAIRS], f"{path}, row")
            ):
                for number, line in enumerate(lines, 2):
                    if len(line) > MAX_RECORD:
                        raise too_large(f"{path}, row {number}")
                    if line.strip() and (cells := line.rstrip("\r\n").split("\t")) != names:
                        yield header.row(number, cells)
                return
    yield from read_table(path, [_PAIRS, _SCIFACT], encoding=encoding)
