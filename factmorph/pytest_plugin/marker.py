"""What a test's `factmorph` marker asks for, with `[tool.factmorph]` and pytest's options."""

import inspect
from pathlib import Path
from typing import Any

import pytest

from factmorph.errors import InvalidInput
from factmorph.settings import Settings, build, declared, names_in
from factmorph.settings.asking import (
    Judging,
    Limits,
    ModelOptions,
    ModelSpec,
    Prompting,
)
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import Checks, SuiteReading
from factmorph.settings.project import KEYWORDS, beneath, checked_settings, read_config


class Marked:
    def __init__(self, suite: Path, values: dict[str, Any]) -> None:
        self.suite, self.values = suite, values
        model = values.get("model")
        module, name = inspect.getmodule(model), getattr(model, "__qualname__", "")
        self._home = (
            (module, name) if callable(model) and getattr(module, name, None) is model else None
        )

    @property
    def detectors(self) -> list[str]:
        return names_in(self.values.get("detectors") or [])

    @property
    def reading(self) -> SuiteReading:
        return build(SuiteReading, self.values)

    def run_arguments(self) -> dict[str, Any]:
        """The keywords of `factmorph.run`."""
        get = self.values.get
        if get("model") is None and not self.reading.column.get("reply"):
            raise InvalidInput(
                "No model is named. Give one as model= in the marker, from a factmorph_model "
                "fixture, with --factmorph-model, or in [tool.factmorph]."
            )
        return {
            # A function is looked up again by its name, so that a patch of that name holds.
            "model": getattr(*self._home) if self._home else get("model"),
            **self.reading.given(),
            "limit": get("limit"),
            "oracle": get("oracle"),
            "keyless": bool(get("keyless")),
            "detectors": self.detectors,
            "options": build(ModelOptions, self.values),
            "prompting": build(Prompting, self.values),
            "limits": build(Limits, self.values),
            "judging": build(Judging, self.values),
            "detector_settings": build(DetectorSettings, self._keys_of(DetectorSettings)),
        }

    def checks(self) -> dict[str, Any]:
        """The keywords that say what the gate requires."""
        baseline = self.values.get("baseline")
        return build(Checks, self.values).given() | ({"baseline": baseline} if baseline else {})

    def _keys_of(self, kind: type[Settings]) -> dict[str, Any]:
        return {each.name: self.values.get(each.name) for each in declared(kind) if each.key}


def settings_of(test: pytest.Item, fixture_model: ModelSpec | None = None) -> Marked:
    """pytest's options win over markers, the closest first, then the fixture, then the table."""
    markers = list(test.iter_markers("factmorph"))[::-1]
    if not markers:
        raise InvalidInput(
            f'{test.name} lacks its marker. Add @pytest.mark.factmorph("suite.jsonl", model=...).'
        )
    folder, where = test.path.parent, f"The factmorph marker of {test.name}"
    options = {name: test.config.getoption(f"factmorph_{name}") for name in ("model", "base_url")}
    values = read_config(folder)
    suite = values.get("suite")
    layers = [_without_none({"model": fixture_model})]
    for marker in markers:
        suite = _suite_in(marker, where) or suite
        keywords = {name: value for name, value in marker.kwargs.items() if name != "suite"}
        layers.append(checked_settings(keywords, folder=folder, where=where, known=KEYWORDS))
    for layer in (*layers, _without_none(options)):
        values = beneath(values, layer) | layer
    if suite is None:
        from factmorph.generators import starter_suite

        return Marked(starter_suite(), values)
    return Marked(folder / suite, values)


def _suite_in(marker: pytest.Mark, where: str) -> Path | None:
    suites = [*marker.args, *filter(None, [marker.kwargs.get("suite")])]
    if len(suites) > 1 or not all(isinstance(suite, str | Path) for suite in suites):
        raise InvalidInput(f"{where} takes one suite's path, then keywords such as model=.")
    return Path(suites[0]) if suites else None


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
