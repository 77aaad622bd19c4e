"""Getting a hunt ready, so that a mistake in its files is found before any call is paid for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factmorph.api.files import listed_paths
from factmorph.api.worlds import load_world
from factmorph.errors import InvalidInput
from factmorph.records.suites import Provenance
from factmorph.rules.process import start_prolog
from factmorph.rules.rule_files import blaming
from factmorph.runs.hunts import Hunter, hunter_for
from factmorph.runs.selection import Selection
from factmorph.settings.jobs import Hunting
from factmorph.suites.provenance import lacking, read_provenance, reading_options


@contextmanager
def opening_hunter(hunting: Hunting, selection: Selection, seed: int | None) -> Iterator[Hunter]:
    if selection.info.shard:
        raise InvalidInput(
            "A hunt needs the whole run. Merge the shards, then run the suite into the merged "
            "folder with --reuse --hunt N."
        )
    suite = selection.info.source
    if provenance := read_provenance(Path(suite)) if suite else None:
        _check_against_sidecar(hunting, str(suite), provenance)
    with start_prolog() as prolog, blaming(hunting.rules):
        reading = reading_options(provenance)
        world = load_world(hunting.facts, hunting.relations, hunting.exclude, **reading)
        yield hunter_for(hunting, selection, prolog, world, seed or 0)


def _check_against_sidecar(hunting: Hunting, suite: str, provenance: Provenance) -> None:
    """Without the suite's --exclude, a hunt would ask about the facts that were struck as wrong."""
    # With no --facts, the hunt itself tells whether the starter facts will do.
    for flag in ("relations", "rules", "exclude", *(["facts"] if hunting.facts else [])):
        if flags := lacking(provenance, {flag: listed_paths(getattr(hunting, flag))}):
            raise InvalidInput(f"{suite} was generated with {flags}. Give the hunt that too.")
