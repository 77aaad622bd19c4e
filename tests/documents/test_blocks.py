"""Reading pages into blocks."""

import pytest

from factmorph.documents import GAP, read_documents
from factmorph.errors import InvalidInput


def read(tmp_path, text, name="page.md"):
    (tmp_path / name).write_bytes(text.encode())
    [document] = read_documents(tmp_path / name)
    return document


def outline(document):
    return [
        (block.kind, block.headings, [(entry.line, *entry.cells) for entry in block.entries])
        for block in document.blocks
    ]


GUIDE = """\
---
title: "Staff guide: 2031"
price: $5
---
- [Leave](#leave)

Ask [the
office]({% page
  "/office/" %}) first.
{% comment %}
| Old | Days |
|---|---|
| Sick | 3 |
{% endcomment %}

## Leave {#leave}

```
Days: 99
```
<!-- Days: 98 -->

- **Days:** ~~20~~ 25
  - Carried over: {{ site.days }} days

| City | Staff |
|---|--:|
| Oslo | 12[^1] |
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_keeps_its_content_with_lines_and_headings(tmp_path, newline):
    top = ("Staff guide: 2031",)
    assert outline(read(tmp_path, "\ufeff" + GUIDE.replace("\n", newline))) == [
        ("prose", top, [(7, "Ask the office first.")]),
        ("list", (*top, "Leave"), [(23, "Days: 25"), (24, f"Carried over: {GAP} days")]),
        ("table", (*top, "Leave"), [(26, "City", "Staff"), (28, "Oslo", "12")]),
    ]


SITE = """\
<html><head><title>Plans | Acme</title><script>var price = 1</script></head><body>
<header>Phone: 1</header><nav><ul><li>Home: here</ul></nav>
<div class="breadcrumbs">Home</div>
<h1>Plans<a class="headerlink" href="#">¶</a></h1>
Loose text<p>Caf&eacute; <span hidden>secret</span>10<sup>2</sup>
<table><caption>Prices</caption>
<tr><th rowspan=2>Plan<th colspan=2>Price
<tr><th>Month<th>Year
<tr><td>Pro<td><img src="tick.svg"><td>$90<br>net
</table>
<details><summary>Refunds</summary>
<dl><dt>Period<dd>30 days</dl></details>
<p>The end.</p><footer>Year: 2031</footer>
"""


def test_html_loses_its_navigation_and_repeats_merged_cells(tmp_path):
    document = read(tmp_path, SITE, "plans.html")
    rows = [
        (7, "Plan", "Price", "Price"),
        (8, "Plan", "Month", "Year"),
        (9, "Pro", GAP, "$90\nnet"),
    ]
    assert outline(document) == [
        ("prose", ("Plans",), [(5, "Loose text")]),
        ("prose", ("Plans",), [(5, "Café 10²")]),
        ("table", ("Plans",), rows),
        ("definitions", ("Plans", "Refunds"), [(12, "Period", "30 days")]),
        ("prose", ("Plans",), [(13, "The end.")]),
    ]
    assert document.blocks[2].caption == "Prices"


def test_a_tag_on_its_own_line_does_not_break_the_table_around_it(tmp_path):
    cell = '<td>\n      {% channel "x" %}\n      </td>'
    text = f"<table>\n<tr><td>Chat</td>{cell}</tr>\n<tr><td>Desks</td><td>4</td></tr>\n</table>"
    assert read(tmp_path, text).blocks[0].text == f"Chat | {GAP}\nDesks | 4"


def test_what_is_shown_only_under_a_condition_is_a_gap(tmp_path):
    text = "Fee: {% if eu %}€5{% else %}$6{% endif %} a month\n"
    assert read(tmp_path, text).blocks[0].text == f"Fee: {GAP} a month"


def test_a_quotation_is_found_however_it_is_wrapped(tmp_path):
    document = read(tmp_path, "One.\n\nLeave is *25*\ndays.\n\n- Two\n")
    assert [document.line_of(x) for x in ("is 25  days", "Two", "26", "")] == [3, 6, None, None]


@pytest.mark.parametrize("text", ["", "<!-- nothing -->", "---\ntitle: x\n---\n"])
def test_a_page_may_be_empty(tmp_path, text):
    assert read(tmp_path, text).blocks == ()


def test_a_page_that_cannot_be_read_whole_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="nested too deeply"):
        read(tmp_path, "<div>" * 5000 + "x", "deep.html")
