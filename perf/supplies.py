"""What the benchmarks need: reference data, other programs, and files that are made once."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from factmorph.facts import starter
from perf import detectors_small
from perf.steps import Steps, take_steps

_SOURCES = {
    "wikidata": "a fact table and an entity table from Wikidata, laid out as docs/facts.md says",
    "wikidata-wire": "a folder of slices of a JSON dump from dumps.wikimedia.org",
    "2wiki": "2WikiMultihopQA's paragraphs, or any corpus that `factmorph index` reads",
    "scifact": "a file of github.com/allenai/scifact's data",
    "ragtruth": "answers of github.com/ParticleMedia/RAGTruth, as perf/claims_data.py reads them",
    "mind": "the Wikipedia openings of github.com/oneal2000/MIND",
}
_PEERS = {"inspect": ("inspect", "inspect-ai openai"), "uqlm": ("python", "uqlm 'pyarrow<21'")}
_WORK = Path("perf/.work")


class Lacking(Exception):
    """What is not here, and how to get it."""


@dataclass(frozen=True)
class Supplies:
    data_folder: Path
    smoke: bool

    def size(self, full: object, tiny: object) -> object:
        return tiny if self.smoke else full

    def data(self, relative: str) -> Path:
        path = self.data_folder / relative
        if not path.exists():
            raise Lacking(
                f"It needs {path}: {_SOURCES[relative.partition('/')[0]]}. "
                "DATA=FOLDER names another folder of reference data."
            )
        return path.resolve()

    def peer(self, name: str) -> Path:
        """A program in another tool's own environment."""
        program, packages = _PEERS[name]
        home = _WORK / name
        if not (home / "bin" / program).exists():
            raise Lacking(
                f"It needs an environment of its own. Run: {sys.executable} -m venv {home} && "
                f"{home}/bin/pip install {packages}"
            )
        return home / "bin" / program

    def program(self, name: str) -> None:
        if not shutil.which(name):
            raise Lacking(f"It needs {name} on the PATH. On Debian: sudo apt-get install {name}")

    def fact_base(self) -> Path:
        if self.smoke:
            tables = sorted(Path(starter.__file__).parent.glob("*.tsv"))
        else:
            tables = [self.data(f"wikidata/{name}.tsv.gz") for name in ("facts", "entities")]
        return self._made({"facts.db": ["facts", "import", *tables, "-o", "facts.db"]}) / "facts.db"

    def large_suite(self) -> Path:
        self.fact_base()
        command = f"generate --facts facts.db -n {self.size(10_000, 60)} -o large.jsonl"
        return self._made({"large.jsonl": command}) / "large.jsonl"

    def sampled_run(self) -> Path:
        """The answers and samples that perf.detectors_small scores, without its slow detectors."""
        self.fact_base()
        steps = detectors_small.answering_steps(cases=self.size(320, 12))
        sampling = {"test/scores/ngram.json": "detect test --detectors ngram"}
        return self._made(steps | sampling) / "test"

    def _made(self, steps: Steps) -> Path:
        folder = (_WORK / ("smoke" if self.smoke else "supplies")).resolve()
        take_steps(steps, folder)
        return folder
