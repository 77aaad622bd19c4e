"""A text's headings, sentences and tables, without their markup but with their places."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from factmorph.text.sentences import sentence_ends

_LONGEST_SENTENCE = 1000
_TYPOGRAPHY = str.maketrans("’‘“”−‑‐–×\u00a0\u202f\r", "''\"\"----x   ")
_MARKUP = re.compile(
    r"""~~[^~\n]{1,200}~~ | [*`\ufeff\u200b-\u200f\ufe0f\u0300-\u036f®™] | \\(?=\W)
    | (?<![^\W_])_{1,3} | _{1,3}(?![^\W_]) | </?[a-zA-Z][^<>\n]{0,200}>
    | \[(?=[^\[\]\n]{1,200}\]\() | \]\([^()\s]{0,300}\) | https?://\S+
    | \ ?\[[^\[\]\n]{0,200}\](?!\() | 【[^【】\n]{0,80}】""",
    re.VERBOSE,
)
_LINE = re.compile(r"(?:(?!<br|</(?:p|li|h\d|div|tr)>)[^\n])+", re.IGNORECASE)
_LEAD = re.compile(r"\s*+(?:>\s*+)*+(?:(?P<heading>#{1,6} )|(?P<item>[-*+•] |\d{1,2}[.)] ))?\s*+")
_SHORT = re.compile(r"\b(?:Ltd|Inc|Co|Corp|pkgs?|oz|lbs?|approx|[a-z]\.[a-z])\.$")
_PROMPT = re.compile(r"(?:[^\W\d]+ ){0,3}[^\W\d]+\?")
"""As in "And the price? $18.", which is a label and its value."""
_RULE = re.compile(r"[\s|:-]*")
_BOLD = re.compile(r"\*\*[^*]{1,120}\*\*:?\s*")


class Stretch(NamedTuple):
    text: str
    places: list[int]
    """Where each of its characters stands in the whole text."""

    def then(self, other: "Stretch") -> "Stretch":
        """As a label with its value."""
        return Stretch(
            f"{self.text}: {other.text}", [*self.places, *other.places[:1] * 2, *other.places]
        )

    def part(self, start: int, end: int) -> "Stretch":
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return Stretch(text.strip(), self.places[start : start + len(text.strip())])


class Line(NamedTuple):
    kind: Literal["heading", "item", "prose"]
    sentences: list[Stretch]


class Grid(NamedTuple):
    header: list[Stretch]
    rows: list[list[Stretch]]


def blocks_of(text: str) -> Iterator[Line | Grid]:
    lines = (found for found in _LINE.finditer(text) if not _RULE.fullmatch(found[0]))
    for is_table, group in groupby(lines, key=lambda found: found[0].count("|") > 1):
        found = list(group)
        if is_table and len(found) > 1:
            header, *rows = (_cells(plain(text, *line.span())) for line in found)
            yield Grid(header, rows)
        else:
            yield from filter(lambda line: line.sentences, map(_line, found))


def _line(found: re.Match[str]) -> Line:
    lead = _LEAD.match(found.string, *found.span())
    assert lead  # It matches nothing at the least.
    bare = plain(found.string, lead.end(), found.end())
    if lead["heading"] or _BOLD.fullmatch(found.string, lead.end(), found.end()):
        kind: Literal["heading", "item", "prose"] = "heading"
    else:
        kind = "item" if lead["item"] else "prose"
    stops = (x for x in sentence_ends(bare.text, chat=True) if not _goes_on(bare.text, x))
    ends = [0, *stops, len(bare.text)]
    parts = (bare.part(start, end) for start, end in pairwise(ends))
    sentences: list[Stretch] = []
    for part in (x for x in parts if 0 < len(x.text) <= _LONGEST_SENTENCE):
        is_answer = sentences and _PROMPT.fullmatch(sentences[-1].text)
        sentences.append(sentences.pop().part(0, -1).then(part) if is_answer else part)
    return Line(kind, sentences)


def _goes_on(text: str, end: int) -> bool:
    """Whether the stop is that of a short word inside a sentence."""
    if text.startswith("Co. KG", end - 3):
        return True
    return bool(_SHORT.search(text, max(end - 8, 0), end)) and not text[end + 1 : end + 2].isupper()


def plain(text: str, start: int = 0, end: int | None = None) -> Stretch:
    """Without markup and citations."""
    end = len(text) if end is None else end
    places: list[int] = []
    for markup in _MARKUP.finditer(text, start, end):
        places += range(start, markup.start())
        start = markup.end()
    places += range(start, end)
    return Stretch("".join(text[at] for at in places).translate(_TYPOGRAPHY), places)


def _cells(row: Stretch) -> list[Stretch]:
    bars = [at for at, character in enumerate(row.text) if character == "|"]
    edges = [-1, *bars, len(row.text)]
    cells = [row.part(start + 1, end) for start, end in pairwise(edges)]
    cells = cells[not cells[0].text : len(cells) - (not cells[-1].text)]
    return [cell.part(0, _LONGEST_SENTENCE) for cell in cells]
