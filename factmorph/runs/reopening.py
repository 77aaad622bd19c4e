"""Opening the model of a stored run again, for more calls about its replies."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from factmorph.errors import InvalidInput
from factmorph.files import digest_of
from factmorph.harness import Model, Spent, open_model
from factmorph.records.runs import Reopening, RunInfo, RunSettings
from factmorph.runs.logs import CANNOT_BE_ASKED, Log
from factmorph.runs.plan import changes_in_words
from factmorph.settings.asking import Judging, Limits, ModelOptions, ModelSpec

_STORED_OPTIONS = ("dtype", "thinking", "extra_body")


@dataclass(frozen=True)
class Access:
    """What a run does not store of how its model was asked and its replies were read."""

    model: ModelSpec | None = None
    options: ModelOptions | None = None
    judging: Judging | None = None
    limits: Limits | None = None
    spent: Spent = field(default_factory=Spent)
    """What has gone of the budgets in `limits`."""


def reopening_of(model: Model, options: ModelOptions | None) -> Reopening | None:
    options = options or ModelOptions()
    if options.scheduler:
        return None
    code = _code_digest(model.info.spec)
    return Reopening(api_key_env=options.api_key_env, device=options.device, code=code)


def reopen_as_recorded(info: RunInfo, options: ModelOptions | None) -> Model:
    """Without a record of the key's variable, another service's key could be sent to the server."""
    if info.settings.is_logged:
        raise InvalidInput(CANNOT_BE_ASKED)
    if (recorded := info.reopening) is None:
        raise InvalidInput("The run does not record how to reach its model.")
    given = options.model_dump(exclude_defaults=True) if options else {}
    merged = recorded.model_dump(exclude={"code"}) | given
    opened = reopen(info.settings, None, ModelOptions(**merged))
    if _code_digest(opened.info.spec) != recorded.code:
        opened.close()
        raise InvalidInput(f"The code of {opened.info.spec} has changed since the run.")
    return opened


def reopen(settings: RunSettings, model: ModelSpec | None, options: ModelOptions | None) -> Model:
    """Samples from any other model would say nothing of these replies, so one is refused.

    `model` is for a function that cannot be imported, and `options` for what a run does not store.
    """
    if settings.is_logged:
        return Log(settings.model)
    settings = settings.as_asked()
    stored: dict[str, JsonValue] = {name: settings.options.get(name) for name in _STORED_OPTIONS}
    stored["base_url"] = settings.endpoint
    given = options.model_dump(exclude_defaults=True) if options else {}
    merged = {name: value for name, value in stored.items() if value is not None} | given
    opened = open_model(model or settings.model, ModelOptions(**merged))
    info = opened.info
    now = {"model": info.spec, "weights": info.weights, "options": info.settings}
    if changes := changes_in_words(settings, settings.model_copy(update=now)):
        opened.close()
        raise InvalidInput(
            f"The stored answers came from {'; '.join(changes)}. "
            "Use that model as it was, or run this one anew."
        )
    return opened


def _code_digest(spec: str) -> str | None:
    kind, _, name = spec.partition(":")
    module = sys.modules.get(name.rpartition(":")[0]) if kind == "python" else None
    file = Path(getattr(module, "__file__", None) or "")
    return digest_of(file) if file.is_file() else None
