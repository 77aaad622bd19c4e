"""Claims, the evidence on them, and how well a pipeline labels SciFact's."""

from typing import Literal

Label = Literal["SUPPORT", "CONTRADICT", "NEI"]
"""NEI: not enough information."""
