"""Where to look after a gate has failed."""

import shlex

from factmorph.records.gates import GateOutcome
from factmorph.terminal import clipped, one_line, printable

_RELATIONS_SHOWN = 5
_NAME_LIMIT = 60


def relations_text(outcome: GateOutcome) -> str:
    """Counts, not a test, so they are shown only once a test has failed."""
    losses = outcome.comparison.worse_by_relation if outcome.comparison else ()
    if not (losses and outcome.regressions):
        return ""
    parts = [
        f"{clipped(one_line(loss.relation), _NAME_LIMIT)} ({loss.worse:,} of {loss.cases:,})"
        for loss in losses[:_RELATIONS_SHOWN]
    ]
    if hidden := len(losses) - len(parts):
        parts.append(f"and {hidden:,} more")
    return f"The cases that got worse rest on facts about: {', '.join(parts)}."


def explain_text(outcome: GateOutcome) -> str:
    notes = outcome.must_pass.failed if outcome.must_pass else ()
    notes = notes or tuple(fact.case for fact in outcome.broken_facts)
    if not notes and outcome.comparison and outcome.regressions:
        notes = outcome.comparison.worse
    if not notes:
        return ""
    command = shlex.join(["factmorph", "explain", outcome.run, notes[0].qid])
    return printable(f"To see a proof: {command}")
