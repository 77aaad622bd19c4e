"""The process that holds SWI-Prolog. pyswip allows one database a process, and no threads."""

import os
import sys
import threading
import time
from pathlib import Path

NO_PROLOG = 7


def _end_with(parent: int) -> None:
    """A killed parent cannot stop a derivation, which would then run on alone."""
    if sys.platform == "win32":
        import _winapi

        # There `getppid` never changes, and in a virtual environment it names a launcher.
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        first = os.getppid()
        while os.getppid() == first:
            time.sleep(0.5)
    os._exit(1)


def main() -> None:
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    try:
        from pyswip import Prolog
    except Exception:  # pyswip's own error classes cannot be imported without the library
        sys.exit(NO_PROLOG)
    path = [ord(character) for character in str(Path(__file__).with_name("prolog") / "server.pl")]
    list(Prolog.query(f"atom_codes(Path, {path}), consult(Path), serve", catcherrors=True))


if __name__ == "__main__":
    main()
