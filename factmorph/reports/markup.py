"""Text from users and models, kept as text in Markdown."""

import re
from collections.abc import Iterable, Sequence

from factmorph.terminal import one_line, printable

# Inline syntax, the marks that GitHub makes links of, and whatever would open a block.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_~\[\]<>&|$#:@]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.I)
# GitHub finds mentions, issue references and mail addresses after it has undone backslashes.
_NOTIFYING = re.compile(r"(?<=[@#])(?=\w)")
_WORD_JOINER = "\u2060"


def markdown_text(text: str) -> str:
    """One line that renders as `text` in a paragraph, heading or table cell, and pings nobody."""
    quiet = _NOTIFYING.sub(_WORD_JOINER, one_line(text))
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", quiet)


def markdown_block(text: str) -> str:
    """A fenced block that nothing in `text` can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{printable(text)}\n{fence}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, align: str) -> str:
    """A table of plain-text cells. `align` has an `l` or an `r` for each column."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line("--:" if side == "r" else ":--" for side in align)
    first, *rest = (line(map(markdown_text, cells)) for cells in (header, *rows))
    return "\n".join([first, rule, *rest])


def markdown_folded(title: str, body: str) -> str:
    """`title` is HTML, so it never holds text from outside."""
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
