"""`generate` on a folder of 100 pages and on one of 1,000, in processor time.

python -m perf.large_folder [--pages 100] [--repeats 3]
"""

import argparse
from pathlib import Path

from perf.tenfold import time_tenfold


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


def write_folder(folder: Path, count: int) -> None:
    folder.mkdir()
    for number in range(count):
        (folder / f"region-{number}.md").write_text(page(number))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    time_tenfold(write_folder, args.pages, "pages", args.repeats)


if __name__ == "__main__":
    main()
