"""How a command that asks a model ends when it is interrupted."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from factmorph.errors import BrokenRun


@contextmanager
def interruptible(advice: str) -> Iterator[None]:
    """Ctrl-C and SIGTERM end the command with exit 3. What a model prints stays off stdout."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        raise BrokenRun(f"Interrupted. {advice}") from None
    finally:
        signal.signal(signal.SIGTERM, earlier)


def same_command(fresh: bool) -> str:
    """Opens the advice on resuming, which `--fresh` would prevent."""
    return "The same command, without --fresh," if fresh else "The same command"
