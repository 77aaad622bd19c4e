"""A PDF as HTML. Sizes show its headings, gaps its paragraphs, and rules its tables."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pdfplumber

from factmorph.errors import InvalidInput

_log = logging.getLogger(__name__)

_MARGIN = 0.08
"""The share of a page's height, at its top and at its bottom, in which running heads stand."""
_LARGER = 1.12
_BULLET = re.compile(r"[•◦▪■●○‣\uf0a7\uf0b7] ?|[-–] |\d{1,2}[.)] ")
_LABEL = re.compile(r"[A-Z][^:.]{0,40}: ")
_OPENING = re.compile(r"\W|[\d.]+[.)]|.*:")
"""What a tab may follow outside a table: a bullet, a section's number, a label."""
_COLUMN = " | "
_FIGURE = re.compile(r"\W*\d[\W\d]*")

Word = dict[str, Any]


class _Line(NamedTuple):
    top: float
    size: float
    text: str
    is_bold: bool
    is_marginal: bool

    @property
    def has_columns(self) -> bool:
        return _COLUMN in self.text


class _Table(NamedTuple):
    top: float
    edges: list[int]
    rows: list[list[str]]


def pdf_as_html(content: bytes, file: Path) -> str:
    try:
        with pdfplumber.open(BytesIO(content)) as pdf:
            pages = [_parts(page) for page in pdf.pages]
    except Exception:  # The library passes on whatever its parser raises.
        raise InvalidInput(
            f"{file} is damaged, has a password or is no PDF. Save it again without one."
        ) from None
    if not any(pages):
        _log.warning("%s has no text. If it is a scan, run text recognition on it first.", file)
    parts = _joined(_without_running_heads(pages))
    sizes = Counter[float]()
    for part in parts:
        if isinstance(part, _Line):
            sizes[part.size] += len(part.text)
    body = max(sizes, key=sizes.__getitem__, default=0.0)
    levels = sorted((size for size in sizes if size > _LARGER * body), reverse=True)
    html: list[str] = []
    for _, run in groupby(parts, key=type):
        same = list(run)
        html += (_table_html(part) for part in same if isinstance(part, _Table))
        html += _text_html([part for part in same if isinstance(part, _Line)], levels)
    return "".join(html).replace("</ul><ul>", "").replace("</tbody></table><table><tbody>", "")


def _parts(page: Any) -> list[_Line | _Table]:
    """The lines in the order in which they were written, with each table in its place."""
    words = page.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15)
    tables = []
    for found in page.find_tables():
        if table := _table(found, words):
            tables.append(table)
            words = [word for word in words if not _is_in(word, found.bbox)]
    parts: list[_Line | _Table] = []
    for line in (_line(run, page.height) for run in _runs(words)):
        while tables and tables[0].top < line.top and not line.is_marginal:
            parts.append(tables.pop(0))
        parts.append(line)
    page.close()
    return parts + tables


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    start = 0
    for at, (before, word) in enumerate(pairwise(words), 1):
        if abs(word["bottom"] - before["bottom"]) > 0.6 * max(word["height"], before["height"]):
            yield list(words[start:at])
            start = at
    yield from [list(words[start:])] if words else ()


def _line(words: Sequence[Word], height: float) -> _Line:
    firsts = [word["chars"][0] for word in words]
    [(size, _)] = Counter(round(char["size"], 1) for char in firsts).most_common(1)
    top, text = words[0]["top"], words[0]["text"]
    for before, word in pairwise(words):
        is_a_gap = word["x0"] - before["x1"] > 1.5 * size and not _OPENING.fullmatch(text)
        text += f"{_COLUMN if is_a_gap else ' '}{word['text']}"
    return _Line(
        top=top,
        size=size,
        text=text,
        is_bold=all("bold" in char["fontname"].lower() for char in firsts),
        is_marginal=not _MARGIN * height < top < (1 - _MARGIN) * height,
    )


def _is_in(word: Word, box: Sequence[float]) -> bool:
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return bool(box[0] <= x < box[2] and box[1] <= y < box[3])


def _table(found: Any, words: Sequence[Word]) -> _Table | None:
    """None unless rules enclose each cell, since a guess would move values between columns."""
    _, top, _, bottom = found.bbox
    level = [word for word in words if top <= word["top"] < bottom]
    edges, tops = (sorted({cell[side] for cell in found.cells}) for side in (0, 1))
    inside = {cell: [word for word in level if _is_in(word, cell)] for cell in found.cells}
    if len(edges) < 2 or sum(map(len, inside.values())) < len(level):
        return None
    rows = [[""] * len(edges) for _ in tops]
    for cell, held in inside.items():
        lines = [" ".join(word["text"] for word in run) for run in _runs(held)]
        if sum(bool(_FIGURE.fullmatch(line)) for line in lines) > 1:
            return None  # Rows that no rule parts.
        for row in (row for row, y in zip(rows, tops, strict=True) if cell[1] <= y < cell[3]):
            for at in (at for at, x in enumerate(edges) if cell[0] <= x < cell[2]):
                row[at] = " ".join(lines)
    return _Table(top, list(map(round, edges)), rows)


def _without_running_heads(pages: list[list[_Line | _Table]]) -> list[list[_Line | _Table]]:
    def key(part: _Line | _Table) -> str:
        if isinstance(part, _Table) or not part.is_marginal:
            return ""
        return re.sub(r"\d+", "0", part.text)

    uses = Counter(text for page in pages for text in set(map(key, page)) if text)
    running = {
        text for text, count in uses.items() if count > max(1, len(pages) / 3) or text == "0"
    }
    return [[part for part in page if key(part) not in running] for page in pages]


def _joined(pages: list[list[_Line | _Table]]) -> list[_Line | _Table]:
    """A table that goes on at the top of the next page is one table."""
    parts: list[_Line | _Table] = []
    for page in filter(None, pages):
        last, first = parts[-1] if parts else None, page[0]
        if isinstance(last, _Table) and isinstance(first, _Table) and _are_aligned(last, first):
            last.rows.extend(first.rows)
            page = page[1:]
        parts += page
    return parts


def _are_aligned(first: _Table, second: _Table) -> bool:
    pairs = zip(first.edges, second.edges, strict=False)
    return len(first.edges) == len(second.edges) and all(abs(a - b) < 3 for a, b in pairs)


def _table_html(table: _Table) -> str:
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.rows)
    return f"<table><tr>{'<tr>'.join(rows)}</table>"


def _text_html(lines: Sequence[_Line], levels: Sequence[float]) -> Iterator[str]:
    paragraphs: list[list[_Line]] = []
    for line in lines:
        if paragraphs and _goes_on(paragraphs[-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    for first, *rest in paragraphs:
        text = escape(re.sub(r"(?<=\w-)\n", "", "\n".join(x.text for x in (first, *rest))))
        if first.size in levels or (first.is_bold and not rest and _could_head(first)):
            level = min(levels.index(first.size) + 1, 5) if first.size in levels else 6
            yield f"<h{level}>{text}</h{level}>"
        elif first.has_columns:
            # A row with no rules stays one cell, as a blank in it would move the others.
            yield f"<table><tbody><tr><td>{text}</tbody></table>"
        elif bullet := _BULLET.match(text):
            yield f"<ul><li>{text[bullet.end() :]}</li></ul>"
        else:
            yield f"<p>{text}</p>"


def _could_head(line: _Line) -> bool:
    return not line.has_columns and line.text.count(" ") < 8 and not re.search(r"[.:]", line.text)


def _goes_on(paragraph: Sequence[_Line], line: _Line) -> bool:
    above = paragraph[-1]
    is_alike = (above.size, above.is_bold) == (line.size, line.is_bold)
    is_near = 0 < line.top - above.top < 1.6 * line.size
    is_cut = line.top < above.top and line.text[:1].islower()
    is_an_item = _BULLET.match(line.text) or (
        _LABEL.match(line.text) and _LABEL.match(paragraph[0].text)
    )
    is_a_row = above.has_columns or line.has_columns
    return is_alike and (is_near or is_cut) and not (is_an_item or is_a_row)
