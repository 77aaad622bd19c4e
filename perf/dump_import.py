"""Dump import against only decompressing and parsing the same file, and its memory at 10x the size.

python -m perf.dump_import SAMPLE... [--entities 2000] [--format gz] [--rounds 3]

Each SAMPLE is a slice of a Wikidata JSON dump. Its entities are repeated under new ids.
"""

import argparse
import bz2
import gzip
import json
import os
import subprocess
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from perf.goals import Figure, conclude

OPENERS = {"json": open, "gz": partial(gzip.open, compresslevel=1), "bz2": bz2.open}

ONLY_PARSE = """
import bz2, gzip, json, sys
opener = {"gz": gzip.open, "bz2": bz2.open}.get(sys.argv[1].rpartition(".")[2], open)
with opener(sys.argv[1], "rt", encoding="utf-8") as lines:
    for line in lines:
        if line.startswith("{"):
            json.loads(line.rstrip(",\\n"))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def sample_lines(samples: list[Path]):
    for sample in samples:
        with OPENERS[sample.suffix[1:]](sample, "rb") as lines:
            yield from (line.rstrip(b",\r\n") for line in lines if line.startswith(b"{"))


def write_dump(path: Path, samples: list[Path], entities: int) -> int:
    """Returns the size before compression."""
    originals = [(line, json.loads(line)["id"].encode()) for line in sample_lines(samples)]
    size = 0
    with OPENERS[path.suffix[1:]](path, "wb") as dump:
        for number, (line, id_) in enumerate(islice(cycle(originals), entities), 1):
            # Real dumps are not in the order of their ids.
            renamed = line.replace(b'"%s"' % id_, b'"Q%d"' % (number * 7919 % 99_999_989))
            size += dump.write((b",\n" if size else b"[\n") + renamed)
        dump.write(b"\n]\n")
    return size


def cost_of(*arguments: object) -> Cost:
    """Processor time, start-up included, and the peak memory of one Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def import_cost(dump: Path) -> Cost:
    return cost_of("-m", "factmorph", "facts", "import", dump, "-o", dump.with_name("facts.db"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", type=Path)
    parser.add_argument("--entities", type=int, default=2000, help="in the smaller dump")
    parser.add_argument("--format", choices=OPENERS, default="gz")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    with TemporaryDirectory() as folder:
        small, large = (Path(folder, f"{name}.{options.format}") for name in ("small", "large"))
        write_dump(small, options.samples, options.entities)
        size = write_dump(large, options.samples, 10 * options.entities)
        small_import = import_cost(small)
        rounds = [
            (cost_of("-c", ONLY_PARSE, large), import_cost(large)) for _ in range(options.rounds)
        ]
    print(f"{10 * options.entities:,} entities, {size / 1e6:,.0f} MB of JSON, as {options.format}")
    print("processor time, start-up included:")
    for parse, imported in rounds:
        print(f"  only parse {parse.seconds:5.1f} s   import {imported.seconds:5.1f} s")
    ratio = median(imported.seconds / parse.seconds for parse, imported in rounds)
    peak = max(imported.megabytes for _, imported in rounds)
    print(f"peak memory: {small_import.megabytes:.0f} MB, and {peak:.0f} MB at ten times the size")
    conclude(
        Figure("import / only parsing", ratio, at_most=2),
        Figure("memory at ten times the size", peak / small_import.megabytes),
    )


if __name__ == "__main__":
    main()
