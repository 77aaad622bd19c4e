"""Fit the weights of `claims check`, and write them into the package.

    python -m perf.claims_fit ragtruth/tune.jsonl.gz [--nli DIR]

It reads only the tuning part, and prints figures cross-validated by source. With --nli, the NLI
model's weights are fitted too, and DIR keeps its results.
"""

import argparse
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from factmorph.detectors.claims.contexts import contexts_of
from factmorph.detectors.claims.review import in_doubt, nli_signals, pairs_for
from factmorph.detectors.claims.support import (
    WEIGHTS,
    WEIGHTS_FILE,
    Evaluation,
    chance,
    evaluations,
    joint_risk,
)
from factmorph.records.claims import FLAGGED_FROM
from factmorph.runs.progress import Progress
from factmorph.scoring.claim_store import holding
from factmorph.settings.asking import DEFAULT_NLI_MODEL
from perf.claims_data import Marked, marked_answers
from perf.claims_quality import by_task

SOURCE = (
    "Fitted by perf/claims_fit.py on RAGTruth (Niu et al., 2024; MIT; marked by its annotators) "
    "and on the model-labelled replies of perf/support_replies.toml."
)
FOLDS = 5
NLI_FOLDS = 2
"""NLI is slow and has few weights, so they are fitted on so many of RAGTruth's folds."""
FALSE_FLAGS = 0.2
"""The share of RAGTruth's faithful answers to questions that the bias is set to flag."""
MAY_BE_NEGATIVE = ("bias", "retelling")
Signals = dict[str, float]
Sources = dict[str, tuple[set[str], set[str]]]


class Example(NamedTuple):
    marked: Marked
    found: list[Evaluation]

    @property
    def bad(self) -> list[bool]:
        spans = [each.compared.statement.span for each in self.found]
        return [any(a < end and start < b for a, b in self.marked.spans) for start, end in spans]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.marked.source.encode()) % FOLDS


class Row(NamedTuple):
    """An answer. A statement has signals to weigh, or else a risk that is already settled."""

    example: Example
    statements: list[Signals | float]

    def risks(self, weights: Signals) -> list[float]:
        return [chance(x, weights) if isinstance(x, dict) else x for x in self.statements]


def adding_sources(examples: Sequence[Example]) -> Sources:
    """For each unseen stem, the sources where it stands outside a marked span, and inside one."""
    sources: Sources = defaultdict(lambda: (set(), set()))
    for example in examples:
        for found in example.found:
            offset = found.compared.statement.span[0]
            for word in found.compared.unseen:
                bad = any(a <= offset + word.start < b for a, b in example.marked.spans)
                if not word.is_name:
                    sources[word.key][bad].add(example.marked.source)
    return dict(sources)


def usual_words(sources: Sources, keys: Iterable[str], without: str = "") -> Signals:
    """How often each stem is at fault when it is unseen, if faithful text has added it twice."""
    counts = {x: [len(y - {without}) for y in sources[x]] for x in keys if x in sources}
    return {x: round((bad + 1) / (bad + 1 + ok), 2) for x, (ok, bad) in counts.items() if ok > 1}


def word_rows(examples: Sequence[Example], sources: Sources) -> list[Row]:
    """An answer's own source never makes its words usual."""
    rows = []
    for each in examples:
        keys = (word.key for found in each.found for word in found.compared.unseen)
        usual = usual_words(sources, keys, each.marked.source)
        rows.append(Row(each, [found.signals(usual) for found in each.found]))
    return rows


def fitted(rows: Sequence[Row]) -> Signals:
    """Logistic regression on the statements. In each task, bad and faithful answers weigh alike."""
    open_ones = [
        (at, {"bias": 1.0} | signals, bad)
        for at, row in enumerate(rows)
        for signals, bad in zip(row.statements, row.example.bad, strict=True)
        if isinstance(signals, dict)
    ]
    names = sorted({name for _, signals, _ in open_ones for name in signals})
    table = np.array([[signals.get(name, 0) for name in names] for _, signals, _ in open_ones])
    owner, bad = (np.array([each[column] for each in open_ones]) for column in (0, 2))
    kinds = [(row.example.marked.task, bool(row.example.marked.spans)) for row in rows]
    tasks, sizes = Counter(task for task, _ in kinds), Counter(kinds)
    shares = [tasks[x[0]] / sizes[x] * (1 if x[0] == "support" else 0.5) for x in kinds]
    worth, shrunk = np.array(shares)[owner], np.array([name != "bias" for name in names])

    def loss(weights: Any) -> tuple[float, Any]:
        odds = table @ weights
        total = worth @ (np.logaddexp(0, odds) - bad * odds) + shrunk @ weights**2 / 2
        return total, table.T @ (worth * (expit(odds) - bad)) + shrunk * weights

    bounds = [(None if name in MAY_BE_NEGATIVE else 0, None) for name in names]
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return _with_set_bias(dict(zip(names, found.round(3).tolist(), strict=True)), rows)


def _with_set_bias(weights: Signals, rows: Sequence[Row]) -> Signals:
    faithful = [x for x in rows if x.example.marked.task == "qa" and not x.example.marked.spans]

    def excess(bias: float) -> float:
        risks = [joint_risk(row.risks(weights | {"bias": bias})) for row in faithful]
        return float(np.quantile(risks, 1 - FALSE_FLAGS)) - FLAGGED_FROM

    return weights | {"bias": round(brentq(excess, -10, 5, xtol=1e-3), 3)}


def nli_rows(rows: Sequence[Row], weights: Signals, folder: Path) -> list[Row]:
    found = []
    with holding(folder, afresh=False) as store:
        nli = store.nli(DEFAULT_NLI_MODEL, False, Progress(False))
        for row in Progress(True).over(rows, "Answers", len(rows)):
            statements: list[Signals | float] = []
            for each, risk in zip(row.example.found, row.risks(weights), strict=True):
                pairs = pairs_for(each, nli) if in_doubt(each, risk) else []
                read = nli.probabilities(pairs)
                statements.append(nli_signals(each, risk, pairs, read) if pairs else risk)
            found.append(Row(row.example, statements))
    return found


def cross_validated(name: str, folds: Sequence[Sequence[Row]]) -> None:
    marked, risks = [], []
    for fold, rows in enumerate(folds):
        weights = fitted([row for row in rows if row.example.fold != fold])
        tested = [row for row in rows if row.example.fold == fold]
        marked += [row.example.marked for row in tested]
        risks += [joint_risk(row.risks(weights)) for row in tested]
    print(by_task(f"{name}, cross-validated", marked, risks), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ragtruth", type=Path)
    parser.add_argument("--nli", type=Path, metavar="DIR")
    options = parser.parse_args()
    examples = [
        Example(x, evaluations(x.answer, x.question, contexts_of(x.contexts)))
        for x in marked_answers(options.ragtruth)
        if not x.held_out
    ]
    others = ([x for x in examples if x.fold != fold] for fold in range(FOLDS))
    cross_validated("words", [word_rows(examples, adding_sources(some)) for some in others])
    sources = adding_sources(examples)
    rows = word_rows(examples, sources)
    words, nli = fitted(rows), WEIGHTS.get("nli")
    if options.nli:
        sample = [
            x for x in rows if x.example.fold < NLI_FOLDS or x.example.marked.task == "support"
        ]
        read = nli_rows(sample, words, options.nli)
        cross_validated("with NLI", [read] * FOLDS)
        nli = fitted(read)
    usual = usual_words(sources, sorted(sources))
    found = {"source": SOURCE, "words": words, "nli": nli, "usual": usual}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
