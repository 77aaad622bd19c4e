"""One run for all the families of a test function, shared between xdist's workers.

The first test to need the run asks it, as concurrently as `factmorph run` would. Other workers wait
and read its folder, so each case is asked once, weights load once, and a rate limit holds.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from filelock import FileLock

from factmorph.api.running import run
from factmorph.errors import FactmorphError
from factmorph.files import read_text, write_text
from factmorph.gating.entrants import run_folders
from factmorph.pytest_plugin.marker import Marked
from factmorph.records.base import short_hash
from factmorph.runs.folder import Outcome, Run, load_run
from factmorph.runs.outages import NonAnswers
from factmorph.runs.soundness import non_answers_in
from factmorph.settings import build
from factmorph.settings.jobs import Checks

_FAMILY = "factmorph_family"
_CUT_OFF = "The run was cut off during an earlier test. See that test's error."


@dataclass
class Batch:
    """The selected tests that differ in nothing but their family."""

    folder: Path
    receipt: Path
    """Written once this session has asked. It is empty, or holds the error that stopped it."""
    families: list[str]
    _run: Run | None = None
    _outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    _non_answers: list[NonAnswers | None] = field(default_factory=list)

    def run(self, settings: Marked) -> Run:
        if self._run is None:
            with FileLock(self.receipt.with_name(f"{self.receipt.name}.lock")):
                if not self.receipt.exists():
                    # After a timeout or a crash, the other tests must not each pay for a new run.
                    write_text(self.receipt, _CUT_OFF)
                    write_text(self.receipt, self._ask(settings))
            if error := read_text(self.receipt):
                raise FactmorphError(error)
            self._run = load_run(self.folder)
        return self._run

    def outcomes(self, settings: Marked, family: str) -> list[Outcome]:
        if not self._outcomes:
            for case, result in self.run(settings).outcomes():
                self._outcomes.setdefault(case.family, []).append((case, result))
        return self._outcomes[family]

    def non_answers(self, settings: Marked) -> NonAnswers | None:
        if not self._non_answers:
            allowed = build(Checks, settings.values).max_unscored
            self._non_answers.append(non_answers_in(self.run(settings), allowed))
        return self._non_answers[0]

    def _ask(self, settings: Marked) -> str:
        try:
            arguments = settings.run_arguments()
            run(settings.suite, output=self.folder, only=self.families, fresh=True, **arguments)
        except FactmorphError as error:
            return str(error)
        return ""


_BATCHES = pytest.StashKey[dict[pytest.Item, Batch]]()


def batch_of(test: pytest.Item, temporary: pytest.TempPathFactory) -> Batch:
    session = test.session
    if _BATCHES not in session.stash:
        session.stash[_BATCHES] = _batches(session, _shared_folder(session.config, temporary))
    return session.stash[_BATCHES][test]


def _batches(session: pytest.Session, shared: Path) -> dict[pytest.Item, Batch]:
    """Every worker holds the same tests in the same order, and so names the same folders."""
    groups: dict[Hashable, list[pytest.Function]] = defaultdict(list)
    for test in session.items:
        if isinstance(test, pytest.Function) and test.get_closest_marker("factmorph"):
            others = [value for name, value in _parameters(test).items() if name != _FAMILY]
            identities = map(id, (*others, *test.iter_markers("factmorph")))
            groups[test.parent, test.originalname, *identities].append(test)
    kept = session.config.getoption("factmorph_output")
    output = session.config.invocation_params.dir / kept if kept else shared / "runs"
    names = [f"{tests[0].path.stem} {tests[0].originalname}" for tests in groups.values()]
    batches: dict[pytest.Item, Batch] = {}
    for tests, folder in zip(groups.values(), run_folders(output, names), strict=True):
        families = [str(given[_FAMILY]) for given in map(_parameters, tests) if _FAMILY in given]
        batches |= dict.fromkeys(tests, Batch(folder, shared / f"{folder.name}.asked", families))
    return batches


def _parameters(test: pytest.Function) -> dict[str, object]:
    return test.callspec.params if hasattr(test, "callspec") else {}


def _shared_folder(config: pytest.Config, temporary: pytest.TempPathFactory) -> Path:
    if worker := getattr(config, "workerinput", None):
        # On another host the parent outlives the session, so the name holds the session's id.
        folder = temporary.getbasetemp().parent / f"factmorph-{short_hash(worker['testrunuid'])}"
        folder.mkdir(exist_ok=True)
        return folder
    return temporary.mktemp("factmorph")
