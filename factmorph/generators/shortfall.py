"""Fitting drawn families to the size asked for, and telling what the facts could not give."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from factmorph.facts.world import World
from factmorph.generators.rotation import StratumSource
from factmorph.generators.sampler import SuiteSpec
from factmorph.records.cases import COUNT, NEGATION, UNANSWERABLE_KINDS, Case
from factmorph.records.suites import DryStratum

_NAMED = 6


def fitted(families: list[list[Case]], n: int, sure: Container[str] = ()) -> list[Case]:
    """Rewrites make families larger, so fewer fit. The first and the `sure` lose just rewrites.

    The cases of a family come together, though a cell's other wordings are drawn after it.
    """
    reserved: dict[int, list[Case]] = {}
    by_id: dict[str, list[Case]] = defaultdict(list)
    seen = set()
    for at, family in enumerate(families):
        id_ = family[0].family
        if at == 0 or (id_ in sure and id_ not in seen):
            reserved[at] = [case for case in family if case.variant != "paraphrased"]
        seen.add(id_)
    room = n - sum(map(len, reserved.values()))
    for at, family in enumerate(families):
        bare = reserved.get(at, [])
        room -= len(family) - len(bare)
        by_id[family[0].family] += family if room >= 0 else bare
    return [case for family in by_id.values() for case in family]


def dry_strata(sources: Sequence[StratumSource], world: World) -> tuple[DryStratum, ...]:
    groups = defaultdict(list)
    for source in sources:
        groups[source.stratum.kind, source.category, source.stratum.relation].append(source)
    return tuple(
        DryStratum(
            reasoning=kind,
            category=category,
            relation=world.catalogue.relations[id_].name,
            families=families,
        )
        for (kind, category, id_), group in sorted(groups.items())
        if (families := sum(source.families for source in group)) and all(x.is_dry for x in group)
    )


def notes(
    sources: Sequence[StratumSource],
    dry: Sequence[DryStratum],
    spec: SuiteSpec,
    cases: Sequence[Case],
) -> list[str]:
    found = []
    fruitful = [source for source in sources if source.families or not source.is_dry]
    given = {name for source in fruitful for name in (source.stratum.kind, source.category)}
    given.update(name for case in cases for name in (case.reasoning, case.category))
    if missing := [name for name in (*spec.reasoning, *spec.categories) if name not in given]:
        found.append(f"These facts give no {' or '.join(missing)} case.")
    if dry:
        named = [f"{s.reasoning}/{s.category}/{s.relation} ({s.families})" for s in dry[:_NAMED]]
        more = f", and {len(dry) - _NAMED} more" if len(dry) > _NAMED else ""
        found.append(f"Ran dry after this many families: {', '.join(named)}{more}.")
    return found


def notes_on_facts(world: World) -> Iterator[str]:
    if count := len(world.contradictions):
        yield f"Contradictions left out: {count:,}. `factmorph facts check` lists them."
    own = (draft.id for draft in world.drafts if draft.id not in world.scoped)
    if barren := [id_ for id_ in own if not world.facts[id_]]:
        yield f"Not asked: {', '.join(barren[:_NAMED])}. `factmorph facts check` says why."
    if world.drafts:
        yield (
            "Your columns or relations are asked in default wordings. To reword them, or to ask "
            "about wrong values and made-up things too, start with `factmorph facts init`."
        )
    for row in world.unmatched_exclusions:
        yield f"--exclude matches no recorded fact: {' / '.join(row)}"


def why_nothing(world: World, spec: SuiteSpec, *, avoids: bool) -> str:
    """The likeliest cause that no case follows, and its fix."""
    reasons = sum(world.left_out.values(), Counter[str]())
    if not any(world.facts.values()) and any(world.drafted):
        if not world.drafted.usable:
            first = next(iter(world.drafted.left_out.values()))
            return f"every drafted row is left out, the first as {first.problem}."
        return "drafted facts give only open questions, and none fits these options."
    if not any(world.facts.values()) and world.pages:
        said = [f"{name}: {note}" for name, notes in world.pages for note in notes][:_NAMED]
        cause = "the documents have no table or labelled list that can be asked."
        return " ".join([cause, *said, "`factmorph facts draft` draws facts from prose."])
    if not any(world.facts.values()) and not reasons:
        names = ", ".join(map(repr, list(world.uncatalogued)[:_NAMED]))
        return (
            f"the catalogue has none of their relations{f' ({names})' if names else ''}. "
            "Describe them in a --relations file; `factmorph facts check` prints a start."
        )
    if not any(world.facts.values()):
        counted = ", ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common(3))
        return f"all were left out ({counted}). `factmorph facts check` shows why."
    if spec.hard:
        return (
            "a hard question needs little-known subjects, relations that lead on to one another, "
            "dates or amounts with units to compare, or a set to count. For a table, confirm "
            "`one_value` and the comparisons in the file that `factmorph facts init` drafts."
        )
    if spec.reasoning == (COUNT,):
        return "counts are asked only with --difficulty hard."
    if spec.reasoning and {*spec.reasoning} <= {*UNANSWERABLE_KINDS}:
        return (
            "only a set that is declared complete proves that something does not exist. Confirm "
            "`complete = true` in the file that `factmorph facts init` drafts."
        )
    if spec.reasoning == (NEGATION,) and {"true_false", "choice"}.isdisjoint(spec.forms):
        return "negation is asked only in the forms true_false and choice."
    if avoids or spec != SuiteSpec(seed=spec.seed):
        return "none fits these options. Allow more, or add facts."
    return (
        'nothing proves a "No", and no set of answers is known to be whole. Declare a relation '
        "`one_value` or `complete` in a --relations file, or add classes, labels, descriptions "
        "and dates; `factmorph facts check` shows what can be tested."
    )
