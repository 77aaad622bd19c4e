"""A run's calibration, and how the run differs from the one that it was fitted to."""

from collections.abc import Collection, Iterable
from pathlib import Path, PurePath

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.records.base import short_hash
from factmorph.records.calibrations import Calibration
from factmorph.records.estimates import OracleInfo
from factmorph.records.forms import Form
from factmorph.records.runs import RunSettings
from factmorph.runs.folder import read_record
from factmorph.runs.plan import changes_in_words


def read_calibration(given: Calibration | StrPath) -> Calibration:
    if isinstance(given, Calibration):
        return given
    if not Path(given).is_file():
        raise InvalidInput(
            f"The calibration {given} is not a file. Write one with `factmorph calibrate RUN`."
        )
    return read_record(Path(given), Calibration)


def oracle_info(
    calibration: Calibration,
    source: str | None,
    settings: RunSettings,
    forms: Collection[Form],
    index: str | None,
    evidence: Iterable[str] = (),
) -> OracleInfo:
    """`settings` and `forms` are the run's, and `index` is the one that the user named.

    `evidence` identifies what the searched indexes hold. Estimates from other passages differ, so
    they are neither resumed nor merged.
    """
    used = (recipe.settings.get("index") for recipe in calibration.recipes.values())
    indexes = sorted({each for each in used if isinstance(each, str)})
    index = index if indexes else None
    changes = _setting_changes(calibration.settings, settings)
    if new := sorted(set(forms) - set(calibration.forms)):
        changes.append(f"{' and '.join(calibration.forms)} questions, not {' or '.join(new)}")
    # A checkout lies in another place on each machine, so only the last part of a path tells.
    changes += (
        f"the index {old}, not {index}"
        for old in indexes
        if index and PurePath(old).name != PurePath(index).name
    )
    return OracleInfo(
        source=source,
        digest=short_hash(
            calibration.model_dump(mode="json"), index and PurePath(index).name, *evidence
        ),
        index=index,
        model=calibration.settings.model,
        dataset=calibration.dataset,
        detectors=tuple(calibration.recipes),
        threshold=calibration.threshold,
        false_alarm_rate=calibration.false_alarm_rate,
        detection_rate=calibration.detection_rate,
        changes=tuple(changes),
    )


def _setting_changes(calibrated: RunSettings, now: RunSettings) -> list[str]:
    # These draw other replies from the same model. Known weights are the same on any server.
    harmless = ["repeats", "seed", *(["endpoint"] if now.weights else [])]
    same = {name: getattr(calibrated, name) for name in harmless}
    return changes_in_words(calibrated, now.model_copy(update=same))
