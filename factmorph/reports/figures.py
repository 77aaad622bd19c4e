"""How numbers are written, in every report."""

from collections.abc import Mapping

from factmorph.records.rates import Difference, Mean, Rate

NO_FIGURE = "n/a"


def percent(share: float, decimals: int = 1) -> str:
    return f"{_points(share, decimals)}%"


def interval(rate: Rate | Mean, decimals: int = 1) -> str:
    return f"{_points(rate.low, decimals)}-{_points(rate.high, decimals)}"


def value_text(rate: Rate | Mean, decimals: int = 1) -> str:
    """`45.2%`, or `45.2-60.0%` for the range that undecided replies leave open."""
    if isinstance(rate, Rate) and (undecided := rate.undecided):
        return f"{_points(undecided.least, decimals)}-{percent(undecided.most, decimals)}"
    return percent(rate.value, decimals)


def rate_text(rate: Rate | Mean | None, decimals: int = 1) -> str:
    """`45.2% (40.1-50.3)`: the rate and its 95% interval."""
    return f"{value_text(rate, decimals)} ({interval(rate, decimals)})" if rate else NO_FIGURE


def difference_text(difference: Difference | None) -> str:
    """`-4.0 (-7.5 to -0.5)`: the change in points and its 95% interval."""
    if difference is None:
        return NO_FIGURE
    value, low, high = (
        f"{100 * share:+z.1f}" for share in (difference.value, difference.low, difference.high)
    )
    return f"{value} ({low} to {high})"


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def left_out_lines(left_out: Mapping[str, int]) -> list[str]:
    return [f"Left out {count:,}: {reason}" for reason, count in left_out.items()]


def p_text(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else "<0.001"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _points(share: float, decimals: int) -> str:
    """Rounding never turns "nearly all" into all, or "a few" into none."""
    if 0 < share < 1:
        step = 0.01 / 10**decimals
        share = min(max(share, step), 1 - step)
    return f"{100 * share:z.{decimals}f}"
