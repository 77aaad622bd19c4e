"""Every level on SciFact dev, with the cited abstracts and with retrieved ones.

    python perf/scifact.py SCIFACT_DIR [-o DIR] [--nli-model NAME] [--only cited]

Exits 1 if the forest, which validation on the train split chose as the best level, misses the
goal with the cited abstracts. The folder keeps every NLI result, so an interrupted run resumes.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from factmorph.api.claims import scifact
from factmorph.api.retrieving import build_index
from factmorph.benchmarks.scifact.data import find_file
from factmorph.benchmarks.scifact.records import SciFactResult
from factmorph.benchmarks.scifact.report import scifact_text

GOAL = 0.65


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("results/scifact"))
    parser.add_argument("--nli-model")
    parser.add_argument("--only", choices=("cited", "retrieved"))
    options = parser.parse_args()

    def measured(index: str | None) -> SciFactResult:
        result = scifact(
            options.data,
            index=index,
            nli_model=options.nli_model,
            output=options.output,
            progress=True,
        )
        print(scifact_text(result), end="\n\n", flush=True)
        return result

    met = True
    if options.only != "retrieved":
        by_method = {score.method: score.macro_f1 for score in measured(None).scores}
        # A model tuned on all the training claims leaves none for a forest.
        best = by_method.get("forest", by_method["nli"])
        met = best >= GOAL
        print(f"Macro-F1 {best:.3f} {'meets' if met else 'misses'} the goal of {GOAL}.\n")
    if options.only != "cited":
        with TemporaryDirectory() as index:
            build_index(find_file(options.data, "corpus"), output=index)
            measured(index)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
