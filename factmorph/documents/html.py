"""The blocks of an HTML page. Markdown and Word files come here too, once they are HTML."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from lxml import etree

from factmorph.documents.blocks import GAP, Block, Entry, Kind
from factmorph.documents.templates import HOLE, NOTHING
from factmorph.errors import InvalidInput

Element = etree._Element

MAX_CELLS = 1_000_000
"""Of one table, with its merged cells repeated."""

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = ("ul", "ol", "menu")
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("li", "main", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th"),
    *("thead", "tr"),
}
_UNSEEN = {
    *("head", "script", "style", "template", "noscript", "nav", "iframe", "select", "textarea"),
    *("del", "s", "strike", "dialog"),
}
_PICTURES = ("img", "svg", "input")
_FURNITURE = re.compile(
    r"navigation|banner|contentinfo|search|nav|navbar|breadcrumbs?|toc|table-of-contents|sidebar"
    r"|pagination|headerlink|hash-link|skip-link|cookie-banner|site-header|site-footer|navbox"
    r"|mw-editsection|reference|footnote-ref"
)
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through")
# The classes of Tailwind, Bootstrap and Bulma. "hidden md:block" hides only on a small screen.
_HIDING_CLASSES = {"hidden", "invisible", "d-none", "is-hidden"}
_STRIKING_CLASSES = {"line-through", "text-decoration-line-through"}
_SHOWN_IF_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
# The components of MDX whose label says whom their content is for.
_PANELS = ("tabitem", "tab", "accordion")
_CENTS_OR_FOOTNOTE = re.compile(r"([$£€] ?\d[\d,]*\.?)[⁰¹²³⁴-⁹]{2}")
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")
_BREAK = "\x00"


def html_blocks(markup: str, page: str, name: str, title: str = "") -> Iterator[Block]:
    """`title` is that of the front matter. `name` stands in where the page has none at all."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():
        raise InvalidInput(f"{page} is nested too deeply, or has too long a text, to be read.")
    if root is None:
        return
    stated = title or " ".join((root.findtext("head/title") or "").split())
    _drop_furniture(root)
    # Of several top headings, the first is no title for the others.
    is_one_of_several = sum(bool(_text(heading)) for heading in root.iter("h1")) > 1
    reader = _Reader(page, stated or name, keeps_title=bool(title) or is_one_of_several)
    main = root.find(".//main")
    yield from reader.inside(root if main is None else main)


def _drop_furniture(root: Element) -> None:
    """Empty the elements that are not content. The text after each stays."""
    for element in list(root.iter()):
        if _is_furniture(element):
            is_a_cell = element.tag in ("td", "th")
            element.text, element[:] = HOLE if is_a_cell else "", []


def _is_furniture(element: Element) -> bool:
    if element.tag in _UNSEEN:
        return True
    if element.tag in ("header", "footer", "aside"):
        within = element.iterancestors("article", "section", "main", "blockquote")
        if next(within, None) is None and element.find(".//h1") is None:
            return True
    if not element.attrib or element.tag in ("html", "body", "main"):
        return False
    names = " ".join(element.get(key) or "" for key in ("role", "class", "id")).lower().split()
    # A heading's id is made of its words, and a folded answer is shown on a click.
    is_named = element.tag not in {*_HEADINGS, "section"} and any(map(_FURNITURE.fullmatch, names))
    is_hidden = "hidden" in element.attrib or _NOT_DISPLAYED.search(element.get("style") or "")
    return (
        (is_named and element.find(".//h1") is None) or bool(is_hidden) or _hides_by_class(element)
    )


def _hides_by_class(element: Element) -> bool:
    classes = element.get("class") or ""
    hiding = _STRIKING_CLASSES | (set() if _SHOWN_IF_WIDE.search(classes) else _HIDING_CLASSES)
    return not hiding.isdisjoint(classes.split())


class _Reader:
    """Walks a page in order, and knows the headings above the place that it has reached."""

    def __init__(self, page: str, title: str, *, keeps_title: bool) -> None:
        self._page, self._keeps_title = page, keeps_title
        self._headings = {0: title}

    def inside(self, parent: Element) -> Iterator[Block]:
        for part in _parts(parent):
            if isinstance(part, Entry):
                yield from self._block("prose", [part])
            else:
                yield from self._element(part)

    def _element(self, element: Element) -> Iterator[Block]:
        if level := _HEADINGS.get(element.tag):
            self._enter(level, " ".join(_text(element).split()))
        elif element.tag in ("details", *_PANELS):
            outer = self._headings
            if element.tag in _PANELS:
                label = element.get("label") or element.get("title") or element.get("value") or ""
                self._enter(7 + len(outer), " ".join(_tidy(label).split()))
            if (summary := element.find("summary")) is not None:
                self._enter(7 + len(outer), " ".join(_text(summary).split()))
                summary.text, summary[:] = "", []
            yield from self.inside(element)
            self._headings = outer
        elif element.tag == "pre":
            lines = enumerate("".join(map(str, element.itertext())).split("\n"), _line(element))
            code = [
                Entry(n, (x.replace(NOTHING, "").replace(HOLE, GAP),))
                for n, x in lines
                if x.strip()
            ]
            yield from self._block("code", code)
        elif element.tag in _LISTS:
            yield from self._list(element)
        elif element.tag == "dl":
            yield from self._block("definitions", _definitions(element))
        elif element.tag == "table" and not _is_for_layout(element):
            caption = element.find("caption")
            said = "" if caption is None else " ".join(_text(caption).split())
            for block in self._block("table", _rows(element, self._page), said):
                yield block._replace(header=_has_header(element))
        else:
            yield from self.inside(element)

    def _enter(self, level: int, heading: str) -> None:
        if not heading:
            return
        if level == 1 and not self._keeps_title:
            self._headings, self._keeps_title = {0: heading}, True
            return
        above = {n: text for n, text in self._headings.items() if n < level}
        self._headings = above if heading == above[0] else above | {level: heading}

    def _list(self, element: Element) -> Iterator[Block]:
        if _is_a_menu(element):
            return
        for are_items, run in groupby(_items(element, 0), key=lambda x: isinstance(x, Entry)):
            parts = list(run)
            if are_items:
                yield from self._block("list", [x for x in parts if isinstance(x, Entry)])
            for part in parts:
                yield from () if isinstance(part, Entry) else self._element(part)

    def _block(self, kind: Kind, entries: Iterable[Entry], caption: str = "") -> Iterator[Block]:
        if kept := tuple(entry for entry in entries if any(entry.cells)):
            yield Block(kind, self._page, tuple(self._headings.values()), kept, caption)


def _line(element: Element) -> int:
    return element.sourceline or 0  # type: ignore[return-value]


def _parts(parent: Element) -> Iterator[Entry | Element]:
    """The blocks directly inside, and the runs of text between them."""
    run, line = [parent.text or ""], _line(parent)
    for child in parent:
        if child.tag in _BLOCKS or next(child.iterdescendants(*_BLOCKS), None) is not None:
            yield from _paragraph(run, line)
            yield child
            run, line = [], max(map(_line, child.iter()))
        else:
            run.append(_shown(child))
        run.append(child.tail or "")
    yield from _paragraph(run, line)


def _paragraph(run: list[str], line: int) -> Iterator[Entry]:
    raw = "".join(run)
    if (text := _tidy(raw)) and text != GAP:
        yield Entry(line + raw[: len(raw) - len(raw.lstrip())].count("\n"), (text,))


def _shown(element: Element) -> str:
    if element.tag == "br":
        return _BREAK
    if element.tag in _PICTURES or (element.tag == "sup" and element.find("a") is not None):
        return ""
    inner = (element.text or "") + "".join(_shown(x) + (x.tail or "") for x in element)
    if element.tag == "sup" and inner.strip() not in ("st", "nd", "rd", "th", "®", "™", "TM", ""):
        return inner.translate(_RAISED) if not any(map(str.isalpha, inner)) else f"[{inner}]"
    return f"{_BREAK}{inner}{_BREAK}" if element.tag in _BLOCKS else inner


def _tidy(raw: str) -> str:
    raw = _CENTS_OR_FOOTNOTE.sub(rf"\1{HOLE}", raw)
    lines = (" ".join(line.split()) for line in raw.replace(HOLE, GAP).split(_BREAK))
    return "\n".join(filter(None, lines))


def _text(element: Element) -> str:
    return _tidy(_shown(element))


def _cell(element: Element) -> str:
    """An icon may be a tick or a cross, so its cell is not an empty one."""
    icons = (x.tag in _PICTURES or x.get("class") for x in element.iterdescendants())
    return _text(element) or (GAP if any(icons) else "")


def _is_a_menu(element: Element) -> bool:
    """A table of contents: nothing but links into the same page."""
    links = [link for link in element.iter("a") if (link.get("href") or "").startswith("#")]
    return bool(links) and "".join(map(_text, links)).replace(" ", "") == "".join(
        _text(element).split()
    )


def _items(parent: Element, depth: int) -> Iterator[Entry | Element]:
    """A list's items in order, and the tables, code and headings that stand in them."""
    is_first = True
    for part in _parts(parent):
        if isinstance(part, Entry):
            yield part._replace(depth=depth + (not is_first))
        elif part.tag in (*_HEADINGS, "table", "pre", "dl"):
            yield part
        elif part.tag in _LISTS:
            yield from _items(part, depth + 1)
        else:
            yield from _items(part, depth + (not is_first and part.tag != "li"))
        is_first = False


def _definitions(element: Element) -> Iterator[Entry]:
    terms: list[Element] = []
    own = (x for x in element.iter("dt", "dd") if next(x.iterancestors("dl")) is element)
    for are_terms, run in groupby(own, key=lambda x: x.tag == "dt"):
        if are_terms:
            terms = list(run)
        else:
            said = "\n".join(map(_cell, run))
            yield from (Entry(_line(term), (_text(term), said)) for term in terms)


def _is_for_layout(table: Element) -> bool:
    inner = table.iterdescendants("table", "h1", "h2")
    return table.get("role") == "presentation" or next(inner, None) is not None


def _has_header(table: Element) -> bool | None:
    """Where a table has no header cells, bold ones stand for them."""
    first = next(table.iter("tr"), table)
    cells = list(first.iterchildren("td", "th"))
    if not any(map(_text, cells)):
        return False if first.find("th") is not None and len(cells) == 2 else None
    marked = [x.tag == "th" or _is_bold(x) for x in cells if _text(x)]
    if all(marked) or next(first.iterancestors("thead"), None) is not None:
        return True
    return False if marked[0] and _text(cells[0]) and not any(marked[1:]) else None


def _is_bold(cell: Element) -> bool:
    return _text(cell) == " ".join(map(_text, cell.iter("b", "strong")))


def _rows(table: Element, page: str) -> Iterator[Entry]:
    above: dict[int, tuple[str, int]] = {}
    size = 0
    for row in table.iter("tr"):
        cells = {at: text for at, (text, _) in above.items()}
        above = {at: (text, left - 1) for at, (text, left) in above.items() if left > 1}
        at = 0
        for cell in row.iterchildren("td", "th"):
            while at in cells:
                at += 1
            text, down = _cell(cell), _span(cell, "rowspan")
            for column in range(at, at + _span(cell, "colspan")):
                cells[column] = text
                if down > 1:
                    above[column] = (text, down - 1)
            if size + len(cells) > MAX_CELLS:
                raise InvalidInput(f"{page} has a table of over {MAX_CELLS:,} cells. Split it.")
        size += len(cells)
        yield Entry(_line(row), tuple(cells.get(n, "") for n in range(max(cells, default=-1) + 1)))


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*(\d{1,4})", cell.get(name) or "")
    return min(max(int(digits[1]), 1), 1000) if digits else 1
