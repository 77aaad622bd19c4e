"""Generated samples and a model's recognition of them, for a terminal."""

from factmorph.benchmarks.halueval.recognising import SCORED
from factmorph.records.evaluations import Estimate
from factmorph.records.halueval import Recognition, Samples
from factmorph.records.rates import Rate
from factmorph.reports.auroc.wording import estimate_text
from factmorph.reports.figures import (
    NO_FIGURE,
    counted,
    interval,
    left_out_lines,
    percent,
    rate_text,
)
from factmorph.terminal import columns, one_line, wrapped

_RATES = {
    "accuracy": ("Accuracy", "judgements right"),
    "majority_baseline": ("Majority baseline", "by always giving one answer"),
    "length_baseline": ("Length baseline", "by a cut-off in characters"),
    "recall": ("Recall", "hallucinations flagged"),
    "false_alarms": ("False alarms", "right texts flagged"),
    "precision": ("Precision", "flags deserved"),
}


def samples_text(samples: Samples) -> str:
    lines = [one_line(f"Wrote {counted(samples.rows, 'row')} to {samples.path}")]
    lines += left_out_lines(samples.left_out)
    if first := samples.picked_first:
        lines.append(f"The first shown won {rate_text(first)} of {counted(first.total, 'choice')}.")
    return "\n".join([*lines, _length_text(samples.length_auroc)])


def recognition_text(found: Recognition) -> str:
    shown = "shown with their knowledge" if found.with_knowledge else "shown"
    title = one_line(f"{found.model} on {found.data} ({found.task}, seed {found.seed})")
    basis = f"{counted(found.total, 'text')} {shown}, {found.hallucinated:,} of them hallucinated"
    rows = [(name, *_cells(found.rates[key], of)) for key, (name, of) in _RATES.items()]
    scored, unscored = (
        ", ".join(f"{n:,} {name}" for name, n in found.outcomes.items() if (name in SCORED) == kept)
        for kept in (True, False)
    )
    blocks = [
        f"{title}\n{basis}",
        columns([("", "rate", "95% interval", ""), *rows], align="lrrl"),
        f"Replies: {scored}\nLeft out of every figure: {unscored}",
        _length_text(found.length_auroc),
        "\n".join(wrapped(note, "note: ") for note in found.notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _cells(rate: Rate | None, of: str) -> tuple[str, str, str]:
    if rate is None:
        return NO_FIGURE, "", ""
    return percent(rate.value), interval(rate), f"{rate.count:,} of {rate.total:,} {of}"


def _length_text(area: Estimate | None) -> str:
    return f"AUROC of length alone: {estimate_text(area)}, where 0.5 is chance"
