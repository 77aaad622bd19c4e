"""What a line break in a cell means: a list, a remark below a name, or only a narrow column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from factmorph.tables.sheets import LEFT_OUT

_BREAK = re.compile(r"(?<=[\w).'\"%])\n(?=[^\W\d_a-z])")
_RUNS_ON = re.compile(r"\b(of|the|and|or|to|in|at|on|for|by|with|de|van|von)\n")
_GLOSS = re.compile(r"\d{1,3}[.,] ?\D|[^\x00-\u24ff]")
"""Below a name: an age and a town, or the name in another script."""


class Broken(str):
    """A cell of several lines. As a text, it has a space for each break."""

    lines: tuple[str, ...]


def of_lines(lines: Iterable[str]) -> str:
    kept = tuple(filter(None, lines))
    if len(kept) < 2:
        return "".join(kept)
    cell = Broken(" ".join(kept))
    cell.lines = kept
    return cell


def as_name(cell: str) -> str:
    if not isinstance(cell, Broken):
        return cell
    if " " in cell.lines[0] and _GLOSS.match(cell.lines[1]):
        return cell.lines[0]
    return _listed(cell) if _are_full_names(cell.lines) else cell


def as_values(column: Sequence[str], *, is_plural: bool, sizes: Sequence[set[int]]) -> list[str]:
    """Lists get commas. "Oak" over "Veneer" is left out, unless other cells show what it is.

    `sizes` has the lengths of the lists of names in each row.
    """
    broken = [cell for cell in column if isinstance(cell, Broken)]
    whole = {cell for cell in column if cell and not isinstance(cell, Broken)}
    uses = Counter(line for lines in {cell.lines for cell in broken} for line in lines)
    is_habit = len(broken) > max(2, len(whole))

    def read(cell: str, in_its_row: set[int]) -> str:
        if not isinstance(cell, Broken) or cell in whole or _listed(cell) == cell:
            return cell
        stands_alone = all(x in whole or uses[x] > 1 for x in cell.lines)
        is_a_list = is_plural or is_habit or stands_alone or len(cell.lines) in in_its_row
        has_phrases = all(" " in line for line in cell.lines)
        return _listed(cell) if is_a_list or has_phrases else LEFT_OUT

    return list(map(read, column, sizes))


def sizes_of_lists(cells: Iterable[str]) -> set[int]:
    return {len(x.lines) for x in cells if isinstance(x, Broken) and _are_full_names(x.lines)}


def _listed(cell: Broken) -> str:
    return _BREAK.sub(", ", _RUNS_ON.sub(r"\1 ", "\n".join(cell.lines))).replace("\n", " ")


def _are_full_names(lines: Sequence[str]) -> bool:
    names = (x for x in map(str.split, lines) if x[1:] and x[0][0].isupper() and x[-1][0].isupper())
    return 2 * sum(words[-1][-1] != "," for words in names) > len(lines)
