"""Telling the user what the facts could not give."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from factmorph.facts.world import World
from factmorph.generators.drawing import Wishes
from factmorph.generators.rotation import Well
from factmorph.records.cases import UNANSWERABLE_KINDS, Case
from factmorph.records.suites import DryStratum

_NAMED = 6


def dry_strata(wells: Sequence[Well], world: World) -> tuple[DryStratum, ...]:
    groups = defaultdict(list)
    for well in wells:
        groups[well.stratum.kind, well.category, well.stratum.relation].append(well)
    return tuple(
        DryStratum(
            reasoning=kind,
            category=category,
            relation=world.catalogue.relations[id_].name,
            families=families,
        )
        for (kind, category, id_), group in sorted(groups.items())
        if (families := sum(well.families for well in group)) and all(w.is_dry for w in group)
    )


def notes(
    wells: Sequence[Well], dry: Sequence[DryStratum], wishes: Wishes, cases: Sequence[Case]
) -> list[str]:
    found = []
    fruitful = [well for well in wells if well.families or not well.is_dry]
    given = {name for well in fruitful for name in (well.stratum.kind, well.category)}
    given.update(name for case in cases for name in (case.reasoning, case.category))
    if missing := [name for name in (*wishes.reasoning, *wishes.categories) if name not in given]:
        found.append(f"These facts give no {' or '.join(missing)} case.")
    if dry:
        named = [f"{s.reasoning}/{s.category}/{s.relation} ({s.families})" for s in dry[:_NAMED]]
        more = f", and {len(dry) - _NAMED} more" if len(dry) > _NAMED else ""
        found.append(f"Ran dry after this many families: {', '.join(named)}{more}.")
    return found


def notes_on_facts(world: World) -> Iterator[str]:
    if count := len(world.contradictions):
        yield f"Contradictions left out: {count:,}. `factmorph facts check` lists them."
    if barren := [draft.id for draft in world.drafts if not world.facts[draft.id]]:
        yield f"Not asked: {', '.join(barren[:_NAMED])}. `factmorph facts check` says why."
    if world.drafts:
        yield (
            "Your columns or relations are asked in default wordings. To reword them, or to ask "
            "about wrong values and made-up things too, start with `factmorph facts init`."
        )
    for row in world.unmatched_exclusions:
        yield f"--exclude matches no recorded fact: {' / '.join(row)}"


def why_nothing(world: World, wishes: Wishes, *, avoids: bool) -> str:
    """The likeliest cause that no case follows, and its fix."""
    reasons = sum(world.left_out.values(), Counter[str]())
    if not any(world.facts.values()) and not reasons:
        names = ", ".join(map(repr, list(world.uncatalogued)[:_NAMED]))
        return (
            f"the catalogue has none of their relations{f' ({names})' if names else ''}. "
            "Describe them in a --relations file; `factmorph facts check` prints a start."
        )
    if not any(world.facts.values()):
        counted = ", ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common(3))
        return f"all were left out ({counted}). `factmorph facts check` shows why."
    if wishes.reasoning and {*wishes.reasoning} <= {*UNANSWERABLE_KINDS}:
        return (
            "only a set that is declared complete proves that something does not exist. Confirm "
            "`complete = true` in the file that `factmorph facts init` drafts."
        )
    if avoids or wishes != Wishes(seed=wishes.seed):
        return "none fits these options. Allow more, or add facts."
    return (
        'nothing proves a "No", and no set of answers is known to be whole. Declare a relation '
        "`one_value` or `complete` in a --relations file, or add classes, labels and dates; "
        "`factmorph facts check` shows what can be tested."
    )
