"""`generate` on a folder of 100 pages and on one of 1,000, in processor time.

python -m perf.large_folder [--pages 100] [--repeats 3]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, measure


def page(number: int) -> str:
    """Prose, a list, and a table that shares the names of two rows with every other page."""
    prose = f"Region {number} has [its own rules](/rules), which **the board** reviews yearly. "
    rows = "".join(
        f"| {plan} | ${number + 3 * at + 1} | {at + 1 + number % 7} GB |\n"
        for at, plan in enumerate(("Basic", "Pro"))
    )
    return (
        f"---\ntitle: Region {number}\n---\n"
        + f"{prose * 5}\n\n" * 10
        + f"## Plans\n\n| Plan | Price | Storage |\n|---|---|---|\n{rows}\n"
        + f"## Office {number}\n\n- Phone: 555-{number:04}\n"
    )


def processor_seconds(folder: Path) -> float:
    command = ("generate", "--facts", folder, "-o", f"{folder.name}.jsonl")
    return measure(*FACTMORPH, *command, cwd=folder.parent).cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    sizes = args.pages, 10 * args.pages
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / f"pages-{size}" for size in sizes]
        for folder, size in zip(folders, sizes, strict=True):
            folder.mkdir()
            for number in range(size):
                (folder / f"region-{number}.md").write_text(page(number))
        rounds = [list(map(processor_seconds, folders)) for _ in range(args.repeats)]
    small, large = map(median, zip(*rounds, strict=True))
    print(f"{sizes[0]:,} pages: {small:.1f} s; {sizes[1]:,} pages: {large:.1f} s")
    conclude(Figure("time at ten times the pages", large / small, at_most=12))


if __name__ == "__main__":
    main()
