"""Reading pages into blocks."""

import pytest

from factmorph import generate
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


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("a.md", "{{< comment >}}\nMargin: 40%\n{{< /comment >}}"),
        ("a.md", "{{% comment %}}Margin: 40%{{% /comment %}}"),
        ("a.md", "{{< highlight yaml >}}\nretries: 5\n{{< /highlight >}}"),
        ("a.md", "{# See #12. Margin: 40% #}"),
        ("a.mdx", "{/*\n- **Margin**: 40%\n\n" + "More. " * 500 + "*/}"),
        ("a.mdx", "export const plan = {\n  margin: 40,\n};"),
        ("a.html", '<div class="note hidden">Margin: 40%</div><p class="d-none">Cost: $2</p>'),
        ("a.html", '<p style="visibility: hidden">Cost: $2</p><b class="line-through">$8</b>'),
        ("a.rst", ".. Margin: 40%\n\n..\n   Cost: $2\n\n   Staff: 3"),
        ("a.rst", ".. code-block:: yaml\n\n   retries: 5"),
    ],
    ids=lambda text: text[:20],
)
def test_what_a_site_does_not_show_as_text_is_not_read(tmp_path, name, hidden):
    document = read(tmp_path, f"{hidden}\n\nShown.\n", name)
    assert [(x.line, x.text) for x in document.blocks] == [(hidden.count("\n") + 3, "Shown.")]


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("a.md", "One <!-- ours:\n\nMargin: 40%\n\n--> two.", ["One two."]),
        ("a.md", "Type `<!--`.\n\nThen `-->`.", ["Type <!--.", "Then -->."]),
        ("a.html", '<p class="hidden md:block">Wide</p>', ["Wide"]),
        ("a.html", '<p>10<sup><a href="#note">1</a></sup></p>', ["10"]),
        ("a.html", "<p>$19<sup>99</sup></p>", [f"$19{GAP}"]),
        ("a.rst", "Set::\n\n   retries: 5\n\n.. note::\n\n   Hi", ["Set::", ".. note::", "Hi"]),
    ],
)
def test_the_text_beside_such_markup_stays(tmp_path, name, text, shown):
    assert [block.text for block in read(tmp_path, text, name).blocks] == shown


@pytest.mark.parametrize(
    "front", ["---\ndraft: true\n---", "---\npublished: false\n---", "+++\ndraft = true\n+++"]
)
def test_unpublished_pages_are_not_read(tmp_path, front):
    (tmp_path / "_drafts").mkdir()
    (tmp_path / "_drafts" / "next.md").write_text("Price: $7\n")
    (tmp_path / "new.md").write_text(f"{front}\nPrice: $8\n")
    (tmp_path / "old.md").write_text("---\ndraft: false\n---\nPrice: $9\n")
    assert [x.text for page in read_documents(tmp_path) for x in page.blocks] == ["Price: $9"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Price: $9 %%was $7%%", [(1, "Price: $9")]),
        ("%%\nPrice: $7\n\n```\nx\n```\n%%\n\nPrice: $9", [(9, "Price: $9")]),
        ("```\n%%time\n```\n\nPrice: $9\n\n```\n%%time\n```", [(5, "Price: $9")]),
        ("Type `%%` or `%%`, for 5%% or 9%%", [(1, "Type %% or %%, for 5%% or 9%%")]),
        ("Up to %%SEATS%% seats", [(1, f"Up to {GAP} seats")]),
    ],
)
def test_obsidians_comments_are_not_read(tmp_path, text, shown):
    assert [(block.line, block.text) for block in read(tmp_path, text).blocks] == shown


def test_an_unpublished_page_is_warned_of_once(tmp_path, caplog):
    pages = tmp_path / "pages"
    pages.mkdir()
    (pages / "new.md").write_text("---\ndraft: true\n---\nPrice: $8\n")
    (pages / "old.md").write_text("|Plan|Price|\n|-|-|\n|Solo|$5|\n|Team|$9|\n")
    generate(facts=pages, output=tmp_path / "suite.jsonl")
    assert caplog.text.count("not published") == 1


def test_the_label_of_a_tab_is_a_heading(tmp_path):
    text = '<Tabs>\n<TabItem value="a" label="Free">\n\n- Seats: 1\n\n</TabItem>\n</Tabs>\n\nEnd.'
    headings = [block.headings for block in read(tmp_path, text, "plans.mdx").blocks]
    assert headings == [("plans", "Free"), ("plans",)]
