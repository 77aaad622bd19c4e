"""What a standard writer wrote is read back cell for cell. Anything else is read or refused."""

import csv
import gzip
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmorph.errors import InvalidInput
from factmorph.tables import json_stream, read_sheets, read_table
from factmorph.tables.rows import WIDE, Layout
from tests.properties import seeded

COLUMNS = ("subject", "relation", "object")
FACTS = Layout("facts", required=COLUMNS)
SYNTAX = st.sampled_from([*",;\t\n\"'\\# {}[]:|é😀\u2028\x85", "\r\n", '""', "e\u0301", "1.0"])
CELLS = st.builds(
    lambda before, after: f"{''.join(before)}x{''.join(after)}",
    *[st.lists(SYNTAX | st.characters(categories=["L", "N", "P", "S"]), max_size=3)] * 2,
)
ROWS = st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4)
DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t"),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)
SAVING = st.tuples(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def saved(path, text, saving):
    encoding, zipped = saving
    path = path.with_name(path.name + ".gz" * zipped)
    path.write_bytes((gzip.compress if zipped else bytes)(text.encode(encoding)))
    return path, encoding.removesuffix("-sig")


def delimited(rows, dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def tidy(rows):
    return [[unicodedata.normalize("NFC", cell).strip() for cell in row] for row in rows]


def cells(path, encoding, layout, columns=COLUMNS):
    rows = read_table(path, [layout], encoding=encoding)
    return [[row.text(column) for column in columns] for row in rows]


@seeded(25)
@given(ROWS, DIALECTS, SAVING, st.permutations(range(3)), st.booleans())
def test_delimited_text_in_any_dialect_and_column_order(
    folder, rows, dialect, saving, order, title
):
    table = [[row[at] for at in order] for row in ([name.title() for name in COLUMNS], *rows)]
    text = delimited([["Our facts"], []] * title + table, dialect)
    assert cells(*saved(folder / "facts.csv", text, saving), FACTS) == tidy(rows)


@seeded(25)
@given(
    ROWS, st.sampled_from(["lines", "array", "wrapped"]), SAVING, st.booleans(), st.integers(1, 9)
)
def test_json_in_any_shape_wherever_its_chunks_end(folder, rows, shape, saving, escaped, chunk):
    # Without the padding, the reader's lookahead would take in the whole file at once.
    objects = [dict(zip(COLUMNS, row, strict=True), note="." * 200) for row in rows]
    values = {"lines": objects, "array": [objects], "wrapped": [{"v": 1, "facts": objects}]}[shape]
    indent = None if shape == "lines" else 1
    text = "\n".join(json.dumps(each, ensure_ascii=escaped, indent=indent) for each in values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        assert cells(*saved(folder / "facts.json", text, saving), FACTS) == tidy(rows)


@seeded(25)
@given(ROWS, DIALECTS, SAVING, st.booleans())
def test_a_wide_table_keeps_its_own_columns(folder, rows, dialect, saving, title):
    names = ["Product", "Price (€)", "Made in"]
    text = delimited([["Spring range"], []] * title + [names, *rows], dialect)
    path, encoding = saved(folder / "wide.csv", text, saving)
    sheets = read_sheets(path, encoding=encoding, names=())
    lines = [line.cells for sheet in sheets for line in sheet.lines]
    assert tidy(lines[title:]) == tidy([names, *rows])


DEBRIS = [b'{"subject":"a","relation":"b","object":', b"subject,relation,object\n", b"\xff\xfe"]
DEBRIS += [b"null", b"1e999", b'"\\ud800"', *(bytes([byte]) for byte in b'",;\t\r\n{}[]:a\0\xe9')]


@seeded(35)
@given(st.lists(st.sampled_from(DEBRIS), max_size=12).map(b"".join) | st.binary())
def test_any_bytes_give_rows_or_an_error_that_names_the_file(folder, content):
    for name in ("debris.csv", "debris.json"):
        (folder / name).write_bytes(content)
        for layout in (FACTS, WIDE):
            try:
                assert cells(folder / name, "utf-8", layout)
            except InvalidInput as error:
                assert name in str(error)


@seeded(25)
@given(ROWS, st.data())
def test_a_json_array_that_was_cut_short_is_never_taken_for_whole(folder, rows, data):
    text = json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in rows])
    (folder / "cut.json").write_text(text[: data.draw(st.integers(0, len(text) - 1))])
    with pytest.raises(InvalidInput):
        cells(folder / "cut.json", "utf-8", FACTS)
