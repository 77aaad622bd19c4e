"""The paragraphs of a reply or a context, which may be Markdown or a scrap of it."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

_MAX_LINES = 1000
"""A paragraph or front matter ends here at the latest, so that memory stays flat."""
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_LINK_TARGET = re.compile(r" {0,3}\[[^\]^]+\]:\s+\S+(\s+\".*\")?")
_QUOTE = re.compile(r"^(\s*>)+ ?")
_INLINE = re.compile(
    r"(?<!`)`++(?P<code>[^`]{1,500})`+"
    r"|!?\[(?P<link>[^\[\]]{0,500})\]\((?:[^()]|\([^()]{0,200}\)){0,1000}\)"
    r"|(?<![\w*])(?P<mark>\*{1,3}|_{1,3})(?=\S)(?P<stressed>[^*]{1,500}?)(?<=\S)(?P=mark)(?!\w)"
    r"|</?(?:a|b|br|code|details|div|em|i|img|kbd|p|span|strong|sub|summary|sup)\b[^<>]{0,500}>"
)


Titled = tuple[str, str]


def markdown_paragraphs(lines: Iterable[str], name: str) -> Iterator[Titled]:
    """A title is the path of headings. The file's name stands in for a missing top heading."""
    title, body = _without_front_matter(iter(lines))
    headings = {1: title or name}
    for level, text in _blocks(body):
        if level:
            headings = {n: above for n, above in headings.items() if n < level} | {level: text}
        else:
            yield " > ".join(filter(None, headings.values())), text


def _without_front_matter(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    start = list(islice(lines, _MAX_LINES))
    if start[:1] != ["---"] or "---" not in start[1:] or not re.match(r"[\w-]+:", start[1]):
        return "", chain(start, lines)
    end = start.index("---", 1)
    titles = (line[6:].strip(" \"'") for line in start[:end] if line.startswith("title:"))
    return next(titles, ""), chain(start[end + 1 :], lines)


def _blocks(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Each heading with its level, and each paragraph with 0."""
    block: list[str] = []
    for quoted in chain(lines, [""]):
        line = _QUOTE.sub("", quoted)
        if len(block) == 1 and _UNDERLINE.fullmatch(line) and not _ITEM.match(block[0]):
            yield 1 if "=" in line else 2, _unmarked(block.pop())
            continue
        heading, fence = _HEADING.match(line), _FENCE.match(line)
        comment = line.lstrip().startswith("<!--")
        if heading or fence or comment or not line or len(block) >= _MAX_LINES:
            yield from ((0, _unmarked(text)) for text in _table_rows(block) or _items(block))
            block = []
        if heading:
            yield len(heading[1]), _unmarked(heading[2].removesuffix(f" {heading[1]}"))
        elif fence:
            yield from ((0, code) for code in _code(lines, fence[1]))
        elif comment:
            closing = next((each for each in chain([line], lines) if "-->" in each), "")
            block = list(filter(None, [closing.partition("-->")[2]]))
        elif line and not _LINK_TARGET.fullmatch(line):
            block.append(line)


def _code(lines: Iterator[str], fence: str) -> Iterator[str]:
    for line in lines:
        if _QUOTE.sub("", line).lstrip().startswith(fence):
            return
        yield line


def _items(lines: list[str]) -> list[str]:
    """Wrapped lines joined again, with each list item apart."""
    items: list[list[str]] = [[]]
    for line in lines:
        if mark := _ITEM.match(line):
            items.append([])
        items[-1].append(line[mark.end() if mark else 0 :].strip())
    return [" ".join(item) for item in items if item]


def _table_rows(lines: list[str]) -> list[str]:
    """Each cell with its column's name, so that a row can be read alone."""
    if len(lines) < 3 or not _TABLE_RULE.fullmatch(lines[1]):
        return []
    names, _, *rows = (
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))]
        for line in lines
    )
    return [
        "; ".join(
            f"{name}: {cell}" if name else cell
            for name, cell in zip(names + [""] * len(row), row, strict=False)
            if cell
        )
        for row in rows
    ]


def _unmarked(text: str) -> str:
    def shown(match: re.Match[str]) -> str:
        inner = match["link"] or match["stressed"]
        return match["code"] or (_INLINE.sub(shown, inner) if inner else " ")

    return html.unescape(_INLINE.sub(shown, text)).strip()
