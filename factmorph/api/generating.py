"""Generating suites."""

from collections.abc import Collection
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from factmorph.api.files import Paths, listed_paths
from factmorph.api.memory import few_garbage_collections
from factmorph.api.updating import begin_update, earlier_provenance
from factmorph.api.worlds import (
    Names,
    listed,
    load_world,
    optional_path,
    refuse_to_overwrite,
    since_date,
    tried_sheet,
)
from factmorph.encoders.entailment import EntailmentModel
from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.facts.world import World
from factmorph.files import StrPath, write_text
from factmorph.generators import shortfall
from factmorph.generators.coverage import DEFAULT_CASES, Covering
from factmorph.generators.drafted import drafted_families, notes_on_drafted
from factmorph.generators.hard import HardSampler
from factmorph.generators.paraphrasing import Paraphraser
from factmorph.generators.quotations import with_quotations
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.generators.shortfall import fitted
from factmorph.generators.slices import Popularity, day_of
from factmorph.generators.updates import Update
from factmorph.harness.calls import Calls, SecondModel
from factmorph.records.cases import ALL_KINDS, HARD, STANDARD, Case
from factmorph.records.facts import TableAccount
from factmorph.records.forms import GENERATED_FORMS, Form
from factmorph.records.suites import GeneratedSuite, Provenance
from factmorph.rules.process import start_prolog
from factmorph.rules.rule_files import blaming
from factmorph.runs.progress import Progress
from factmorph.settings.asking import DEFAULT_NLI_MODEL, ModelOptions
from factmorph.settings.jobs import CEILING
from factmorph.suites import read_suite, sidecar_of, write_suite
from factmorph.suites.authorship import refuse_to_lose_questions
from factmorph.suites.provenance import reading_options, recorded
from factmorph.text.dates import DateOrder

_KEPT = ("n", "reasoning", "category", "form", "difficulty", "popularity", "since")
"""The options that an update takes over from the old suite."""


@few_garbage_collections()
def generate(
    n: int | None = None,
    *,
    facts: Paths | None = None,
    seed: int | None = None,
    reasoning: Names = (),
    category: Names = (),
    form: Names = (),
    difficulty: str | None = None,
    relations: StrPath | None = None,
    rules: StrPath | None = None,
    exclude: Paths | None = None,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
    update: StrPath | None = None,
    avoid: Paths | None = None,
    popularity: str | None = None,
    since: str | None = None,
    paraphrase_model: SecondModel | None = None,
    paraphrase_options: ModelOptions | None = None,
    nli: str = DEFAULT_NLI_MODEL,
    output: StrPath | None = None,
    progress: bool = False,
) -> GeneratedSuite:
    """Derive up to `n` cases in whole families, from fact bases, tables or the starter facts.

    Your own table has its cells asked first, and without `n` all of them, up to 5,000 cases.
    The starter facts and Wikidata give 400.
    `difficulty="hard"` asks about little-known things, through chains, and for counts.
    With `output`, write them there as JSON Lines, and their provenance to `<output>.meta.json`.
    A copy of your own facts goes to `<output>.facts.json`, and refutes what replies say of them.
    With `update`, keep that suite's families that still hold; its options are then the defaults.
    """
    if n is not None and n < 2:
        raise InvalidInput(f"-n must be 2 or more, not {n}: a question comes with its opposite.")
    facts, exclude, avoided = map(listed_paths, (facts, exclude, avoid))
    named = {"facts": facts, "relations": relations, "rules": rules, "exclude": exclude}
    files = {flag: listed_paths(given) for flag, given in named.items()}
    refuse_to_overwrite(output, *files.values())
    if output is not None:
        carried = read_suite(Path(update), keyless=True) if update else ()
        refuse_to_lose_questions(Path(output), carried)
    earlier = earlier_provenance(Path(update), files) if update else None
    options: dict[str, Any] = {
        name: value for name, value in (earlier.options if earlier else {}).items() if name in _KEPT
    }
    options |= _given(n=n, reasoning=reasoning, category=category, form=form)
    options |= _given(difficulty=difficulty, popularity=popularity, since=since)
    reading = reading_options(
        earlier,
        date_order=date_order,
        sheet=list(listed(sheet)),
        name_column=list(listed(name_column)),
        columns=list(listed(columns)),
    )
    tables: list[TableAccount] = []
    seed = seed if seed is not None else earlier.seed if earlier else 0
    with ExitStack() as stack:
        prolog = stack.enter_context(start_prolog())
        stack.enter_context(blaming(optional_path(rules)))
        world = load_world(facts, relations, exclude, encoding=encoding, accounts=tables, **reading)
        spec = _spec(world, seed, options)
        cells = world.own_cells() if facts else {}
        updating = begin_update(Path(update), world, cells, rules) if update else None
        if cells and not (n or spec.hard) and earlier and _froze_the_default_size(earlier):
            del options["n"]
        n = options.get("n")
        if spec.hard or not (cells or world.drafted.usable):
            n = n or (len(updating.old_qids) if updating else DEFAULT_CASES)
        room = (n or CEILING) - (len(updating.kept) if updating else 0)
        paraphraser = None
        if paraphrase_model is not None:
            calls = stack.enter_context(Calls())
            caller = calls.to(paraphrase_model, paraphrase_options, trial=True, may_be_silent=True)
            paraphraser = Paraphraser(caller, EntailmentModel(nli), seed)
        sampler = (HardSampler if spec.hard else Sampler)(prolog, world, optional_path(rules), spec)
        shunned = [case for path in avoided for case in read_suite(path)]
        sampler.avoid(shunned)
        covering = Covering(sampler, world, cells, n, seed) if cells and not spec.hard else None
        kept = updating.kept if updating else []
        changed = updating.changed_rows if updating else ()
        drafted = drafted_families(world, spec, _share(world, cells, room), kept, shunned, changed)
        taken = [case for family in drafted for case in family]
        sampler.keep(taken)
        if covering:
            covering.keep(taken)
        left = room - len(taken) if n else max(DEFAULT_CASES - len(kept), 0)
        families = [*_families(sampler, covering, updating, left), *drafted]
        if not families and not updating:
            why = shortfall.why_nothing(world, spec, avoids=bool(avoided))
            raise Unsatisfiable(f"No case follows from these facts: {why}")
        unused = room - sum(map(len, families))
        if paraphraser:
            with Progress(progress).counting("Paraphrasing", len(families)) as advance:
                paraphraser.extend(families, advance)
    cases, changes = fitted(families, room, covering.cell_families if covering else ()), None
    if updating:
        retired = earlier.changes.retired if earlier and earlier.changes else ()
        cases, changes = updating.merged(cases, retired)
    counts_drafted = world.drafted.usable and not spec.hard
    counting = covering or (Covering(sampler, world, {}, n, seed) if counts_drafted else None)
    refuting = tried_sheet(world, facts, encoding) if cells else None
    cases = [with_quotations(case, world).with_sheet(refuting) for case in cases]
    provenance = Provenance(
        version=version("factmorph"),
        seed=seed,
        facts_digest=world.digest,
        sheet_digest=refuting.digest if refuting else "",
        options=_given(
            n=n,
            reasoning=spec.reasoning,
            category=spec.categories,
            form=spec.forms if "form" in options else (),
            **{name: options.get(name) for name in ("difficulty", "popularity", "since")},
            **reading,
            paraphrase_model=caller.name if paraphraser else None,
            avoid=[path.name for path in avoided],
            **recorded(files),
        ),
        dry=shortfall.dry_strata(sampler.sources, sampler.world),
        rewrites_kept=len({case.family for case in cases if case.variant == "paraphrased"}),
        rewrites_dropped=dict(sorted(paraphraser.dropped.items())) if paraphraser else {},
        coverage=counting.coverage(cases) if counting else None,
        changes=changes,
    )
    # To use up a small table is no shortfall, unless a size was asked for.
    dry = provenance.dry if n else ()
    notes = [] if updating else shortfall.notes(sampler.sources, dry, spec, cases)
    if n and unused > 1:
        notes.insert(0, f"The facts ran out at {n - unused:,} of the {n:,} cases asked for.")
    if output is not None:
        write_suite(Path(output), cases)
        sidecar = provenance.model_dump_json(indent=2, exclude_none=True)
        write_text(sidecar_of(Path(output)), sidecar + "\n")
    return GeneratedSuite(
        cases,
        provenance,
        [*notes, *notes_on_drafted(world), *shortfall.notes_on_facts(world)],
        tuple(tables),
    )


def _froze_the_default_size(earlier: Provenance) -> bool:
    """A sidecar with no coverage has an `n` also where none was asked for."""
    return not earlier.coverage and earlier.options.get("n") == DEFAULT_CASES


def _share(world: World, cells: Collection[object], room: int) -> int:
    """The room for drafted rows, which they share with the cells or other facts."""
    rows = len(world.drafted.usable)
    others = len(cells) or (rows if any(world.facts.values()) else 0)
    return room * rows // (rows + others) if rows else 0


def _families(
    sampler: Sampler, covering: Covering | None, updating: Update | None, room: int
) -> list[list[Case]]:
    if updating:
        return list(updating.cover(sampler, covering) if covering else updating.draw(sampler, room))
    if covering:
        return [*covering.ask_cells(), *covering.ask_others()]
    return list(sampler.families(room))


def _spec(world: World, seed: int, options: dict[str, Any]) -> SuiteSpec:
    forms = _chosen("--form", options.get("form", ()), GENERATED_FORMS)
    return SuiteSpec(
        seed=seed,
        reasoning=_chosen("--reasoning", options.get("reasoning", ()), ALL_KINDS),
        categories=_chosen("--category", options.get("category", ()), world.catalogue.categories),
        forms=cast(tuple[Form, ...], forms) or GENERATED_FORMS,
        popularity=_popularity(options.get("popularity")),
        hard=_chosen("--difficulty", options.get("difficulty", ()), (STANDARD, HARD)) == (HARD,),
        since=day_of(since_date(options["since"])) if "since" in options else (),
    )


def _chosen(flag: str, given: Names, known: Collection[str]) -> tuple[str, ...]:
    typed = ",".join([given] if isinstance(given, str) else given).split(",")
    by_spelling = {name.casefold(): name for name in known}
    names = {name.strip().casefold() for name in typed} - {""}
    if unknown := sorted(names - by_spelling.keys()):
        raise InvalidInput(f"{flag} has no {unknown[0]!r}. Choose from {', '.join(known)}.")
    return tuple(name for spelling, name in by_spelling.items() if spelling in names)


def _popularity(given: str | None) -> Popularity:
    if not given:
        return ""
    if given not in ("head", "tail"):
        raise InvalidInput(f"--popularity is head or tail, not {given!r}.")
    return cast(Popularity, given)


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
