"""Progress on stderr: a bar on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from factmorph.terminal import printable

Advance = Callable[[], None]
T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 15.0


@dataclass(frozen=True)
class Progress:
    shown: bool = False

    def say(self, text: str) -> None:
        if self.shown:
            print(printable(text), file=sys.stderr, flush=True)

    @contextmanager
    def counting(self, what: str, total: int, done: int = 0) -> Iterator[Advance]:
        """Yield a function to call after each step."""
        if not self.shown or done == total:
            yield lambda: None
        elif sys.stderr.isatty():
            yield from _bar(what, total, done)
        else:
            yield from self._lines(what, total, done)

    def over(self, items: Iterable[T], what: str, total: int) -> Iterator[T]:
        with self.counting(what, total) as advance:
            for item in items:
                advance()
                yield item

    def streaming(self, items: Iterable[T], line: str) -> Iterator[T]:
        """For items of unknown number, so with no bar. `line` is formatted with their count."""
        said = time.monotonic()
        for count, item in enumerate(items, 1):
            yield item
            if time.monotonic() - said > _SECONDS_BETWEEN_LINES:
                self.say(line.format(count))
                said = time.monotonic()

    def _lines(self, what: str, total: int, done: int) -> Iterator[Advance]:
        said = time.monotonic()

        def advance() -> None:
            nonlocal done, said
            done += 1
            if done == total or time.monotonic() - said > _SECONDS_BETWEEN_LINES:
                self.say(f"{what}: {done:,} of {total:,}")
                said = time.monotonic()

        yield advance


def _bar(what: str, total: int, done: int) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn(what, markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task(what, total=total, completed=done)
        yield lambda: bar.advance(task)
