"""A fine-tuning's figures, before and after."""

from factmorph.records.tuning import Figures, HeldOut, Tuned
from factmorph.reports.figures import left_out_lines
from factmorph.terminal import columns, wrapped


def tuning_report(tuned: Tuned) -> str:
    plan = tuned.plan
    method = (
        f"{'4-bit ' * bool(plan.four_bit)}LoRA, rank {plan.rank}" if plan.rank else "all weights"
    )
    counts = ", ".join(f"{count:,} {label}" for label, count in tuned.trained_on.items())
    head = [
        wrapped(f"{tuned.base}, {method}", "Tuned:    "),
        wrapped(f"{sum(tuned.trained_on.values()):,} examples: {counts}", "On:       "),
        f"Kept:     epoch {tuned.epoch} of {plan.epochs}",
        *left_out_lines(tuned.left_out),
    ]
    held = {"Validation": tuned.validation, "Test": tuned.test}
    tables = [_table(name, part) for name, part in held.items() if part]
    return "\n\n".join(["\n".join(head), *tables, wrapped(" ".join(_notes(tuned)))])


def _table(name: str, held: HeldOut) -> str:
    ranked = held.after.auroc is not None

    def row(title: str, figures: Figures) -> list[str]:
        auroc = [f"{figures.auroc:.3f}"] if ranked else []
        return [title, f"{figures.accuracy:.1%}", f"{figures.macro_f1:.3f}", *auroc]

    rows = [
        [f"{name}, {held.examples:,} examples", "accuracy", "macro-F1", *["AUROC"] * ranked],
        row("Commonest label", held.majority),
        row("Before", held.before),
        row("After", held.after),
    ]
    change = held.accuracy_change
    lines = [
        columns(rows, align="lrrr"),
        f"Accuracy changed by {100 * change.value:+.1f} points "
        f"(95% interval {100 * change.low:+.1f} to {100 * change.high:+.1f}).",
    ]
    if held.sharing_a_source:
        lines.append(
            f"{held.sharing_a_source:,} share a premise or abstract with training examples."
        )
    if held.seen_by_base:
        lines.append(
            f"The starting point was tuned on {held.seen_by_base:,} of these, which flatters both."
        )
    return "\n".join(lines)


def _notes(tuned: Tuned) -> list[str]:
    held, figure = tuned.test or tuned.validation, "AUROC" if tuned.mode else "macro-F1"
    if held.after.merit <= held.majority.merit:
        notes = [f"By {figure}, the tuned model is no better than always giving one label."]
    elif held.after.merit <= held.before.merit:
        notes = [f"By {figure}, the tuned model is no better than its starting point."]
    else:
        notes = [f"By {figure}, the tuned model is ahead of its starting point."]
    if tuned.misjudges:
        notes.append(
            f"It misjudges a plain case of {' and of '.join(tuned.misjudges)}, so it will be "
            "refused as an NLI model. Train it on more, and more varied, pairs, such as MultiNLI's."
        )
    if tuned.new_head:
        notes.append("The starting point's classifier was random.")
    if tuned.plan.epochs > 1:
        notes.append("The validation examples chose the epoch, so they flatter it a little.")
    if tuned.plan.four_bit:
        notes.append("The figures are in 4 bits, and the saved model is in 32.")
    return notes
