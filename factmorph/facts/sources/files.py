"""Reading files of any supported format into facts and entities."""

from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from pathlib import Path

from factmorph.documents import is_document
from factmorph.errors import InvalidInput
from factmorph.facts.base import is_fact_base, read_fact_base
from factmorph.facts.sources.drafted import held_to_pages, is_drafted_table, read_drafted
from factmorph.facts.sources.fact_tables import is_wide, may_be_entities, read_fact_table
from factmorph.facts.sources.joins import joined
from factmorph.facts.sources.joins.agreement import Cells
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.pages import read_pages
from factmorph.facts.sources.rdf import RDF_FORMATS, read_rdf
from factmorph.facts.sources.sheets.grids import read_tables
from factmorph.facts.sources.wikidata_json import is_wikidata_json, read_wikidata_json
from factmorph.files import content_suffix, reading_bytes
from factmorph.records.facts import SourceRecord
from factmorph.tables import is_json


def read_files(paths: Iterable[Path], options: ReadOptions | None = None) -> Iterator[SourceRecord]:
    """Stream the records of the files. A table's header tells which kind it holds."""
    options = options or ReadOptions()
    paths = list({path.resolve(): path for path in paths}.values())
    if pages := list(filter(names_pages, paths)):
        paths = [path for path in paths if path not in pages]
        yield from read_pages(pages, options)
    # A mistyped name must not wait for hours behind a dump.
    for path in paths:
        if path.is_fifo() or path.is_char_device():
            raise InvalidInput(f"{path} is a pipe or a device. Save it to a file, and import that.")
        with reading_bytes(path):
            pass
    drafted = [
        x for x in paths if _is_a_table(x, options) and is_drafted_table(x, options.encoding)
    ]
    for path in drafted:
        yield from held_to_pages(read_drafted(path, options.encoding).rows, pages, options.encoding)
    paths = [path for path in paths if path not in drafted]
    wide, cells = _wide(paths, options) if options.wide else [], Cells()
    tables = [table for path in wide for table in read_tables(path, options)]
    yield from joined(tables, options, cells if tables[1:] or paths[1:] else None)
    is_checked = options.wide and len(paths) > 1
    for path in filterfalse(wide.__contains__, sorted(paths) if is_checked else paths):
        records = _read_file(path, options)
        first = next(records, None)
        if first is None:
            wanted = "catalogue relations" if options.catalogue_only else "Wikidata entities"
            raise InvalidInput(f"{path} holds no {wanted}. Name another file.")
        records = chain([first], records)
        yield from cells.checking(records, path) if is_checked else records


def names_pages(path: Path) -> bool:
    """A folder or a document. A .txt file that is named by itself is a table."""
    return path.is_dir() or (is_document(path) and content_suffix(path) not in (".txt", ".text"))


def _read_file(path: Path, options: ReadOptions) -> Iterator[SourceRecord]:
    if is_fact_base(path):
        return read_fact_base(path)
    if content_suffix(path) in RDF_FORMATS:
        return read_rdf(path, options)
    if is_json(path) and is_wikidata_json(path, options):
        return read_wikidata_json(path, options)
    return read_fact_table(path, options)


def _wide(paths: list[Path], options: ReadOptions) -> list[Path]:
    """A list of ids and names labels the facts of a fact table, and joins other wide tables."""
    tables = [path for path in paths if _is_a_table(path, options)]
    wide = [path for path in tables if is_wide(path, options)]
    lists = [
        path
        for path in tables
        if paths[1:] and content_suffix(path) != ".xlsx" and may_be_entities(path, options)
    ]
    if any(path not in wide + lists for path in paths):
        return [path for path in wide if path not in lists]
    return paths if wide else []


def _is_a_table(path: Path, options: ReadOptions) -> bool:
    if is_fact_base(path) or content_suffix(path) in RDF_FORMATS:
        return False
    return not (is_json(path) and is_wikidata_json(path, options))
