"""Keeping a second process out of a folder or file that one is writing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from factmorph.errors import InvalidInput
from factmorph.files import unwritable


@contextmanager
def locked(
    path: Path, *, guards: Path, busy: str, stays: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """Hold the lock file `path`, or raise `busy` at once. Its folder is made if need be.

    At the end the file is deleted, unless it `stays`.
    """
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
        # Best while it is held, so that it is never another's. Windows allows it only afterwards.
        is_left = not stays() and not _deleted(path)
        lock.release()
        if is_left:
            _deleted(path)


def _deleted(path: Path) -> bool:
    with suppress(OSError):
        path.unlink(missing_ok=True)
        return True
    return False
