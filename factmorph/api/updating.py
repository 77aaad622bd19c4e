"""What `generate --update` takes from the suite that it updates."""

from collections.abc import Container
from pathlib import Path

from factmorph.api.verifying import verifier_for
from factmorph.errors import InvalidInput
from factmorph.facts.world import World
from factmorph.facts.world.cells import Cell
from factmorph.files import StrPath
from factmorph.generators.updates import Update
from factmorph.records.suites import Provenance
from factmorph.suites import read_suite, sidecar_of
from factmorph.suites.provenance import Files, lacking, read_provenance


def earlier_provenance(suite: Path, files: Files) -> Provenance | None:
    """None if the suite's sidecar was not kept. `files` are the inputs given now, by flag."""
    if not (provenance := read_provenance(suite)):
        return None
    # Without it sound families would look stale, and the baseline would lose them.
    if flags := lacking(provenance, files):
        raise InvalidInput(
            f"{suite} was made with {flags}. Pass that again, or delete "
            f"{sidecar_of(suite).name} to update the suite without it."
        )
    return provenance


def begin_update(
    suite: Path, world: World, cells: Container[Cell], rules: StrPath | None
) -> Update:
    with verifier_for(world, rules) as verifier:
        update = Update(read_suite(suite, keyless=True), world, verifier)
    # A price list is the same table after every price has changed.
    is_same_table = update.has_drafted_rows or any(x in cells for x in update.changed_cells())
    if not is_same_table and not any(case.proof for case in update.kept):
        why = (
            f"The first to fail: {update.first_problem}"
            if update.first_problem
            else "None has a proof"
        )
        raise InvalidInput(
            f"No generated family of {suite} holds on these facts. {why.rstrip('.')}. Check "
            "--facts and --relations, or generate a new suite without --update."
        )
    return update
