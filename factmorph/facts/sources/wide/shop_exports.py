"""A shop system's export as a plain table, in which each variant has its name and its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.wide.row_names import qualified
from factmorph.records.facts import UNKNOWN
from factmorph.terminal import clipped

Cells = dict[str, str]
"""A row, by its headings in lower case."""


class Shop(NamedTuple):
    """The headings of an export, in lower case. The patterns match whole headings."""

    name: str
    signs: tuple[str, ...]
    """Patterns that each match some heading."""
    title: str
    option: str
    """With a slot for its number, the start of the headings of an option's name and value."""
    own: str
    """What a variant never takes from its product."""
    unpublished: dict[str, tuple[str, ...]]
    bookkeeping: str


SHOPS = (
    Shop(
        "Shopify",
        signs=("(url )?handle", "title", "option1 value|variant .*"),
        title="title",
        option="option{}",
        own=r"(?!(title|vendor|type|product category|status|published.*)$|.*\.metafields\.).*",
        unpublished={
            **dict.fromkeys(("published", "published on online store"), ("false",)),
            "status": ("draft", "archived"),
        },
        bookkeeping=r"tags|published.*|status|gift card|option\d linked to|included / .*"
        r"|(variant )?(inventory .*|fulfillment service|requires shipping|taxable|weight unit.*)"
        r"|charge tax|continue selling .*|(compare.at )?price / .*|body .*|description"
        r"|unit price .*",
    ),
    Shop(
        "WooCommerce",
        signs=("type", "name", "regular price", r"parent|attribute 1 name|visibility in catalog"),
        title="name",
        option="attribute {}",
        own=r"id|sku|gtin.*|.*price.*|stock|in stock\?",
        unpublished={"published": ("0", "-1")},
        bookkeeping=r"type|published|is featured\?|visibility in catalog|(short )?description|tags"
        r"|low stock amount|sold individually\?|allow customer reviews\?|purchase note|position"
        r"|shipping class|download .*|parent|grouped products|upsells|cross-sells|button text"
        r"|attribute \d+ (visible|global|default)",
    ),
)
_HEADINGS = {
    **dict.fromkeys(("grams", "weight value (grams)"), "Weight (g)"),
    **dict.fromkeys(("compare at price", "compare-at price"), "Original price"),
    "date sale price starts": "Sale start date",
    "date sale price ends": "Sale end date",
}
_METAFIELD = re.compile(r" \(product\.metafields\.[^()]*\)$")
_MOST_OPTIONS = 30


class Export(NamedTuple):
    table: Table
    written: tuple[str, ...]
    """The table's headings as the file has them."""
    layout: str = ""
    bookkeeping: tuple[str, ...] = ()
    """The headings of the columns that only the shop system reads."""


def read_export(table: Table) -> Export:
    """Any other table stays as it is, but for headings that were taken over from an export."""
    keys = list(map(spelling, table.headings))
    fitting = (x for x in SHOPS if all(any(re.fullmatch(s, k) for k in keys) for s in x.signs))
    if not (shop := next(fitting, None)):
        return Export(_with_plain_headings(table), table.headings)
    rows = list(_variants(table, keys, shop))
    hidden = [
        x for x in rows if any(x[1].get(k, "").lower() in v for k, v in shop.unpublished.items())
    ]
    # A file that is still to be published is all drafts.
    gone = {row.number for row, *_ in hidden} if len(hidden) < len(rows) else set()
    of_options = re.compile(shop.option.format(r"\d+") + r" (name|value(\(s\))?)")
    kept = {k: x for k, x in zip(keys, table.headings, strict=True) if not of_options.fullmatch(k)}
    options = {name.lower(): name for *_, x in rows for name in x if x[name] != UNKNOWN}
    headings = kept | {key: name for key, name in options.items() if key not in kept}
    plain = []
    for row, cells, chosen in (x for x in rows if x[0].number not in gone):
        cells = cells | {name.lower(): value for name, value in chosen.items()}
        plain.append(row._replace(cells=tuple(_cell(k, cells.get(k, "")) for k in headings)))
    written, notes = tuple(headings.values()), table.notes
    if gone:
        names = dict.fromkeys(cells[shop.title] for row, cells, _ in hidden)
        notes += (f"Left out, as they are not published: {clipped(', '.join(names), 200)}.",)
    headings[shop.title] = "Product"
    table = replace(table, headings=tuple(headings.values()), rows=tuple(plain), notes=notes)
    return Export(
        _with_plain_headings(table),
        written,
        f"a {shop.name} export",
        tuple(_plain(x) for key, x in kept.items() if re.fullmatch(shop.bookkeeping, key)),
    )


def _variants(table: Table, keys: list[str], shop: Shop) -> Iterator[tuple[TableRow, Cells, Cells]]:
    """Each row that stands for something on sale, with its cells and its options by name."""
    rows = [dict(zip(keys, row.cells, strict=True)) for row in table.rows]
    products = _products(rows)
    inherited = [key for key in keys if not re.fullmatch(shop.own, key)]
    options = [_options(x, product, shop) for x, product in zip(rows, products, strict=True)]
    variants: dict[int, list[tuple[Cells, Cells]]] = defaultdict(list)
    for cells, product, chosen in zip(rows, products, options, strict=True):
        variants[id(product)] += [(cells, chosen)] if chosen else []
    has_a_row = "parent" in keys
    for row, cells, product, chosen in zip(table.rows, rows, products, options, strict=True):
        if product is not cells and not chosen and not has_a_row:
            continue  # It only adds an image.
        filled = cells | {key: product[key] for key in inherited if not cells[key]}
        has_variants = len(variants[id(product)]) > 1
        if product is cells and has_variants and not has_a_row:
            yield row, *_whole_product(product, variants[id(product)], inherited)
        if product is cells and has_a_row and has_variants:
            filled |= {key: UNKNOWN for key in keys if "price" in key and not cells[key]}
        elif chosen and (has_variants or product is not cells):
            filled[shop.title] = qualified(product[shop.title], chosen.items())
            # The name holds these, so they are not asked.
            in_the_name = dict.fromkeys(chosen, UNKNOWN)
            chosen = (_options(product, product, shop) if has_a_row else {}) | in_the_name
        yield row, filled, chosen


def _whole_product(
    product: Cells, variants: list[tuple[Cells, Cells]], inherited: list[str]
) -> tuple[Cells, Cells]:
    """It has what all its variants have, and comes in each of their options."""
    cells = {
        key: cell if key in inherited or all(x[key] == cell for x, _ in variants) else UNKNOWN
        for key, cell in product.items()
    }
    offered = {
        name: ", ".join(dict.fromkeys(chosen[name] for _, chosen in variants if name in chosen))
        for name in variants[0][1]
    }
    return cells, offered


def _products(rows: list[Cells]) -> list[Cells]:
    """For each row, that of its product: the first with its handle, or the one that it names."""
    known: dict[str, Cells] = {}
    for cells in rows:
        handle = cells.get("handle") or cells.get("url handle")
        for key in [handle] if handle else (cells.get("sku"), f"id:{cells.get('id')}"):
            known.setdefault(key or "", cells)
    known.pop("", None)
    keys = (x.get("handle") or x.get("url handle") or x.get("parent", "") for x in rows)
    return [known.get(key, cells) for key, cells in zip(keys, rows, strict=True)]


def _options(cells: Cells, product: Cells, shop: Shop) -> Cells:
    found = {}
    for start in map(shop.option.format, range(1, _MOST_OPTIONS)):
        if f"{start} name" not in cells:
            break
        name = cells[f"{start} name"] or product[f"{start} name"]
        value = cells.get(f"{start} value") or cells.get(f"{start} value(s)")
        if name and value and value != "Default Title":
            found["Variant" if name == "Title" else name] = value
    return found


def _cell(key: str, cell: str) -> str:
    """A product is in each category of "Clothing > Hoodies". A weight of 0 was never entered."""
    if key in ("categories", "product category"):
        return "|".join(
            reversed(re.split(r" > |(?<!\\), " if key == "categories" else " > ", cell))
        )
    if {*cell.lower().split(", ")} == {"yes", "no"}:
        return UNKNOWN  # Some of its variants have it.
    return "" if "grams" in key and not cell.strip("0.") else cell


def _with_plain_headings(table: Table) -> Table:
    plain = list(map(_plain, table.headings))
    uses = Counter(heading.lower() for heading in plain)
    pairs = zip(plain, table.headings, strict=True)
    return replace(
        table, headings=tuple(new if uses[new.lower()] == 1 else old for new, old in pairs)
    )


def _plain(heading: str) -> str:
    short = re.sub(
        r"(?i)^variant[ _](?=grams|price|compare|weight$)", "", _METAFIELD.sub("", heading)
    )
    return _HEADINGS.get(spelling(short), short)
