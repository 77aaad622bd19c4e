"""What the benchmarks of `generate` share: its processor time on an input and on a tenfold one."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NoReturn

from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, measure


def time_tenfold(
    write: Callable[[Path, int], None], size: int, what: str, repeats: int, suffix: str = ""
) -> NoReturn:
    """`write` puts so many of `what`, such as rows, at a path that ends in `suffix`."""
    sizes = size, 10 * size
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch) / f"{what}-{count}{suffix}" for count in sizes]
        for path, count in zip(paths, sizes, strict=True):
            write(path, count)
        rounds = [list(map(_processor_seconds, paths)) for _ in range(repeats)]
    small, large = map(median, zip(*rounds, strict=True))
    print(f"{sizes[0]:,} {what}: {small:.1f} s; {sizes[1]:,} {what}: {large:.1f} s")
    conclude(Figure(f"time at ten times the {what}", large / small, at_most=12))


def _processor_seconds(path: Path) -> float:
    command = ("generate", "--facts", path, "-o", f"{path.stem}.jsonl")
    return measure(*FACTMORPH, *command, cwd=path.parent).cpu_seconds
