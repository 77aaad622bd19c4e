"""Time and memory of `factmorph index` at ten times the passages, and the time of a search.

python -m perf.retrieval_scaling CORPUS [--passages 50000] [--rounds 1]

Passages have DPR's layout and 100 words: runs of CORPUS's words, and two made-up words each, so
that the vocabulary keeps growing as a real one does.
"""

import argparse
import csv
import random
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from factmorph.api.retrieving import search
from factmorph.retrieval import read_corpus
from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, Measure, measure


def write_passages(path: Path, words: list[str], count: int) -> None:
    rng = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(("id", "text", "title"))
        for number in range(1, count + 1):
            text = [f"x{rng.randrange(number):x}" for _ in range(2)]
            text += (word for _ in range(7) for word in run_of(words, 14, rng))
            writer.writerow((number, " ".join(text), " ".join(run_of(words, 3, rng))))


def run_of(words: list[str], length: int, rng: random.Random) -> list[str]:
    start = rng.randrange(len(words) - length)
    return words[start : start + length]


def indexing(folder: Path, size: int, rounds: int) -> Measure:
    command = (*FACTMORPH, "index", f"{size}.tsv", "-o", f"{size}")
    cost = Measure(
        *map(median, zip(*(measure(*command, cwd=folder) for _ in range(rounds)), strict=True))
    )
    disk = sum(file.stat().st_size for file in (folder / f"{size}").rglob("*"))
    print(
        f"{size:>10,} passages: {cost.seconds:6.1f} s, {cost.cpu_seconds:6.1f} s of processor "
        f"time, peak {cost.peak_megabytes:.0f} MB, {disk / 1e6:,.0f} MB on disk",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--passages", type=int, default=50_000, help="in the smaller index")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    # A child's peak memory starts at its parent's, so equal words share one string.
    spellings: dict[str, str] = {}
    words = [
        spellings.setdefault(w, w) for p in read_corpus(options.corpus) for w in p.text.split()
    ]
    sizes = (options.passages, 10 * options.passages)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size in sizes:
            write_passages(folder / f"{size}.tsv", words, size)
        small, large = (indexing(folder, size, options.rounds) for size in sizes)
        rng = random.Random(1)
        queries = [" ".join(run_of(words, 12, rng)) for _ in range(200)]
        started = time.perf_counter()
        search(folder / f"{sizes[1]}", queries, k=10)
        each = (time.perf_counter() - started) / len(queries)
    seconds, cpu, memory = (after / before for before, after in zip(small, large, strict=True))
    conclude(
        Figure("time at ten times the passages", seconds, at_most=12),
        Figure("processor time at ten times", cpu),
        Figure("memory at ten times", memory, at_most=1.25),
        Figure("a 12-word query on the larger, ms", each * 1000),
    )


if __name__ == "__main__":
    main()
