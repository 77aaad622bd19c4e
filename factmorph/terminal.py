"""Text from users and models, made safe to print, and laid out in columns."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

WIDTH = 80

# Control characters, the marks that break or reorder a line, and code points that are not text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spell out each character that a terminal would obey rather than show, or XML refuse."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3].rstrip() + "..."


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def wrapped(text: str, label: str = "", indent: str | None = None) -> str:
    """`label`, then `text` folded to the width with its later lines under its first."""
    indent = " " * len(label) if indent is None else indent
    width = max(WIDTH - len(indent), WIDTH // 2)
    lines: list[str] = []
    for paragraph in printable(text).strip().split("\n"):
        # The label may be longer than the indent, and the first line must leave room for it.
        room = "" if lines else " " * min(max(len(label) - len(indent), 0), width // 2)
        folded = textwrap.wrap(
            paragraph, width, initial_indent=room, break_long_words=False, break_on_hyphens=False
        ) or [room]
        lines += [folded[0][len(room) :], *folded[1:]]
    leads = [label, *[indent] * (len(lines) - 1)]
    return "\n".join((lead + line).rstrip() for lead, line in zip(leads, lines, strict=True))


def columns(rows: Iterable[Sequence[str]], *, align: str) -> str:
    """Rows of cells, lined up. `align` has an `l` or an `r` for each column."""
    # Spaces stay, so that a caller can line up the parts of a cell.
    table = [[re.sub("[\t\n]", " ", printable(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if side == "r" else cell + padding

    return "\n".join("  ".join(map(padded, row, widths, align)).rstrip() for row in table)
