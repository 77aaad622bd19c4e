"""Re-checking the proofs of a suite."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from factmorph.api.files import Paths, listed_paths
from factmorph.api.worlds import Names, load_world, optional_path
from factmorph.documents import Document, read_documents
from factmorph.errors import InvalidInput
from factmorph.facts.sources.files import names_pages
from factmorph.facts.world import World
from factmorph.files import StrPath
from factmorph.records.cases import Quotation
from factmorph.records.suites import Flaw, Provenance, Verification
from factmorph.rules.process import start_prolog
from factmorph.rules.rule_files import blaming
from factmorph.rules.verifier import OwnRules, Verifier
from factmorph.suites import read_suite
from factmorph.suites.provenance import flags_of, lacking, read_provenance, reading_options
from factmorph.text.dates import DateOrder

_log = logging.getLogger(__name__)

_FILE_FLAGS = ("facts", "relations", "rules", "exclude")


def verify(
    suite: StrPath,
    *,
    facts: Paths | None = None,
    documents: Paths | None = None,
    relations: StrPath | None = None,
    rules: StrPath | None = None,
    exclude: Paths | None = None,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
) -> Verification:
    """Re-check every proof of a suite against a fact base, a table or the starter facts.

    Tables are read as the suite's sidecar says that they were, unless you say otherwise.
    The quotations of drafted facts are looked for in `documents`, or in those among `facts`.
    """
    facts = listed_paths(facts)
    provenance = read_provenance(Path(suite))
    reading = reading_options(
        provenance, date_order=date_order, sheet=sheet, name_column=name_column, columns=columns
    )
    world = load_world(facts, relations, exclude, encoding=encoding, **reading)
    folders = listed_paths(documents) or filter(names_pages, facts if any(world.drafted) else ())
    read = (read_documents(folder, encoding, warns=folder not in facts) for folder in folders)
    pages = {page.page: page for each in read for page in each}
    checked, unproved, unsought, flaws = 0, 0, 0, []
    with verifier_for(world, rules) as verifier:
        for case in read_suite(Path(suite)):
            if not (case.claim or case.proof or case.names):
                unproved += 1
                continue
            checked += 1
            drafted = [quotation for quotation in case.quotations if quotation.drafted]
            unsought += bool(drafted and not pages)
            gone = (x.gone for x in drafted if pages and not _stands(x, pages))
            if problem := next(gone, "") or verifier.problem(case):
                flaws.append(Flaw(case.qid, case.question, problem))
    if not checked:
        raise InvalidInput(
            f"No case in {suite} has a proof. Only generated suites can be verified."
        )
    if flaws:
        _refuse_other_facts(Path(suite), provenance, facts)
    if unsought:
        _log.warning("To check the quotations of %d drafted cases, pass --documents.", unsought)
    return Verification(checked, unproved, flaws)


def _stands(quotation: Quotation, pages: Mapping[str, Document]) -> bool:
    return quotation.page in pages and pages[quotation.page].line_of(quotation.text) is not None


def _refuse_other_facts(suite: Path, provenance: Provenance | None, facts: list[Path]) -> None:
    """That a proof fails on facts it was never drawn from says nothing about the proof."""
    if provenance and lacking(provenance, {"facts": facts}):
        made = "was made from more files" if facts else "was not made from the starter facts"
        raise InvalidInput(f"{suite} {made}. Verify it with {flags_of(provenance, *_FILE_FLAGS)}")


@contextmanager
def verifier_for(world: World, rules: StrPath | None) -> Iterator[Verifier]:
    with ExitStack() as stack:
        stack.enter_context(blaming(optional_path(rules)))
        own = OwnRules(stack.enter_context(start_prolog()), world, Path(rules)) if rules else None
        yield Verifier(world, own)
