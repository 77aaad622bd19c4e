import pytest

import factmorph
from factmorph.settings.detectors import DetectorSettings
from tests.oracle_runs import towns
from tests.runs.conftest import command

__all__ = ["command"]


@pytest.fixture(scope="session")
def calibration(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrating")
    stored = factmorph.run(
        towns.keyed(range(60)),
        model=towns.MODEL,
        output=folder / "run",
        detectors=towns.DETECTORS,
        detector_settings=DetectorSettings(samples=2, index="/elsewhere/manual"),
        cache=False,
    )
    factmorph.calibrate(stored, output=folder / "calibration.json")
    return folder / "calibration.json"


@pytest.fixture(autouse=True)
def _a_fresh_model(calibration, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for state in (towns.PROMPTS, towns.DOWN_AFTER, towns.REPLIES, towns.INDEXES):
        state.clear()


@pytest.fixture
def ask(calibration):
    """Six keyless cases by default. The model knows two of them."""

    def stored(cases=None, output="run", **options):
        cases = towns.keyless(range(102, 108)) if cases is None else cases
        options = {"model": towns.MODEL, "oracle": calibration} | options
        return factmorph.run(cases, output=output, **options)

    return stored


@pytest.fixture
def mixed(ask):
    """Three keyed cases, one of them right, beside the six keyless."""
    return ask([*towns.keyed(range(3)), *towns.keyless(range(102, 108))])


def flat(text):
    return " ".join(text.split())
