"""Taking front matter and the tags of site generators out of a page."""

import re
from typing import NamedTuple

import yaml

from factmorph.documents.blocks import GAP

HOLE = "\ufffc"
"""`GAP` until the markup is parsed, since brackets would make a link."""
NOTHING = "<!---->"
"""Fills a line that had only a tag. A blank one would end the HTML around it in Markdown."""

_FRONT_MATTER = re.compile(
    r"\s*(?:---[ \t]*\n(?P<yaml>(?:[ \t]*(?:#.*)?\n)*[\w\"'-][^\n:]*:(?s:.*?)\n)(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\n(?P<toml>(?s:.*?)\n)\+\+\+)[ \t]*\n"
)
_TITLE = re.compile(r"^title[ \t]*[:=](.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_TAG = re.compile(
    r"\{%-?\s*(?P<name>\w*)(?:[^%{]|%(?!\})|\{(?!%)){0,2000}+%\}|\{\{(?:[^{}]|\}(?!\})){0,2000}+\}\}\}?"
    r"|(?P<remark>\{#-?\s(?:[^#{]|#(?!\})|\{(?!#))*+#\}|\{ ?/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/ ?\}"
    r"|\{:[^{}\n]{0,200}+\}|\{ ?[#.][A-Za-z][^{}\n]{0,200}+\}"
    # CommonMark shows a comment that starts inside a paragraph and runs over a blank line.
    r"|(?<!`)<!--(?s:(?!-->|<!--|\n[ \t]*\n).)*+\n(?s:(?!-->|<!--).)*+-->)"
)
_SHORTCODE = re.compile(r"\{\{[<%]\s*(/?)\s*(\w+)")
_UNPUBLISHED = re.compile(
    r"^(?:draft[ \t]*[:=][ \t]*(?:true|yes)|published[ \t]*[:=][ \t]*(?:false|no))\b",
    re.MULTILINE | re.IGNORECASE,
)
# A tag between two lines of a paragraph is part of its sentence.
_AFTER_A_BLOCK = re.compile(r"(?:^|[\n.!?}>|])[ \t]*\n[ \t]*\Z")
_END_OF_LINE = re.compile(r"[ \t]*\n")
# What these enclose is never shown, or only under conditions that are not known here.
_HIDING = {"comment", "capture", "highlight", "macro"}
_CONDITIONAL = {"if", "unless", "for", "case", "ifversion"}


class Bare(NamedTuple):
    text: str
    title: str
    """That of the front matter."""
    lines: list[int]
    """For each line of `text`, its number in the file."""
    is_published: bool


def without_templates(text: str) -> Bare:
    matter, body = split_front_matter(text)
    title = _TAG.sub(GAP, title_in(matter))
    line, text = text.count("\n", 0, len(text) - len(body)) + 1, body
    parts, lines, done = [], [line], 0
    for start, end, is_shown in [*_spans(text), (len(text), len(text), False)]:
        kept = text.count("\n", done, start)
        lines += range(line + 1, line + kept + 1)
        line += text.count("\n", done, end)
        is_apart = _AFTER_A_BLOCK.search(f"\n{text[max(0, start - 200) : start]}"[start > 200 :])
        is_a_block = is_apart and _END_OF_LINE.match(text, end)
        parts += [text[done:start], NOTHING if is_a_block else "", HOLE if is_shown else ""]
        done = end
    return Bare("".join(parts), title, lines, not _UNPUBLISHED.search(matter))


def split_front_matter(text: str) -> tuple[str, str]:
    front = _FRONT_MATTER.match(text)
    return (front["yaml"] or front["toml"], text[front.end() :]) if front else ("", text)


def title_in(front_matter: str) -> str:
    found = _TITLE.search(front_matter)
    written = found[1] if found else ""
    try:
        title = yaml.load(written, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        title = None
    return " ".join((title if isinstance(title, str) else written).split())


def _spans(text: str) -> list[tuple[int, int, bool]]:
    """Each tag, or pair of tags with what they enclose, and whether it shows anything."""
    spans: list[tuple[int, int, bool]] = []
    opened: list[tuple[str, int]] = []
    for tag in _TAG.finditer(text):
        name = tag["name"] or ""
        if shortcode := _SHORTCODE.match(tag[0]):
            name = ("end" * len(shortcode[1]) + shortcode[2]) * (shortcode[2] in _HIDING)
        if name in _HIDING | _CONDITIONAL:
            opened.append((name.removesuffix("version"), len(spans)))
        if opened and name == f"end{opened[-1][0]}":
            kind, at = opened.pop()
            spans[at:] = [(spans[at][0], tag.end(), kind not in _HIDING)]
        else:
            is_silent = tag["remark"] or name in ("raw", "assign", "set") or name.startswith("end")
            spans.append((*tag.span(), not is_silent))
    return spans
