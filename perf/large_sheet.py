"""`generate` on a sheet of 30 columns, with 1,000 rows and with 10,000, in processor time.

python -m perf.large_sheet [--format csv|xlsx] [--repeats 3]
"""

import argparse
import csv
import random
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

import openpyxl

from perf.tenfold import time_tenfold

_SYLLABLES = ["ka", "lo", "mer", "vin", "tor", "sa", "bel", "nu", "dri", "os", "fen", "ru"]


def rows(count: int) -> Iterator[list[object]]:
    """An id, a name, and four columns each of seven kinds, with some gaps and a total."""
    draw = random.Random(0)

    def word(size: int) -> str:
        return "".join(draw.choices(_SYLLABLES, k=size)).title()

    kinds: dict[str, Callable[[], object]] = {
        "price": lambda: f"${draw.uniform(1, 3000):,.2f}",
        "weight (kg)": lambda: round(draw.uniform(0.1, 90), 2),
        "date": lambda: str(date(2000, 1, 1) + timedelta(draw.randrange(9000))),
        "stock": lambda: draw.randrange(5000),
        "supplier": lambda: word(3),
        "colour": lambda: draw.choice(["red", "blue", "slate|moss", "black", "TBD", ""]),
        "approved": lambda: draw.choice(["yes", "no"]),
    }
    markets = ("Retail", "Trade", "Export", "Outlet")
    yield ["SKU", "Product", *(f"{market} {kind}" for market in markets for kind in kinds)]
    for row in range(count):
        cells = (cell() for _ in markets for cell in kinds.values())
        yield [f"P-{row:05}", f"{word(3)} {word(2)} {row}", *cells]
    yield ["", "Total", "$1", *[""] * 27]


def write_sheet(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows(rows(count))
        return
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Products")
    for row in rows(count):
        sheet.append(row)
    workbook.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", choices=("csv", "xlsx"), default="csv")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rows", type=int, default=1_000)
    args = parser.parse_args()
    time_tenfold(write_sheet, args.rows, "rows", args.repeats, f".{args.format}")


if __name__ == "__main__":
    main()
