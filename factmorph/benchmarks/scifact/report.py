"""A SciFact result for a terminal."""

from statistics import fmean

from factmorph.benchmarks.scifact.records import SciFactResult, SciFactSettings, Score
from factmorph.records.claims import LABELS
from factmorph.reports.figures import counted, percent
from factmorph.terminal import columns, wrapped


def scifact_text(result: SciFactResult) -> str:
    header = ("Level", "Method", "Accuracy", "Macro-F1", "95% interval", "5-fold, train")
    blocks = [
        _settings(result.settings),
        columns([header, *map(_row, result.scores)], align="llrrrr"),
        *map(_confusion, result.scores),
        *map(wrapped, _notes(result)),
    ]
    return "\n\n".join(blocks)


def _settings(settings: SciFactSettings) -> str:
    retrieved = settings.hits and f"the best {counted(settings.hits, 'retrieved abstract')}"
    rows = {
        "Claims:": f"{settings.claims:,} of SciFact {settings.split}, seed {settings.seed}",
        "Evidence:": retrieved or "the cited abstracts",
        "Judge:": settings.judge or "none: a claim is one atom, and its best sentences vote",
        "NLI:": settings.nli_model or "the judge",
    }
    if settings.training_claims:
        rows["Forest:"] = f"trained on {settings.training_claims:,} claims of the train split"
        if settings.split == "train":
            rows["Forest:"] = "each claim is labelled by a forest trained on the other folds"
    return "\n".join(wrapped(text, name.ljust(10)) for name, text in rows.items())


def _row(score: Score) -> tuple[str, ...]:
    return (
        str(score.level),
        score.method,
        percent(score.accuracy),
        f"{score.macro_f1:.3f}",
        f"{score.low:.3f}-{score.high:.3f}",
        "" if score.cross_validated is None else f"{score.cross_validated:.3f}",
    )


def _confusion(score: Score) -> str:
    given = (*LABELS, "no label") if _unlabelled(score) else LABELS
    rows = [
        (f"  true {label}", *map(str, counts[: len(given)]), f"{score.f1[label]:.3f}")
        for label, counts in score.confusion.items()
    ]
    table = columns([("  called", *given, "F1"), *rows], align="l" + "r" * (len(given) + 1))
    return f"Level {score.level}, {score.method}\n{table}"


def _unlabelled(score: Score) -> int:
    return sum(counts[-1] for counts in score.confusion.values())


def _notes(result: SciFactResult) -> list[str]:
    notes = list(result.notes)
    for level in result.settings.levels:
        if known := [x.entailment[level] for x in result.claims if level in x.entailment]:
            notes.append(
                f"Level {level}: the samples entail the claims of the judge's first reply by "
                f"{fmean(known):.2f} on average, over {counted(len(known), 'claim')}."
            )
    if max(result.settings.levels) > 1:
        closed = sum(claim.relevance < result.settings.gate for claim in result.claims)
        notes.append(f"The gate, at {result.settings.gate:g}, made {counted(closed, 'claim')} NEI.")
    if any(map(_unlabelled, result.scores)):
        notes.append("A claim with no label, as when no reply could be read, counts as wrong.")
    if result.saved:
        notes.append(f"These results were saved on {result.made:%Y-%m-%d}. --ask-again asks again.")
    return notes
