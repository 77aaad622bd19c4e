"""Keeping a second process out of a folder or file that one is writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from factmorph.errors import InvalidInput
from factmorph.files import unwritable


@contextmanager
def locked(path: Path, *, guards: Path, busy: str) -> Iterator[None]:
    """Hold the lock file `path`, or raise `busy` at once. Its folder is made if need be."""
    lock = FileLock(path, blocking=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InvalidInput(busy) from None
    except OSError as error:
        raise unwritable(guards, error) from None
    try:
        yield
    finally:
        lock.release()
