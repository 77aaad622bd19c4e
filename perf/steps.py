"""A long measurement as factmorph commands. Started again, it goes on where it stopped."""

import argparse
import os
import subprocess
from pathlib import Path

from perf.processes import FACTMORPH

Steps = dict[str, str | list[object]]
"""Each command, under the file that it writes last."""


def folders(description: str, name: str) -> tuple[Path, Path]:
    """The reference data, and the folder to work in."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("perf/.work") / name)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    return arguments.data.resolve(), arguments.work.resolve()


def take_steps(steps: Steps, work: Path, *, then: str | None = None) -> None:
    # Replies from the user's cache would take no time.
    env = {**os.environ, "FACTMORPH_CACHE_DIR": str(work / "cache")}
    left = [command for made, command in steps.items() if not (work / made).exists()]
    for command in [*left, then] if then else left:
        words = command.split() if isinstance(command, str) else map(str, command)
        subprocess.run([*FACTMORPH, *words], cwd=work, env=env, check=True)
