"""Markdown as HTML in which each block starts on the line that it had."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_PARSER.use(deflist_plugin)
_LABEL = re.compile(r"[*_]{0,2}[A-Z0-9][^:.]{0,50}:[*_]{0,2} ")
_MDX_CODE = re.compile(r"(?<!.\n)^(?:import|export) .*(?:\n(?!\s*(?:```|~~~)).+)*", re.MULTILINE)
# The fences of a Docusaurus or MkDocs admonition, and footnotes, which CommonMark lacks.
_ADMONITION = re.compile(r"^ {0,3}(?::::+.*|\[TOC\])$", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^[\w-]{1,30}\]:?")
_CODE_OR_COMMENT = re.compile(
    r"^[ \t>]*(?P<fence>```+|~~~+)(?!.*`)(?s:.*?)(?:\n[ \t>]*(?P=fence)|\Z)|`[^`\n]+`"
    r"|(?P<placeholder>%%[A-Z][A-Z_\d]*%%)|(?<!\d)%%(?P<comment>(?s:.*?))%%",
    re.MULTILINE,
)


def with_comments_as_tags(text: str) -> str:
    """Obsidian's `%% comments %%` and a `%%PLACEHOLDER%%`, as the template tags that mean that."""

    def as_a_tag(found: re.Match[str]) -> str:
        if found["comment"] is not None:
            return "{# " + "\n" * found["comment"].count("\n") + "#}"
        return "{{ }}" if found["placeholder"] else found[0]

    return _CODE_OR_COMMENT.sub(as_a_tag, text) if "%%" in text else text


def as_html(text: str, *, is_mdx: bool = False) -> str:
    if is_mdx:
        text = _MDX_CODE.sub(lambda code: "\n" * code[0].count("\n"), text)
    text = _FOOTNOTE.sub("", _ADMONITION.sub("", text))
    tokens = _PARSER.parse(text)
    parts, line = [], 0
    for token in tokens:
        if token.map and token.map[0] > line:
            parts.append("\n" * (token.map[0] - line))
            line = token.map[0]
        if token.type == "inline" and all(map(_LABEL.match, token.content.split("\n"))):
            # "Price: $5" above "Seats: 3" is meant as two lines, though Markdown joins them.
            for child in token.children or ():
                child.type = "hardbreak" if child.type == "softbreak" else child.type
        if token.type == "inline" or token.content:
            part = _PARSER.renderer.render([token], _PARSER.options, {}).rstrip("\n")
            part = part.replace("\n</code></pre>", "</code></pre>")
        else:
            part = f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"
            part = "" if token.type in ("fence", "code_block", "html_block") else part
        parts.append(part)
        line += part.count("\n")
    return "".join(parts)
