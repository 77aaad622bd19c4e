"""Opening what scores a run's answers: its detectors, and the oracle for its keyless cases."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from factmorph.files import StrPath
from factmorph.harness import Model
from factmorph.records.calibrations import Calibration
from factmorph.records.runs import RunSettings
from factmorph.runs.calibrated import oracle_info, read_calibration
from factmorph.runs.selection import Selection
from factmorph.settings.detectors import DetectorSettings
from factmorph.terminal import printable

# Scoring brings in numpy and scipy, which a plain run does without.
if TYPE_CHECKING:
    from factmorph.detectors.panel import Panel
    from factmorph.scoring.estimator import Estimator


def open_panel(
    stack: ExitStack,
    specs: Sequence[str],
    model: Model,
    settings: DetectorSettings | None,
    scheduler: str | None,
) -> "Panel | None":
    if not specs:
        return None
    from factmorph.detectors.panel import Panel

    return stack.enter_context(closing(Panel(specs, model, settings, scheduler)))


def open_estimator(
    stack: ExitStack,
    given: Calibration | StrPath | None,
    selection: Selection,
    model: Model,
    settings: RunSettings,
    index: str | None,
    scheduler: str | None,
) -> "Estimator | None":
    """None if every case has a key, so that a project's default oracle costs such runs nothing."""
    forms = {case.form for case in selection.cases() if not case.answer} if given else set()
    if not (given and forms):
        return None
    from factmorph.oracles.calibrated import Oracle
    from factmorph.scoring.estimator import Estimator

    source = None if isinstance(given, Calibration) else printable(str(Path(given)))
    calibration = read_calibration(given)
    oracle = Oracle(calibration, model, index=index, scheduler=scheduler)
    stack.callback(oracle.close)
    info = oracle_info(calibration, source, settings, forms, index, oracle.evidence())
    return Estimator(oracle, info, model, settings)
