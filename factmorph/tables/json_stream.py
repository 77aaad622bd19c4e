"""JSON of any size, one record at a time: JSON Lines, arrays, and arrays inside objects."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, reading, too_large
from factmorph.tables.rows import Header, Layout, NoHeader, Row, find_header

_CHUNK = 1 << 18
_SPACE = re.compile(r"[\s\ufeff]*")
# More than the longest number or keyword, so that none is taken for whole at the end of a chunk.
_LOOKAHEAD = 256
_decode = json.JSONDecoder().raw_decode


class Unclosed(InvalidInput):
    """The file ends between two records of an array."""


class JsonStream:
    def __init__(self, stream: IO[str], path: Path) -> None:
        self._stream, self._path = stream, path
        self._text, self._at = "", 0
        self._counted_to, self._line = 0, 1
        self._exhausted = False

    def starts_with(self, pattern: re.Pattern[str]) -> bool:
        return bool(self._peek() and pattern.match(self._text, self._at))

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each top-level value, or each item of it if it is an array, with its line."""
        while next_character := self._peek():
            if next_character == "[":
                yield from self._items()
            else:
                yield self._line_here(), self._value()
            self._take(",")

    def records_under(self, keys: Sequence[str]) -> Iterator[tuple[int, Any]]:
        """The items of the array that these keys lead to, in each top-level object."""
        while self._peek():
            yield from self._items_under(keys)

    def _items_under(self, keys: Sequence[str]) -> Iterator[tuple[int, Any]]:
        if not keys:
            yield from self._items()
            return
        self._expect("{")
        while not self._take("}"):
            key = self._value()
            self._expect(":")
            if key == keys[0]:
                yield from self._items_under(keys[1:])
            else:
                self._value()
            self._take(",")

    def _items(self) -> Iterator[tuple[int, Any]]:
        self._expect("[")
        while not self._take("]"):
            if not self._peek():
                raise Unclosed(f"{self._path} is cut off: it has no closing ]. Get the whole file.")
            yield self._line_here(), self._value()
            self._take(",")

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                ran_out = error.pos > len(self._text) - _LOOKAHEAD or "Unterminated" in error.msg
                if self._exhausted or not ran_out:
                    raise self._malformed(error.msg, error.pos) from None
                pending = len(self._text) - self._at
                if pending > MAX_RECORD:
                    raise too_large(self._where()) from None
                self._read_more(min(2 * pending, MAX_RECORD + 1 - pending))
            except RecursionError:
                raise InvalidInput(f"{self._where()}: the JSON is nested too deeply.") from None
            except ValueError:
                raise InvalidInput(f"{self._where()}: a number has too many digits.") from None
            else:
                self._at = end
                return value

    def _peek(self) -> str:
        """Move to the next character that is no space, and return it. Empty at the end."""
        skipped = 0
        while skipped <= MAX_RECORD:
            if space := _SPACE.match(self._text, self._at):
                skipped += space.end() - self._at
                self._at = space.end()
            if self._exhausted or len(self._text) - self._at >= _LOOKAHEAD:
                return self._text[self._at : self._at + 1]
            self._read_more(_CHUNK)
        raise too_large(self._where())

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _expect(self, character: str) -> None:
        if not self._take(character):
            raise self._malformed(f"Expecting {character!r}", self._at)

    def _read_more(self, size: int) -> None:
        # Reading on to the end of the line seldom leaves half a record to be parsed twice.
        more = self._stream.read(max(size, _CHUNK)) + self._stream.readline(8 * _CHUNK)
        self._exhausted = not more
        self._line_here()
        self._text, self._at, self._counted_to = self._text[self._at :] + more, 0, 0

    def _line_here(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def _where(self) -> str:
        return f"{self._path}, line {self._line_here()}"

    def _malformed(self, cause: str, position: int) -> InvalidInput:
        if self._exhausted and (not self._text[position:].strip() or "Unterminated" in cause):
            return InvalidInput(f"{self._where()}: the JSON is cut off. Get the whole file.")
        below = self._text.count("\n", self._at, position)
        there = f"on line {self._line_here() + below}" if below else "there"
        found = self._text[position : position + 30].partition("\n")[0]
        return InvalidInput(
            f"{self._where()}: this is not valid JSON ({cause.removesuffix(' at')}"
            f"{f' at {found!r}' if found.strip() else ''}). Mend it {there}, "
            "or give the file the ending of its format, such as .csv."
        )


def read_objects(path: Path, layouts: Sequence[Layout], encoding: str) -> Iterator[Row]:
    with reading(path, encoding=encoding) as stream:
        yield from as_rows(JsonStream(stream, path).records(), path, layouts)


def as_rows(
    records: Iterable[tuple[int, Any]], path: Path, layouts: Sequence[Layout]
) -> Iterator[Row]:
    """Each record comes with its line. Those that share one are told by their place."""

    @lru_cache(maxsize=256)
    def header_for(keys: tuple[str, ...], where: str) -> Header | None:
        return find_header(keys, layouts, where)

    def rows_of(record: Any, number: int, where: str, *around: list[str]) -> Iterator[Row]:
        for cells in layouts[-1].rows_in(record):
            if not isinstance(cells, dict):
                raise InvalidInput(f"{where} {number}: each row must be a JSON object, in {{ }}.")
            if (header := header_for(tuple(cells), where)) is None:
                raise NoHeader(f"{where} {number}", [*around, list(cells)], layouts)
            yield header.row(number, list(cells.values()))

    def is_a_row(record: Any) -> bool:
        inner = islice(layouts[-1].rows_in(record), 1)
        return not layouts[0].any_columns and any(header_for((*x,), by_line) for x in inner)

    by_line, by_item = f"{path}, line", f"{path}, item"
    previous_line = 0
    for count, (line, record) in enumerate(records, 1):
        items = _wrapped(record) if count == 1 else None
        if items and not is_a_row(record):
            for number, item in enumerate(items, 1):
                yield from rows_of(item, number, by_item, *([list(record)] * (number == 1)))
        elif line == previous_line:
            yield from rows_of(record, count, by_item)
        else:
            yield from rows_of(record, line, by_line)
        previous_line = line


def _wrapped(record: Any) -> list[Any] | None:
    """The rows inside an object such as {"version": 2, "questions": [...]}."""
    values = record.values() if isinstance(record, dict) else ()
    lists = [value for value in values if isinstance(value, list) and value]
    tables = [items for items in lists if isinstance(items[0], dict)]
    return tables[0] if len(tables) == 1 else None
