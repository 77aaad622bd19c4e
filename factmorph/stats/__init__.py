"""Every statistic that factmorph prints. The family, not the case, is the independent unit.

The modules other than `intervals` need numpy, so they are imported only by name.
"""

from factmorph.stats.intervals import (
    difference,
    mean_of,
    ranged_rate,
    rate,
    rate_of_counts,
    verdict_rate,
)

__all__ = ["difference", "mean_of", "ranged_rate", "rate", "rate_of_counts", "verdict_rate"]
