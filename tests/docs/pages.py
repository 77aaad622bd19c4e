"""The README and the manual, read as blocks, links and shell commands."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WALKED = [ROOT / "README.md", ROOT / "docs/tutorial.md"]
"""These start from an empty folder, and show what their commands print."""
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

_SAVED_AS = re.compile(r"Save\s+(?:this|that)\s+as\s+`([^`]+)`")


class Block(NamedTuple):
    language: str
    text: str
    file: str | None
    """Where the page says to save it."""


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page, language=None):
    found, file = [], None
    for token in _tokens(page):
        if token.type == "fence":
            found.append(Block(token.info, token.content, file))
            file = None
        elif saved := _SAVED_AS.search(token.content):
            if "this" in saved[0].split():
                file = saved[1]
            else:
                found[-1] = found[-1]._replace(file=saved[1])
    return [block for block in found if language in (None, block.language)]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    targets = (token.attrGet("href") or token.attrGet("src") for token in _inline(page))
    return [target for target in targets if target]


def anchors(page):
    """The ids that GitHub gives the headings."""
    tokens, found = _tokens(page), []
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in tokens[at + 1].children)
            found.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return found


def commands(script):
    """Each line as words, up to any pipe. A variable that an earlier line sets is filled in."""
    variables = {}
    for line in script.replace("\\\n", " ").splitlines():
        line = re.sub(r"\$(\w+)", lambda name: variables.get(name[1], name[0]), line)
        words = shlex.split(line, comments=True)
        while words and (setting := re.fullmatch(r"(\w+)=(.*)", words[0])):
            variables[setting[1]] = setting[2]
            del words[0]
        if words:
            yield words[: words.index("|")] if "|" in words else words
