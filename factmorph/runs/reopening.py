"""Opening the model of a stored run again, for more calls about its replies."""

from pydantic import JsonValue

from factmorph.errors import InvalidInput
from factmorph.harness import Model, ModelOptions, ModelSpec, open_model
from factmorph.records.runs import RunSettings
from factmorph.runs.resuming import changes_in_words

_STORED_OPTIONS = ("dtype", "thinking", "extra_body")


def reopen(settings: RunSettings, model: ModelSpec | None, options: ModelOptions | None) -> Model:
    """Samples from any other model would say nothing of these replies, so one is refused.

    `model` is for a function that cannot be imported, and `options` for what a run does not store.
    """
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
