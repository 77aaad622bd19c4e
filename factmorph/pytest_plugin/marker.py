"""What a test's `factmorph` marker asks for, with `[tool.factmorph]` and pytest's options."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any

import pytest

from factmorph.config import Config, Texts, checked_settings, for_model, read_config
from factmorph.detectors.protocol import DetectorSettings
from factmorph.errors import InvalidInput
from factmorph.gating.requirements import requirements_of
from factmorph.settings.asking import (
    DEFAULT_NLI_MODEL,
    Judging,
    Limits,
    ModelOptions,
    ModelSpec,
    Prompting,
    read_prompt,
)


class _Keywords(Config):
    model: str | Callable[..., Any] | None = None  # type: ignore[assignment]
    judge: str | Callable[..., Any] | None = None  # type: ignore[assignment]
    limit: int | None = None
    seed: int | None = None
    detectors: Texts | None = None
    use_contexts: bool | None = None


@dataclass(frozen=True)
class Marked:
    suite: Path
    values: dict[str, Any]

    @property
    def detectors(self) -> list[str]:
        given = self.values.get("detectors") or ()
        return [name for names in given for name in names.replace(",", " ").split()]

    def run_arguments(self) -> dict[str, Any]:
        """The keywords of `factmorph.run`."""
        get = self.values.get
        if get("model") is None:
            raise InvalidInput(
                "No model is named. Give one as model= in the marker, from a factmorph_model "
                "fixture, with --factmorph-model, or in [tool.factmorph]."
            )
        files = {"system": get("system"), "template": get("prompt_template")}
        texts = {name: read_prompt(path) for name, path in files.items() if path}
        return {
            "model": get("model"),
            "limit": get("limit"),
            "options": ModelOptions(**self._given(ModelOptions.model_fields)),
            "prompting": Prompting(**self._given(Prompting.model_fields) | texts),
            "limits": Limits(**self._given(Limits.model_fields)),
            "oracle": get("oracle"),
            "detectors": self.detectors,
            "detector_settings": DetectorSettings(**self._given(("index", "use_contexts"))),
            "judging": Judging(
                refusals=get("refusal") or (),
                nli=get("nli_model") or (DEFAULT_NLI_MODEL if get("nli") else None),
                judge=get("judge"),
                judge_options=ModelOptions(
                    base_url=get("judge_base_url"), api_key_env=get("judge_api_key_env")
                ),
            ),
        }

    def checks(self) -> dict[str, Any]:
        """The keywords that say what the gate requires."""
        return self._given(signature(requirements_of).parameters)

    def _given(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.values[name] for name in names if self.values.get(name) is not None}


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
        layers.append(checked_settings(keywords, folder=folder, where=where, schema=_Keywords))
    for layer in (*layers, _without_none(options)):
        values = for_model(values, layer.get("model")) | layer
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
