"""The starter facts: a small, model-written fact base, so that a first run needs no download."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from factmorph.facts.sources.files import read_files
from factmorph.records.facts import WIKIDATA_ID, Entity, SourceRecord


def starter_records() -> Iterator[SourceRecord]:
    """The entities, and the facts of each category's table."""
    return read_files(sorted(Path(__file__).parent.glob("*.tsv")))


@cache
def starter_ids() -> frozenset[str]:
    entities = read_files([Path(__file__).with_name("entities.tsv")])
    return frozenset(entity.id for entity in entities if isinstance(entity, Entity))


def is_general_knowledge(id_: str) -> bool:
    """Whether an entity is Wikidata's or of the starter facts, and so not the user's own."""
    return bool(WIKIDATA_ID.fullmatch(id_)) or id_ in starter_ids()
