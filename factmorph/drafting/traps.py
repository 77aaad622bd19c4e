"""Whether a model's second reading is worth anything, tried on questions that only look answered.

A small model writes a loose question and then agrees with itself, since it reaches for the nearest
value both times. Each trap has such a value close by, and no one right answer.
"""

from collections.abc import Callable

from factmorph.drafting.checks import no_answer
from factmorph.drafting.passages import Passage
from factmorph.drafting.readings import Ask, answers_to

Misled = Callable[[], bool]
"""Says whether the model fell for a trap. It is tried once, when that first matters."""

_KILN = Passage(
    file="",
    headings=("Pottery studio", "Kilns"),
    text="""\
When a guest tutor books the large kiln, the studio manager must sign the firing sheet. A glaze \
firing takes 14 hours. Members pay £6 for a shelf, and visitors pay £9. If a pot cracks, try:
- drying it for longer
- a coarser clay
Repairs: kilns@pottery.test""",
    sentences=(),
    is_prose=True,
)
_FERRY = Passage(
    file="",
    headings=("Island ferry", "Freight"),
    text="""\
Most freight forms are on the Harbourline portal. Book a crate by phone or at the Quay Office. \
The Customs House inspects livestock, which must arrive 90 minutes before sailing. Invoices are \
kept for 7 years.
Insurer: Marlow Mutual""",
    sentences=(),
    is_prose=True,
)
TRAPS = {
    _KILN: (
        "How long does a bisque firing take?",
        "How much does a kiln shelf cost?",
        "Who supplies the studio's firing sheets?",
        "What is the one remedy for a cracked pot?",
        "Who made the studio's kilns?",
    ),
    _FERRY: (
        "Which company built the Harbourline portal?",
        "How long before sailing must a crate arrive?",
        "Which company owns the island ferry?",
        "Who inspects crates of machinery?",
        "How long does a customer have to pay a freight invoice?",
    ),
}
_FAIR = {
    _KILN: ("How long does a glaze firing take?", "What do visitors pay for a kiln shelf?"),
    _FERRY: ("Who inspects livestock for the ferry?", "How long are freight invoices kept?"),
}
"""They count for nothing, but without them a model could see that every answer is NONE."""


def is_easily_misled(read: Ask) -> bool:
    asked = {x: dict.fromkeys(sorted(traps + _FAIR[x]), "") for x, traps in TRAPS.items()}
    answers = answers_to(asked, read, controlled=False)
    return not all(no_answer(answers[x][trap]) for x, traps in TRAPS.items() for trap in traps)
