"""Wikidata's RDF, full or truthy, in N-Triples or Turtle.

A statement is spread over triples that may lie anywhere in the file, so the relevant ones go into
a scratch database and are put together at the end.
"""

import io
import logging
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from factmorph.errors import InvalidInput
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.statements import (
    DATE_QUALIFIERS,
    LANGUAGES,
    QUALIFIERS,
    Statement,
    bare_date,
    facts_of,
    id_in,
    rank_in,
    rdf_date,
)
from factmorph.files import content_suffix, reading_bytes
from factmorph.records.facts import UNKNOWN, Entity, Redirect, SourceRecord

RDF_FORMATS = {".nt": RdfFormat.N_TRIPLES, ".ttl": RdfFormat.TURTLE}
MAX_LINE = 8 << 20
MAX_NESTING = 100

_BLOCK = 1 << 16
_BRACKET = re.compile(rb"[()\[\]]")
_TEXT_IRI_OR_COMMENT = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"|<[^<>\s]*+>|#.*')
_WIKIDATA = "http://www.wikidata.org/"
_ENTITY_DATA = re.compile(r"https?://www\.wikidata\.org/wiki/Special:EntityData/(?=[QPL]\d+$)")
_PROPERTY = re.compile(r"http://www\.wikidata\.org/prop/((?:[a-z]+/)*)(P\d+)")
_ONTOLOGY = re.compile(r"http://wikiba\.se/ontology(?:-beta)?#(\w+)")
_ROLES = {
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://schema.org/description": "description",
    "http://www.w3.org/2004/02/skos/core#altLabel": "alias",
    "http://schema.org/version": "revision",
    "http://www.w3.org/2002/07/owl#sameAs": "redirect",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "type",
}
_PROPERTY_ROLES = {
    "direct/": "truthy",
    "": "claim",
    "statement/": "value",
    "statement/value/": "value node",
    "qualifier/": "qualifier",
    "qualifier/value/": "qualifier node",
}
_TIME_PARTS = ("timeValue", "timePrecision", "timeCalendarModel")
_NAME_ROLES = ("label", "description", "alias")
# Marks a time that is yet to be read, with its precision if the file gives one.
_TIME = "\n"


def read_triples(path: Path) -> Iterator[Quad]:
    with reading_bytes(path) as stream:
        checked = io.BufferedReader(_Checked(_blocks(stream, path)), _BLOCK)
        try:
            # Wikidata's own dumps hold addresses and language tags that are not strictly valid.
            yield from parse(checked, RDF_FORMATS[content_suffix(path)], lenient=True)
        except (SyntaxError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise InvalidInput(
                f"{path} is cut off or not valid RDF ({cause}). Download it again."
            ) from None


def _blocks(stream: IO[bytes], path: Path) -> Iterator[bytes]:
    """Whole lines. Deep nesting is refused here because it would crash the parser."""
    depth = 0
    while block := stream.read(_BLOCK):
        block += (rest_of_line := stream.readline(MAX_LINE))
        if len(rest_of_line) == MAX_LINE:
            raise InvalidInput(f"{path} has a line past the limit of {MAX_LINE >> 20} MiB.")
        syntax = _TEXT_IRI_OR_COMMENT.sub(b"", block).replace(b"<<", b"(").replace(b">>", b")")
        steps = (1 if bracket in b"([" else -1 for bracket in _BRACKET.findall(syntax))
        depths = list(accumulate(steps, initial=depth))
        if max(depths) > MAX_NESTING:
            raise InvalidInput(f"{path} is nested past the limit of {MAX_NESTING} levels.")
        depth = depths[-1]
        yield block.removeprefix(b"\xef\xbb\xbf")


class _Checked(io.RawIOBase):
    """The blocks as a file, which is what the parser reads."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)


_log = logging.getLogger(__name__)


_Part = tuple[str, str, str, str]
"""A node, the role of a triple about it, that triple's property or language, and its value."""


def read_rdf(path: Path, options: ReadOptions) -> Iterator[SourceRecord]:
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE parts (node, role, key, value)")
        db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", _parts(read_triples(path), options))
        db.execute("CREATE INDEX by_node ON parts (node)")
        graph = _Graph(db)
        # Ids start with a capital; the addresses of statements and values do not.
        about_entities = db.execute("SELECT * FROM parts WHERE node < 'a' ORDER BY node, rowid")
        for id_, parts in groupby(about_entities, itemgetter(0)):
            yield from graph.records(id_, parts)
        if graph.has_truthy_facts:
            _log.warning(
                "%s has truthy statements, which lack end dates, date precision and the mark "
                '"circa". A JSON or full RDF dump gives safer cases.',
                path,
            )


@lru_cache(maxsize=1 << 16)
def _role(predicate: str) -> tuple[str, str]:
    if match := _PROPERTY.fullmatch(predicate):
        role = _PROPERTY_ROLES.get(match[1], "")
        return ("", "") if "qualifier" in role and match[2] not in QUALIFIERS else (role, match[2])
    if (match := _ONTOLOGY.fullmatch(predicate)) and match[1] in (
        "rank",
        "sitelinks",
        *_TIME_PARTS,
    ):
        return match[1], ""
    return _ROLES.get(predicate, ""), ""


def _parts(triples: Iterable[Quad], options: ReadOptions) -> Iterator[_Part]:
    for triple in triples:
        role, key = _role(triple.predicate.value)
        if not role or (key and "qualifier" not in role and not options.keeps(key)):
            continue
        subject, term = triple.subject, triple.object
        if role in _NAME_ROLES:
            key = (term.language or "") if isinstance(term, Literal) else ""
            if key not in LANGUAGES:
                continue
        value = _value(role, term, is_text=key in options.text_relations)
        if value is not None and isinstance(subject, NamedNode) and (node := _node(subject.value)):
            yield node, role, key, value


def _node(iri: str) -> str | None:
    if iri.startswith(_WIKIDATA) and not _ENTITY_DATA.match(iri):
        return id_in(iri) or iri.removeprefix(_WIKIDATA)
    return _ENTITY_DATA.sub("", iri) if _ENTITY_DATA.match(iri) else None


def _value(role: str, term: object, *, is_text: bool) -> str | None:
    if isinstance(term, BlankNode):
        return UNKNOWN if role in ("truthy", "value", "qualifier") else None
    if not isinstance(term, NamedNode | Literal):
        return None
    text = term.value
    if role in ("claim", "value node", "qualifier node"):
        return _node(text)
    if role == "type":
        return "" if text.startswith(f"{_WIKIDATA}prop/novalue/") else None
    if role == "redirect":
        return id_in(text)
    if role not in ("truthy", "value", "qualifier"):
        return text
    if isinstance(term, NamedNode):
        return UNKNOWN if "/.well-known/genid/" in text else id_in(text)
    if term.datatype.value.endswith("#dateTime"):
        return _TIME + text
    return text.removeprefix("+") if is_text or role == "qualifier" else None


class _Graph:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.has_truthy_facts = False

    def records(self, id_: str, parts: Iterable[_Part]) -> Iterator[SourceRecord]:
        values = _by_role_and_key(parts)
        if targets := values.get(("redirect", "")):
            yield Redirect(id_, targets[0])
            return
        yield _named(id_, values)
        for (role, relation), found in values.items():
            if role == "claim":
                statements = filter(None, (self._statement(node, relation) for node in found))
                yield from facts_of(id_, relation, list(statements))
            elif role == "truthy" and ("claim", relation) not in values:
                self.has_truthy_facts = True
                yield from facts_of(id_, relation, [Statement(_bare(value)) for value in found])

    def _about(self, node: str) -> dict[tuple[str, str], list[str]]:
        return _by_role_and_key(self._db.execute("SELECT * FROM parts WHERE node = ?", (node,)))

    def _statement(self, node: str, relation: str) -> Statement | None:
        """None for a statement of a kind that is not read, such as an identifier."""
        about = self._about(node)
        values = about.get(("value", relation), [])
        if not values and ("type", "") not in about:
            return None
        is_date = bool(values) and values[0].startswith(_TIME)
        if is_date:
            values = self._dates(values, about.get(("value node", relation), []))
        qualifiers = {
            key: self._dates(found, about.get(("qualifier node", key), []))
            if key in DATE_QUALIFIERS
            else found
            for (role, key), found in about.items()
            if role == "qualifier"
        }
        rank = rank_in(about.get(("rank", ""), [""])[0])
        return Statement(values[0] if values else None, rank, qualifiers, is_date)

    def _dates(self, bare: list[str], nodes: list[str]) -> list[str]:
        """Times by their value nodes, which have precision and calendar, if the file has those."""
        dates = []
        for about in map(self._about, nodes):
            time, precision, calendar = (about.get((part, ""), [""])[0] for part in _TIME_PARTS)
            if _integer(precision) is not None:
                dates.append(rdf_date(time, int(precision), calendar))
        return dates if len(dates) >= len(bare) else list(map(_bare, bare))


def _by_role_and_key(parts: Iterable[_Part]) -> dict[tuple[str, str], list[str]]:
    values = defaultdict(list)
    for _, role, key, value in dict.fromkeys(parts):
        values[role, key].append(value)
    return dict(values)


def _bare(value: str) -> str:
    return bare_date(value.removeprefix(_TIME)) if value.startswith(_TIME) else value


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def _named(id_: str, values: dict[tuple[str, str], list[str]]) -> Entity:
    labels, descriptions, aliases = (
        [name for code in LANGUAGES for name in values.get((role, code), ())]
        for role in _NAME_ROLES
    )
    label = "".join(labels[:1])
    return Entity(
        id_,
        label,
        "".join(descriptions[:1]),
        tuple(alias for alias in dict.fromkeys(aliases) if alias != label),
        sitelinks=_integer(values.get(("sitelinks", ""), [""])[0]),
        revision=_integer(values.get(("revision", ""), [""])[0]),
    )
