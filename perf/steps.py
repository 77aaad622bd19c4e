"""A long measurement as factmorph commands. Started again, it goes on where it stopped."""

import argparse
import os
import subprocess
from pathlib import Path

from perf.processes import FACTMORPH

Steps = dict[str, str | list[object]]
"""Each command, under the file that it writes last."""


def parser_with_folders(description: str, name: str) -> argparse.ArgumentParser:
    """With `--data` for the reference data, and `--work` for the folder to work in."""

    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=absolute, default="../shared/data")
    parser.add_argument("--work", type=absolute, default=f"perf/.work/{name}")
    return parser


def folders(description: str, name: str) -> tuple[Path, Path]:
    given = parser_with_folders(description, name).parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    return given.data, given.work


def take_steps(steps: Steps, work: Path, *, then: str | None = None) -> None:
    work.mkdir(parents=True, exist_ok=True)
    # Replies from the user's cache would take no time.
    env = {**os.environ, "FACTMORPH_CACHE_DIR": str(work / "cache")}
    left = [command for made, command in steps.items() if not (work / made).exists()]
    for command in [*left, then] if then else left:
        words = command.split() if isinstance(command, str) else map(str, command)
        subprocess.run([*FACTMORPH, *words], cwd=work, env=env, check=True)
