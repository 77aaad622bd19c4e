"""Files of Wikidata's JSON: dumps, saved replies of its API, and SPARQL results."""

import json
import logging
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.facts.sources.entity_json import MISSHAPEN, Json, entity_records, reply_records, text
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.statements import (
    END,
    LANGUAGES,
    START,
    Statement,
    bare_date,
    facts_of,
    id_in,
    rank_in,
    rdf_date,
)
from factmorph.files import reading
from factmorph.records.facts import UNKNOWN, Entity, Fact, SourceRecord
from factmorph.tables.json_stream import JsonStream, Unclosed

_SUBJECT = ("subject", "item", "s")
_RELATION = ("relation", "predicate", "property", "p")
_OBJECT = ("object", "value", "o")
_PROPERTY_VARIABLE = re.compile(r"[Pp][1-9]\d*")
_STATEMENT = re.compile(r"http://www\.wikidata\.org/entity/statement/([QqPpLl]\d+)-.*")
_SPARQL_RESULTS = re.compile(r'\{\s*"(head|results)"\s*:\s*\{')
_ENTITY_KEYS = {"claims", "labels", "lemmas", "lastrevid"}
_REPLY_KEYS = {"entities": dict, "error": dict, "warnings": dict, "search": list, "questions": list}


def _entity_id(term: Json) -> str | None:
    """The entity that a term is, or is a statement about."""
    if term.get("type") != "uri":
        return None
    statement = _STATEMENT.fullmatch(term["value"])
    return statement[1].upper() if statement else id_in(term["value"])


class Results:
    """SPARQL results in JSON. The names of their variables say what they hold.

    Rows go in one at a time. Facts come out at the end, as ranks compare across rows.
    """

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE statements (subject, relation, statement)")

    def close(self) -> None:
        self._db.close()

    def add(self, row: Json) -> Iterator[Entity]:
        """Keep the row's statements, and yield the entities that it names."""
        for variable, term in row.items():
            if id_ := _entity_id(term):
                yield _named(id_, variable, row)
        subject = _id(_first(row, _SUBJECT))
        values = {name.upper(): row[name] for name in row if _PROPERTY_VARIABLE.fullmatch(name)}
        if (relation := _id(_first(row, _RELATION))) and relation.startswith("P"):
            values[relation] = _first(row, _OBJECT)
        for relation, term in values.items():
            value = _value(term, row, is_text=relation in self._options.text_relations)
            if subject and value and self._options.keeps(relation):
                statement = json.dumps(_statement(value, _is_time(term), row))
                self._db.execute(
                    "INSERT INTO statements VALUES (?, ?, ?)", (subject, relation, statement)
                )

    def facts(self) -> Iterator[Fact]:
        rows = self._db.execute("SELECT * FROM statements ORDER BY 1, 2")
        for (subject, relation), group in groupby(rows, itemgetter(0, 1)):
            yield from facts_of(subject, relation, [Statement(*json.loads(r[2])) for r in group])


def _statement(value: str, is_date: bool, row: Json) -> Statement:
    qualifiers = {
        key: [_value(row[name], {}) or UNKNOWN]
        for name, key in (("start", START), ("end", END))
        if name in row
    }
    rank = rank_in(row["rank"]["value"]) if "rank" in row else "normal"
    return Statement(value, rank, qualifiers, is_date)


def _first(row: Json, names: tuple[str, ...]) -> Json:
    return next((row[name] for name in names if name in row), {})


def _id(term: Json) -> str | None:
    if term.get("type") != "uri":
        return None
    return id_in(term["value"].replace("/prop/statement/", "/prop/direct/"))


def _is_time(term: Json) -> bool:
    return str(term.get("datatype")).endswith("#dateTime")


def _value(term: Json, row: Json, *, is_text: bool = False) -> str | None:
    if term.get("type") == "bnode" or "/.well-known/genid/" in term.get("value", ""):
        return UNKNOWN
    if _is_time(term) and "precision" in row and "calendar" in row:
        return rdf_date(term["value"], int(row["precision"]["value"]), row["calendar"]["value"])
    if _is_time(term):
        return bare_date(term["value"])
    return text(term["value"]).removeprefix("+") if is_text and term else _id(term)


def _named(id_: str, variable: str, row: Json) -> Entity:
    label, description, aliases = (
        _in_english(row.get(variable + suffix, {}))
        for suffix in ("Label", "Description", "AltLabel")
    )
    # The label service gives the id for a missing label. It joins aliases with commas, which
    # names hold too: splitting would make "Texas" a name of Paris, Texas.
    return Entity(
        id_,
        "" if label == id_ else label,
        description,
        (aliases,) if aliases and "," not in aliases else (),
    )


def _in_english(term: Json) -> str:
    return text(term.get("value", "")) if term.get("xml:lang", "en") in LANGUAGES else ""


_log = logging.getLogger(__name__)


def is_wikidata_json(path: Path, options: ReadOptions) -> bool:
    """Whether the first record is Wikidata's, rather than a row of a user's table."""
    with reading(path, encoding=options.encoding) as stream:
        document = JsonStream(stream, path)
        if document.starts_with(_SPARQL_RESULTS):
            return True
        _, first = next(document.records(), (0, None))
    if not isinstance(first, dict):
        return False
    is_reply = any(isinstance(first.get(key), kind) for key, kind in _REPLY_KEYS.items())
    return is_reply or not _ENTITY_KEYS.isdisjoint(first)


def read_wikidata_json(path: Path, options: ReadOptions) -> Iterator[SourceRecord]:
    with reading(path, encoding=options.encoding) as stream, closing(Results(options)) as results:
        document = JsonStream(stream, path)
        is_sparql = document.starts_with(_SPARQL_RESULTS)
        values = (
            document.records_under(("results", "bindings")) if is_sparql else document.records()
        )
        try:
            for line, value in values:
                try:
                    yield from (
                        results.add(value) if is_sparql else _records(value, options, results)
                    )
                except InvalidInput as error:
                    raise InvalidInput(f"{path} {error}") from None
                except MISSHAPEN as error:
                    raise InvalidInput(
                        f"{path}, line {line}: this is not shaped as Wikidata's JSON "
                        f"({type(error).__name__}: {error}). Download it again."
                    ) from None
        except Unclosed:
            # Each entity in a slice of a dump is whole. Half of a query's results are not.
            if is_sparql:
                raise
            _log.warning("%s has no closing ], so it is read as a slice of a dump.", path)
        yield from results.facts()


def _records(value: Any, options: ReadOptions, results: Results) -> Iterator[SourceRecord]:
    if "id" in value:
        yield from entity_records(value, options)
    elif "error" in value:
        cause = value["error"].get("info")
        raise InvalidInput(f"is an error from Wikidata's API ({cause!r}). Make the request again.")
    elif "truncated" in str(value.get("warnings", "")):
        raise InvalidInput("is a reply that Wikidata's API truncated. Ask for fewer entities.")
    elif "search" in value:
        for hit in value["search"]:
            label, description = (text(hit.get(key, "")) for key in ("label", "description"))
            yield Entity(text(hit["id"]), label, description)
    elif "questions" in value:
        # QALD keeps the results of each question's query.
        for answer in (answer for entry in value["questions"] for answer in entry["answers"]):
            for row in answer.get("results", {}).get("bindings", ()):
                yield from results.add(row)
    elif "entities" in value or "warnings" not in value:
        yield from reply_records(value["entities"], options)
