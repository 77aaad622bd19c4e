"""Looking at a fact base as the rules see it."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from factmorph.api.files import Paths, check_outputs, listed_paths, paths_of
from factmorph.api.memory import few_garbage_collections
from factmorph.documents import pages_in
from factmorph.errors import InvalidInput
from factmorph.facts.base import FactBase, fact_base_in_memory, names_a_fact_base, open_fact_base
from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.catalogue.drafts import draft_lines
from factmorph.facts.sheets import sheet_of
from factmorph.facts.sources.files import names_pages, read_files
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.wide.chosen_columns import accounted
from factmorph.facts.starter import starter_records
from factmorph.facts.world import World, build_world
from factmorph.files import StrPath, write_lines
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.oracles.own_pages import without_false_alarms
from factmorph.records.facts import (
    Conflict,
    Fact,
    FactCheck,
    RelationUse,
    TableAccount,
    Uncatalogued,
)
from factmorph.records.refutations import FactSheet
from factmorph.retrieval.documents import document_passages
from factmorph.retrieval.packing import PASSAGE_WORDS
from factmorph.rules.export import prolog_lines
from factmorph.rules.process import start_prolog
from factmorph.rules.rule_files import blaming
from factmorph.text.dates import DateOrder, read_date

Names = str | Iterable[str]
"""Several names, or one text with commas between them."""


def listed(names: Names) -> tuple[str, ...]:
    return tuple(filter(None, [names] if isinstance(names, str) else names))


def optional_path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given)


def refuse_to_overwrite(output: StrPath | None, *inputs: Paths | None) -> None:
    check_outputs(listed_paths(output), (path for each in inputs for path in listed_paths(each)))


def since_date(typed: str) -> str:
    try:
        date = read_date(typed)
    except ValueError:
        date = None
    if date is None:
        raise InvalidInput(f"--since takes a date such as 2024 or 2024-06-30, not {typed!r}.")
    return date


@few_garbage_collections()
def load_world(
    facts: Paths | None,
    relations: StrPath | None,
    exclude: Paths | None = None,
    *,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
    accounts: list[TableAccount] | None = None,
) -> World:
    """How each table was read is added to `accounts`. Without it, the tables' notes are logged."""
    catalogue = load_catalogue(optional_path(relations))
    options = ReadOptions(catalogue, encoding=encoding, date_order=date_order)
    struck = read_files(listed_paths(exclude), options)
    options = replace(
        options,
        wide=True,
        sheet=listed(sheet),
        name_column=listed(name_column),
        columns=listed(columns),
    )
    with _opening(listed_paths(facts), options, accounts) as base:
        return build_world(base, catalogue, [row for row in struck if isinstance(row, Fact)])


def tried_sheet(world: World, facts: list[Path], encoding: str) -> FactSheet | None:
    """The world's sheet, as far as it agrees with the documents among `facts`."""
    sheet, folders = sheet_of(world), list(filter(names_pages, facts))
    if not sheet or not folders:
        return sheet
    pages = (page for path in folders for page in pages_in(path, warns=False))
    passages = document_passages(pages, encoding, PASSAGE_WORDS, warns=False)
    return without_false_alarms(sheet, passages, {page.name for page in world.pages})


def load_sheet(facts: Paths, relations: StrPath | None = None, **reading: Any) -> FactSheet:
    """The facts by which statements are refuted. `reading` is as for `load_world`."""
    world = load_world(paths_of(facts), relations, **reading)
    if sheet := tried_sheet(world, paths_of(facts), reading.get("encoding", "utf-8")):
        return sheet
    raise InvalidInput(
        f"{' + '.join(map(str, paths_of(facts)))} has no facts that can refute a statement. Name "
        "your own spreadsheet, or declare `one_value` or `complete` for a fact table's relations."
    )


def _opening(
    facts: list[Path], options: ReadOptions, accounts: list[TableAccount] | None
) -> AbstractContextManager[FactBase]:
    if not facts:
        return fact_base_in_memory(starter_records())
    if len(facts) == 1 and names_a_fact_base(facts[0]):
        return open_fact_base(facts[0])
    return fact_base_in_memory(accounted(read_files(facts, options), options, accounts))


def init_relations(
    facts: Paths,
    *,
    output: StrPath,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
) -> list[str]:
    """Draft a relations file for the relations that the catalogue lacks, and return their names.

    What the facts only suggest is written as a comment, for you to confirm.
    """
    if Path(output).exists():
        raise InvalidInput(f"{output} exists, and your edits would be lost. Name another with -o.")
    facts = paths_of(facts)
    world = load_world(
        facts,
        None,
        encoding=encoding,
        date_order=date_order,
        sheet=sheet,
        name_column=name_column,
        columns=columns,
    )
    if not world.drafts:
        raise InvalidInput(
            f"There is nothing to draft: {' + '.join(map(str, facts))} has no relation of your own "
            "that the catalogue lacks. `factmorph facts check` shows what can be tested."
        )
    write_lines(Path(output), draft_lines(world.drafts, world.own_kinds()))
    return [draft.entry["name"] for draft in world.drafts]


def check_facts(
    facts: Paths | None = None,
    *,
    relations: StrPath | None = None,
    rules: StrPath | None = None,
    exclude: Paths | None = None,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
) -> FactCheck:
    """List the contradictions in a fact base, and try each relation for cases."""
    with start_prolog() as prolog, blaming(optional_path(rules)):
        world = load_world(
            facts,
            relations,
            exclude,
            encoding=encoding,
            date_order=date_order,
            sheet=sheet,
            name_column=name_column,
            columns=columns,
        )
        kinds: dict[str, dict[str, None]] = defaultdict(dict)
        for stratum in Sampler(prolog, world, optional_path(rules), SuiteSpec()).fruitful_strata():
            kinds[stratum.relation][stratum.kind] = None
    entries = world.catalogue.relations
    return FactCheck(
        contradictions=tuple(
            Conflict(
                problem=found.problem,
                facts=found.facts,
                labelled=tuple(
                    (world.label(s) or s, entries[r].name, world.label(o) or o)
                    for s, r, o in found.facts
                ),
            )
            for found in world.contradictions
        ),
        relations=tuple(
            RelationUse(
                id=id_,
                name=entry.name,
                facts=len(world.facts[id_]),
                left_out=dict(world.left_out[id_].most_common()),
                reasoning=tuple(kinds[id_]),
            )
            for id_, entry in entries.items()
            if world.facts[id_] or world.left_out[id_] or kinds[id_]
        ),
        unknown_classes=tuple(world.unknown_classes()),
        uncatalogued=tuple(
            Uncatalogued(id=id_, name=world.label(id_) or id_, facts=count)
            for id_, count in sorted(world.uncatalogued.items(), key=lambda item: -item[1])
        ),
    )


def export_prolog(
    facts: Paths | None = None,
    *,
    output: StrPath,
    relations: StrPath | None = None,
    exclude: Paths | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
) -> None:
    """Write the usable facts, the catalogue and the built-in rules as one Prolog file."""
    facts, exclude = listed_paths(facts), listed_paths(exclude)
    refuse_to_overwrite(output, facts, relations, exclude)
    world = load_world(
        facts, relations, exclude, sheet=sheet, name_column=name_column, columns=columns
    )
    write_lines(Path(output), prolog_lines(world))
