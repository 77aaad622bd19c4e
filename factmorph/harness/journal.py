"""A JSON Lines file that records are added to as they arrive, and that survives a crash."""

import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from factmorph.errors import BrokenRun
from factmorph.records.base import Record
from factmorph.records.runs import FollowUp

K = TypeVar("K", bound=Hashable)
R = TypeVar("R", bound=Record)

# Each line reaches the operating system at once, so a killed process loses none. Waiting for the
# disk as well, which guards against a power cut, is too slow to do for every line.
_SECONDS_BETWEEN_SYNCS = 5.0


class Journal(Generic[K, R]):
    """Records by key, the latest one winning. Only their places in the file are kept in memory."""

    def __init__(self, path: Path, kind: type[R], key_of: Callable[[R], K]) -> None:
        self._path, self._kind, self._key_of = path, kind, key_of
        self._spans: dict[K, tuple[int, int]] = {}
        self._end = 0
        self._synced = time.monotonic()
        self._reader: FileIO | None = None
        self._appender: FileIO | None = None
        if path.exists():
            self._index()

    def __iter__(self) -> Iterator[R]:
        return map(self._read, list(self._spans.values()))

    def get(self, key: K) -> R | None:
        span = self._spans.get(key)
        return self._read(span) if span else None

    def add(self, record: R) -> None:
        line = record.model_dump_json().encode() + b"\n"
        with storing(self._path):
            file = self._opened_to_append()
            written = 0
            while written < len(line):
                written += file.write(line[written:])
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(file.fileno())
                self._synced = time.monotonic()
        self._spans[self._key_of(record)] = self._end, len(line)
        self._end += len(line)

    def close(self) -> None:
        for file in filter(None, (self._reader, self._appender)):
            file.close()
        self._reader = self._appender = None

    def _index(self) -> None:
        """A line that a crash tore or garbled is passed over, so its call is made again."""
        with storing(self._path), self._path.open("rb") as lines:
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                span = self._end, len(line)
                self._end += len(line)
                try:
                    self._spans[self._key_of(self._kind.model_validate_json(line))] = span
                except ValidationError:
                    continue

    def _read(self, span: tuple[int, int]) -> R:
        self._reader = self._reader or FileIO(self._path)
        self._reader.seek(span[0])
        return self._kind.model_validate_json(self._reader.read(span[1]))

    def _opened_to_append(self) -> FileIO:
        if self._appender is None:
            self._appender = FileIO(self._path, "a")
            self._appender.truncate(self._end)
        return self._appender


def follow_ups_in(path: Path) -> Journal[str, FollowUp]:
    return Journal(path, FollowUp, lambda call: call.key)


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
