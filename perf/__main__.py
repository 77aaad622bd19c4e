"""Run the speed benchmarks in turn, and set each figure against its goal.

Exits 1 if a goal is missed, and 3 if a benchmark fails or none could run.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.goals import FIGURES_FILE, Figure, table
from perf.speed_figures import BENCHMARKS, Benchmark
from perf.supplies import Lacking, Supplies


def figures_of(benchmark: Benchmark, supplies: Supplies) -> list[Figure]:
    module, *arguments = map(str, benchmark.command(supplies))
    print(f"$ python -m perf.{module}", *arguments, flush=True)
    with TemporaryDirectory() as folder:
        file = Path(folder, "figures.json")
        env = {**os.environ, FIGURES_FILE: str(file)}
        if benchmark.threads:
            env["OMP_NUM_THREADS"] = str(benchmark.threads)
        done = subprocess.run([sys.executable, "-m", f"perf.{module}", *arguments], env=env)
        if file.exists():
            return [Figure(*each) for each in json.loads(file.read_text())]
    done.check_returncode()
    return []


def options() -> argparse.Namespace:
    known = ", ".join(f"{name} ({each.minutes} min)" for name, each in BENCHMARKS.items())
    parser = argparse.ArgumentParser("python -m perf", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all, or some of: {known}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--smoke", action="store_true", help="tiny sizes, to try the scripts")
    given = parser.parse_args()
    if given.names == ["all"]:
        given.names = list(BENCHMARKS)
    if unknown := [name for name in given.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}. Choose from {known}")
    return given


def main() -> int:
    given = options()
    supplies = Supplies(given.data, given.smoke)
    figures: list[Figure] = []
    notes, ran, failed = [], False, False
    for name in given.names or BENCHMARKS:
        benchmark = BENCHMARKS[name]
        if not benchmark.by_default and (given.smoke or not given.names):
            takes = f"It takes about {benchmark.minutes} minutes"
            notes.append(f"Skipped {name}. {takes}. Run: make perf ONLY={name}")
            continue
        print(f"\n== {name}", "" if given.smoke else f"(about {benchmark.minutes} min)", flush=True)
        try:
            found = figures_of(benchmark, supplies)
        except Lacking as lack:
            notes.append(f"Skipped {name}. {lack}")
            print(notes[-1])
        except subprocess.CalledProcessError as error:
            notes.append(f"FAILED {name}, with exit {error.returncode}. Its output is above.")
            failed = True
        else:
            ran = True
            figures += (x._replace(name=f"{name}: {x.name}") for x in found)
            if not found:
                notes.append(f"{name} has no speed goal. Its own table is above.")
    if given.smoke:
        notes.append("These were tiny sizes, so the figures say nothing about the goals.")
    print("\n== Summary", *([table(figures), ""] if figures else []), *notes, sep="\n")
    if failed or not ran:
        return 3
    return int(not given.smoke and any(figure.missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
