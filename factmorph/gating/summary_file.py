"""The Markdown summary that an earlier gate left, which must not speak for a later one."""

from contextlib import suppress
from pathlib import Path

HEADING = "## factmorph gate: "


def withdraw_summary(path: Path) -> None:
    """Any other file stays."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                is_ours = file.read(len(HEADING)) == HEADING.encode()
            if is_ours:
                path.resolve().unlink()
