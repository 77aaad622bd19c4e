"""`claims check` on the held-out sources of RAGTruth (Niu et al., 2024), beside a count of words.

python -m perf.claims_quality ragtruth/tune.jsonl.gz [--nli-model NAME -o DIR]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from factmorph import ToCheck, check_claims
from factmorph.records.claims import FLAGGED_FROM, CheckedAnswer
from factmorph.terminal import columns
from factmorph.text.sentences import split_sentences
from factmorph.text.words import lower_words
from perf.claims_data import Marked, marked_answers

TASKS = ("qa", "summary", "data2txt", "support")
DRAWS = 500


def by_task(
    title: str,
    marked: Sequence[Marked],
    risks: Sequence[float],
    checked: Sequence[CheckedAnswer] = (),
) -> str:
    """The interval is from drawing sources again."""
    rows = [(title, "answers", "AUROC", "95%", "bad flagged", "faithful flagged", "span F1")]
    for task in TASKS:
        own = [at for at, each in enumerate(marked) if each.task == task]
        bad, risk = np.array([bool(marked[at].spans) for at in own]), np.array(risks)[own]
        sources = np.unique([marked[at].source for at in own], return_inverse=True)[1]
        count = sources.max() + 1
        drawn = np.random.default_rng(0).multinomial(count, [1 / count] * count, DRAWS)
        areas = [roc_auc_score(bad, risk, sample_weight=x[sources]) for x in drawn]
        low, high = np.nanquantile(areas, [0.025, 0.975])
        shares = (f"{np.mean(risk[which] >= FLAGGED_FROM):.0%}" for which in (bad, ~bad))
        spans = f"{span_f1([(marked[at], checked[at]) for at in own]):.2f}" if checked else ""
        area = f"{roc_auc_score(bad, risk):.3f}", f"{low:.2f} to {high:.2f}"
        rows.append((task, str(len(own)), *area, *shares, spans))
    return columns(rows, align="lrrrrrr")


def span_f1(answers: Sequence[tuple[Marked, CheckedAnswer]]) -> float:
    """By characters, as RAGTruth measures it."""
    shared = total = 0
    for marked, checked in answers:
        wanted = {at for span in marked.spans for at in range(*span)}
        found = {at for span in checked.spans for at in range(span.start, span.end)}
        shared, total = shared + len(wanted & found), total + len(wanted) + len(found)
    return 2 * shared / total


def word_counts(each: Marked) -> list[float]:
    """Five counts of the words that neither the contexts nor the question have."""
    seen = set(lower_words(" ".join([each.question, *each.contexts])))
    sentences = [[x for x in lower_words(y) if x not in seen] for y in split_sentences(each.answer)]
    unseen = [word for sentence in sentences for word in sentence]
    numbers, worst = sum(map(str.isdigit, unseen)), max(map(len, sentences), default=0)
    share = len(unseen) / max(len(lower_words(each.answer)), 1)
    return [share, *np.log1p([len(unseen), len(set(unseen)), numbers, worst])]


def floor(tuning: Sequence[Marked], tested: Sequence[Marked]) -> list[float]:
    """Logistic regression on the counts, fitted for each task."""
    models = {}
    for task in TASKS:
        own = [each for each in tuning if each.task == task]
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        models[task] = model.fit(list(map(word_counts, own)), [bool(x.spans) for x in own])
    return [models[x.task].predict_proba([word_counts(x)])[0, 1] for x in tested]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ragtruth", type=Path)
    parser.add_argument("--nli-model")
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--tuning", action="store_true", help="measure on the tuning part")
    options = parser.parse_args()
    every = marked_answers(options.ragtruth)
    tested = [each for each in every if each.held_out != options.tuning]
    print(by_task("word counts", tested, floor([x for x in every if not x.held_out], tested)))
    asked = [ToCheck(each.answer, each.contexts, each.question) for each in tested]
    for model in dict.fromkeys([None, options.nli_model]):
        checked = check_claims(asked, nli_model=model, output=options.output, progress=True)
        risks = [each.risk or 0.0 for each in checked]
        print("\n" + by_task(model or "words", tested, risks, checked))


if __name__ == "__main__":
    main()
