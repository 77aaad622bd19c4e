"""`factmorph --help` against importing scikit-learn's metrics, in turns.

python -m perf.start_up [--rounds 9]
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from perf.goals import Figure, conclude
from perf.processes import measure

SIDES = {
    "factmorph --help": (Path(sys.executable).with_name("factmorph"), "--help"),
    "import sklearn.metrics": (sys.executable, "-c", "import sklearn.metrics"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    with TemporaryDirectory() as folder:
        # The first round fills the caches, and is not counted.
        _, *taken = (
            [measure(*command, cwd=Path(folder)).seconds for command in SIDES.values()]
            for _ in range(1 + rounds)
        )
    for name, seconds in zip(SIDES, zip(*taken, strict=True), strict=True):
        print(f"{name:24}{median(seconds):6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")
    ratio = median(ours / theirs for ours, theirs in taken)
    conclude(Figure("--help / import sklearn.metrics", ratio, at_most=0.5))


if __name__ == "__main__":
    main()
