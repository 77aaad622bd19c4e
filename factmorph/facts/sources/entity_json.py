"""One entity in Wikidata's JSON, as dumps and the API give it."""

from collections.abc import Iterator, Mapping
from typing import Any

from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.statements import (
    LANGUAGES,
    QUALIFIERS,
    VALUED_QUALIFIERS,
    Statement,
    facts_of,
    json_date,
)
from factmorph.records.facts import UNKNOWN, Entity, Redirect, SourceRecord

Json = Mapping[str, Any]

MISSHAPEN = (AttributeError, IndexError, KeyError, TypeError, ValueError)
"""What reading raises on JSON that is not shaped as Wikidata's."""

_DATATYPES = frozenset({"wikibase-item", "wikibase-property", "wikibase-lexeme", "time"})
_VALUE_TYPES = frozenset({"wikibase-entityid", "time"})
_ID_PREFIXES = {"item": "Q", "property": "P", "lexeme": "L"}


def reply_records(entities: Json, options: ReadOptions) -> Iterator[SourceRecord]:
    """The records in the `entities` of a reply, whose keys are the ids that were asked for."""
    for asked, entity in entities.items():
        if "missing" in entity:
            continue
        if asked != entity["id"]:
            yield Redirect(text(asked), text(entity["id"]))
        yield from entity_records(entity, options)


def entity_records(entity: Json, options: ReadOptions) -> Iterator[SourceRecord]:
    if "redirects" in entity:
        yield Redirect(text(entity["redirects"]["from"]), text(entity["redirects"]["to"]))
    subject = text(entity["id"])
    yield _named(subject, entity)
    # Wikibase writes an empty map as [].
    for relation, claims in (entity.get("claims") or entity.get("statements") or {}).items():
        if options.keeps(relation) and (relation in options.text_relations or _is_read(claims)):
            yield from facts_of(subject, text(relation), [_statement(claim) for claim in claims])


def text(value: Any) -> str:
    """A value that must be text, and whole: JSON can escape half of a character."""
    str.encode(value)
    return str(value)


def _named(subject: str, entity: Json) -> Entity:
    label = _term(entity.get("labels") or entity.get("lemmas") or {})
    by_language = entity.get("aliases") or {}
    aliases = [text(alias["value"]) for code in LANGUAGES for alias in by_language.get(code, ())]
    return Entity(
        subject,
        label,
        _term(entity.get("descriptions") or {}),
        tuple(alias for alias in dict.fromkeys(aliases) if alias != label),
        sitelinks=len(entity["sitelinks"]) if "sitelinks" in entity else None,
        revision=int(str(entity["lastrevid"])[:18]) if "lastrevid" in entity else None,
    )


def _term(by_language: Json) -> str:
    return next((text(by_language[code]["value"]) for code in LANGUAGES if code in by_language), "")


def _is_read(claims: list[Json]) -> bool:
    """Whether the property's values are entities or times. Older files give no `datatype`."""
    for claim in claims:
        snak = claim["mainsnak"]
        if "datatype" in snak:
            return snak["datatype"] in _DATATYPES
        if "datavalue" in snak:
            return snak["datavalue"]["type"] in _VALUE_TYPES
    return bool(claims)


def _statement(claim: Json) -> Statement:
    snak, qualifiers = claim["mainsnak"], {}
    for key, snaks in (claim.get("qualifiers") or {}).items():
        if key in QUALIFIERS and (given := [s for s in snaks if s["snaktype"] != "novalue"]):
            qualifiers[key] = [_value(s) or UNKNOWN for s in given if key in VALUED_QUALIFIERS]
    is_date = "datavalue" in snak and snak["datavalue"]["type"] == "time"
    return Statement(_value(snak), claim.get("rank", "normal"), qualifiers, is_date)


def _value(snak: Json) -> str | None:
    if snak["snaktype"] != "value":
        return None if snak["snaktype"] == "novalue" else UNKNOWN
    kind, value = snak["datavalue"]["type"], snak["datavalue"]["value"]
    if kind == "wikibase-entityid":
        return text(value.get("id") or f"{_ID_PREFIXES[value['entity-type']]}{value['numeric-id']}")
    if kind == "time":
        return json_date(value["time"], value["precision"])
    if kind == "quantity" and value["unit"] == "1":
        return text(value["amount"]).removeprefix("+")
    if kind == "monolingualtext" and value["language"] in LANGUAGES:
        return text(value["text"])
    return text(value) if kind == "string" else UNKNOWN
