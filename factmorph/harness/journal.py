"""A JSON Lines file that records are added to as they arrive, and that survives a crash."""

import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from io import FileIO
from itertools import takewhile
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from factmorph.errors import BrokenRun
from factmorph.records.base import Record
from factmorph.records.replies import Reply
from factmorph.records.runs import FollowUp

K = TypeVar("K", bound=Hashable)
R = TypeVar("R", bound=Record)

# Each line reaches the operating system at once, so a killed process loses none. Waiting for the
# disk as well, which guards against a power cut, is too slow to do for every line.
_SECONDS_BETWEEN_SYNCS = 5.0
_DROPPED = "dropped:"


class Journal(Generic[K, R]):
    """Records by key, the latest one winning. Only their places in the file are kept in memory."""

    def __init__(self, path: Path, kind: type[R], key_of: Callable[[R], K]) -> None:
        self.path, self._kind, self._key_of = path, kind, key_of
        self._end = 0
        self._synced = time.monotonic()
        self._reader: FileIO | None = None
        self._appender: FileIO | None = None

    def __iter__(self) -> Iterator[R]:
        return map(self._read, list(self._spans.values()))

    def ever_added(self) -> Iterator[R]:
        """Replaced records too. Only as much of the file is read as is taken."""
        return (record for _, record in self._lines() if record)

    def get(self, key: K) -> R | None:
        span = self._spans.get(key)
        return self._read(span) if span else None

    def add(self, record: R) -> None:
        spans, line = self._spans, record.model_dump_json().encode() + b"\n"
        with storing(self.path):
            file = self._opened_to_append()
            written = 0
            while written < len(line):
                written += file.write(line[written:])
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(file.fileno())
                self._synced = time.monotonic()
        spans[self._key_of(record)] = self._end, len(line)
        self._end += len(line)

    def close(self) -> None:
        """The next use reads the file anew, so it may be replaced in between."""
        for file in filter(None, (self._reader, self._appender)):
            file.close()
        self._reader = self._appender = None
        vars(self).pop("_spans", None)

    @cached_property
    def _spans(self) -> dict[K, tuple[int, int]]:
        spans: dict[K, tuple[int, int]] = {}
        self._end = 0
        for size, record in self._lines():
            if record:
                spans[self._key_of(record)] = self._end, size
            self._end += size
        return spans

    def _lines(self) -> Iterator[tuple[int, R | None]]:
        """A line that a crash tore or garbled has no record, so its call is made again."""
        if not self.path.exists():
            return
        with storing(self.path), self.path.open("rb") as lines:
            for line in takewhile(lambda line: line.endswith(b"\n"), lines):
                try:
                    yield len(line), self._kind.model_validate_json(line)
                except ValidationError:
                    yield len(line), None

    def _read(self, span: tuple[int, int]) -> R:
        self._reader = self._reader or FileIO(self.path)
        self._reader.seek(span[0])
        return self._kind.model_validate_json(self._reader.read(span[1]))

    def _opened_to_append(self) -> FileIO:
        if self._appender is None:
            self._appender = FileIO(self.path, "a")
            self._appender.truncate(self._end)
        return self._appender


class ReplyJournal(Journal[str, FollowUp]):
    """Replies to follow-up calls, by a hash of the model and the request."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, FollowUp, lambda call: call.key)

    def __iter__(self) -> Iterator[FollowUp]:
        """In the file's order, which a copy must keep for `drop` to hold."""
        return map(self._read, sorted(self._spans.values()))

    def drop(self, model: str) -> None:
        """A line does not say whose reply it is, so a mark voids those of `model` before it."""
        if self._spans:
            self.add(FollowUp(key=_DROPPED + model, prompt="", reply=Reply()))

    def is_dropped(self, key: str, model: str) -> bool:
        return self._spans[key] < self._spans.get(_DROPPED + model, (0, 0))


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """A full disk, or any other failure of a run's file, stops the run where it can resume."""
    try:
        yield
    except OSError as error:
        raise BrokenRun(
            f"{path} cannot be written: {error.strerror or error}. The replies so far are kept. "
            "Put that right, and the same command resumes the run."
        ) from None


def discard(path: Path) -> None:
    with storing(path):
        path.unlink(missing_ok=True)
