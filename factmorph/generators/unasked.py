"""Why a cell is not asked, in the words of the printed coverage. Screening has more reasons."""

NAMELESS = "a name is missing or ambiguous"
UNPROVED = "no answer is proved; declare ask_recorded, one_value or complete"
REPEATED = "its question is that of another case"
OTHER_FORM = "no question of this --form"
FILTERED = "outside your filters"
AVOIDED = "asked in a suite to --avoid"
