"""The time and memory of `factmorph run` as a suite grows, with a model that answers at once.

python -m perf.large_run [--sizes 10000 100000]
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, Measure, measure, write_enlarged

MOST_MEGABYTES = 500
MOST_GROWTH = 1.25
"""In the processor time for one case, from the smallest suite to the largest."""

MODEL = (
    "def answer(prompt):\n    return ('Yes, it is.', 'No.', 'I do not know.')[len(prompt) % 3]\n"
)
RUN = (*FACTMORPH, "run", "suite.jsonl", "--model", "python:instant:answer", "-o", "run")


def report(label: str, size: int, taken: Measure) -> None:
    print(
        f"{label:8} {size:8,} cases {taken.seconds:7.1f} s  "
        f"{taken.cpu_seconds / size * 1000:5.2f} ms of CPU a case  {taken.peak_megabytes:4.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    sizes = sorted(parser.parse_args().sizes)

    measures = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "instant.py").write_text(MODEL)
        summary = folder / "run" / "summary.json"
        for size in sizes:
            write_enlarged(size, folder / "suite.jsonl")
            measures[size] = measure(*RUN, "--fresh", cwd=folder)
            if json.loads(summary.read_text())["cases"] != size:
                sys.exit(f"The run does not have {size} cases.")
            report("run", size, measures[size])
        summary.unlink()  # As if it had been killed just after its last reply.
        resumed = measure(*RUN, cwd=folder)
        report("resume", sizes[-1], resumed)

    first, last = (measures[size].cpu_seconds / size for size in (sizes[0], sizes[-1]))
    peak = max(taken.peak_megabytes for taken in (*measures.values(), resumed))
    conclude(
        Figure("CPU time a case, largest / smallest", last / first, at_most=MOST_GROWTH),
        Figure("peak MB", peak, at_most=MOST_MEGABYTES),
    )


if __name__ == "__main__":
    main()
