"""Merging new drafts with what the user changed, added and deleted in the table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from factmorph.drafting.comparing import Compared, meanings
from factmorph.drafting.memory import Memory
from factmorph.drafting.passages import Passage
from factmorph.records.drafting import DraftedFact
from factmorph.text.words import lower_words

_GONE = "its quotation is no longer in the page"
_DISPUTED = "another passage answers differently: "
_NOW = "the page now says "
_EDITABLE = ("thing", "attribute", "value", "questions", "quotation")


class Merged(NamedTuple):
    rows: list[DraftedFact]
    drafts: dict[str, DraftedFact]
    """What the next merge tells edits from."""
    deleted: dict[str, DraftedFact]
    edits: Counter[str]


def merged(
    table: Sequence[DraftedFact] | None, memory: Memory, new: Compared, passages: Sequence[Passage]
) -> Merged:
    """Rows stay in the user's order, and new ones follow. With no `table`, all are written anew."""
    drafts = {fact.id: fact for fact in new.kept}
    if table is None:
        return Merged(new.kept, drafts, {}, Counter())
    present = {row.id for row in table}
    deleted = {x: fact for x, fact in (memory.deleted | memory.rows).items() if x not in present}
    disputes = {x.fact.id: f"{_DISPUTED}{x.other_file}:{x.other_line}" for x in new.disagreements}
    pages = _pages(passages)
    rows, edits, bases = [], Counter(deleted=len(deleted)), {}
    for row in table:
        # A row that was copied to make another has its id too.
        base = None if row.id in bases else memory.rows.get(row.id) or drafts.get(row.id)
        own = [name for name in _EDITABLE if not base or getattr(row, name) != getattr(base, name)]
        draft = drafts.get(row.id) if base else None
        is_edited = bool(own or _reason(row))
        edits["changed" if base else "added"] += is_edited
        if base and (is_edited or draft):
            bases[row.id] = draft or base
        elif row.id in bases:
            row = row.model_copy(update={"id": ""})
        if draft and base:
            rows.append(_with_edits(draft, base, row, own))
        elif is_edited:
            rows.append(_rechecked(row, pages, disputes.get(row.id, "")))
    settled = [*(row for row in rows if not row.problem), *deleted.values()]
    taken = {key for fact in settled for key in meanings(fact)}
    for id_, fact in drafts.items():
        if id_ not in present and id_ not in deleted and taken.isdisjoint(meanings(fact)):
            rows.append(fact)
            bases[id_] = fact
    return Merged(rows, bases, deleted, +edits)


def _with_edits(
    draft: DraftedFact, base: DraftedFact, row: DraftedFact, own: Sequence[str]
) -> DraftedFact:
    """A value that the user mended stays, but is not asked once the page gives another."""
    is_mended = row.problem.startswith(_NOW) and row.value == draft.value
    problem = "" if is_mended or row.problem.startswith((_GONE, _DISPUTED)) else row.problem
    if "value" in own and draft.value not in (base.value, row.value):
        problem = _reason(row) or _NOW + draft.value
    return draft.model_copy(update={x: getattr(row, x) for x in own} | {"problem": problem})


def _rechecked(row: DraftedFact, pages: Mapping[str, str], dispute: str) -> DraftedFact:
    problem = dispute or ("" if row.problem.startswith((_GONE, _DISPUTED)) else row.problem)
    if row.quotation and row.file and _plain(row.quotation) not in pages.get(row.file, ""):
        problem = _GONE
    return row.model_copy(update={"problem": _reason(row) or problem})


def _reason(row: DraftedFact) -> str:
    """What the user wrote to set the row aside. Only the user takes that back."""
    return "" if row.problem.startswith((_GONE, _DISPUTED, _NOW)) else row.problem


def _pages(passages: Sequence[Passage]) -> dict[str, str]:
    texts: dict[str, list[str]] = {}
    for passage in passages:
        texts.setdefault(passage.file, []).append(passage.text)
    return {file: _plain(" ".join(found)) for file, found in texts.items()}


def _plain(text: str) -> str:
    return f" {' '.join(lower_words(text))} "
