"""The cases that a run asks: all of a suite, or some families, or one shard of them."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.harness.journal import storing
from factmorph.records.cases import Case
from factmorph.records.refutations import FactSheet, merged
from factmorph.records.runs import Shard, SuiteInfo


class _Line(NamedTuple):
    qid: str
    offset: int
    is_open: bool
    is_bare: bool
    is_proved: bool


@dataclass(frozen=True)
class Selection:
    """Chosen cases, family by family. They wait in a scratch file, since a suite can be large."""

    info: SuiteInfo
    _scratch: IO[bytes]
    _offsets: dict[str, int]
    sheet: FactSheet | None
    open: list[str]
    """The qids of those whose answer is free text."""
    unlike: list[str]
    """Those with a history or columns, and one without. A model takes all if it takes these."""
    has_written_keys: bool
    """Whether any free-text answer has no proof."""

    def qids(self) -> Iterable[str]:
        return self._offsets.keys()

    def case(self, qid: str) -> Case:
        line = _read(self._scratch, self._offsets[qid])
        return Case.model_validate_json(line).with_sheet(self.sheet)

    def cases(self) -> Iterator[Case]:
        return map(self.case, self._offsets)

    def json_lines(self) -> Iterator[bytes]:
        return (_read(self._scratch, offset) for offset in self._offsets.values())


def json_line(case: Case) -> bytes:
    return case.model_dump_json(exclude_none=True).encode() + b"\n"


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InvalidInput(
            f"{text!r} is not a shard. Write I/N, with I from 1 to N: 2/8 is the second of eight."
        )
    return Shard(number=int(match[1]), of=int(match[2]))


@contextmanager
def selecting(
    cases: Iterable[Case],
    *,
    source: str | None,
    retired: tuple[str, ...] | None = None,
    only: Collection[str] = (),
    limit: int | None = None,
    shard: Shard | None = None,
) -> Iterator[Selection]:
    """Read all of `cases` now, so that a bad line is found before any call is paid for."""
    if limit is not None and limit < 1:
        raise InvalidInput(f"--limit must be at least 1, not {limit}.")
    name = source or "The suite"
    with TemporaryFile() as scratch:
        with storing(Path(gettempdir())):
            everything, sheet = _set_aside(cases, scratch, name)
            scratch.flush()
        families = _named(everything, only, name) if only else list(everything.values())
        if limit is not None:
            families = list(_within(limit, families))
        digest = hashlib.sha256()
        for line in chain.from_iterable(families):
            digest.update(_read(scratch, line.offset))
        left_out = sum(map(len, everything.values())) - sum(map(len, families))
        if shard:
            families = _share(shard, families)
        lines = list(chain.from_iterable(families))
        offsets = {line.qid: line.offset for line in lines}
        first_bare = next((line for line in lines if line.is_bare), None)
        info = SuiteInfo(
            source=source,
            digest=digest.hexdigest(),
            cases=len(offsets),
            families=len(families),
            left_out=left_out,
            shard=shard,
            retired=retired,
            facts=sheet.digest if sheet else None,
        )
        open_ = [line.qid for line in lines if line.is_open]
        unlike = [line.qid for line in lines if not line.is_bare or line is first_bare]
        has_written_keys = any(line.is_open and not line.is_proved for line in lines)
        yield Selection(info, scratch, offsets, sheet, open_, unlike, has_written_keys)


def _set_aside(
    cases: Iterable[Case], scratch: IO[bytes], name: str
) -> tuple[dict[str, list[_Line]], FactSheet | None]:
    families: dict[str, list[_Line]] = {}
    qids: set[str] = set()
    sheets: dict[FactSheet | None, None] = {}
    for case in cases:
        if case.qid in qids:
            raise InvalidInput(
                f"{name} has two cases with the qid {case.qid} ({case.question!r}). Keep one."
            )
        qids.add(case.qid)
        sheets[case.sheet] = None
        is_bare = not (case.history or case.columns)
        line = _Line(case.qid, scratch.tell(), case.is_free_text, is_bare, bool(case.proof))
        families.setdefault(case.family, []).append(line)
        scratch.write(json_line(case))
    if not families:
        raise InvalidInput(f"{name} holds no cases. `factmorph generate` writes some.")
    return families, merged(sheets)


def _read(scratch: IO[bytes], offset: int) -> bytes:
    scratch.seek(offset)
    return scratch.readline()


def _named(families: dict[str, list[_Line]], ids: Collection[str], name: str) -> list[list[_Line]]:
    wanted = set(ids)
    qids = (line.qid for lines in families.values() for line in lines)
    if unknown := wanted.difference(families, qids):
        raise InvalidInput(f"{name} has no case or family {min(unknown)!r}. Check --only.")
    chosen = (
        [line for line in lines if family in wanted or line.qid in wanted]
        for family, lines in families.items()
    )
    return [lines for lines in chosen if lines]


def _within(limit: int, families: list[list[_Line]]) -> Iterator[list[_Line]]:
    """The first families that fit in `limit` cases, and the very first whatever its size."""
    total = 0
    for family in families:
        if total and total + len(family) > limit:
            return
        total += len(family)
        yield family


def _share(shard: Shard, families: list[list[_Line]]) -> list[list[_Line]]:
    """Shards are consecutive blocks, so that putting them end to end gives the whole."""
    if shard.of > len(families):
        raise InvalidInput(
            f"{len(families)} families cannot fill {shard.of} shards. Use fewer shards."
        )
    start, stop = ((len(families) * n) // shard.of for n in (shard.number - 1, shard.number))
    return families[start:stop]
