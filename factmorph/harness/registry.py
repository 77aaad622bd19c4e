"""From a model spec to a model, through the `factmorph.models` entry points."""

from importlib.metadata import entry_points

from factmorph.env_file import load_env_file
from factmorph.errors import InvalidInput
from factmorph.harness.model import Model
from factmorph.settings.asking import ModelOptions, ModelSpec


def open_locally(spec: ModelSpec, options: ModelOptions) -> Model:
    """Open the model from this process, and not on a cluster."""
    load_env_file()
    if callable(spec):
        from factmorph.harness.python import wrap_function

        return wrap_function(spec, options)
    kinds = entry_points(group="factmorph.models")
    kind, _, name = str(spec).strip().partition(":")
    if kind not in kinds.names or not name:
        known = ", ".join(f"{known}:" for known in sorted(kinds.names))
        raise InvalidInput(
            f"{spec!r} is not a model spec. Write KIND:NAME, where KIND is one of {known} "
            "For example: ollama:llama3.2 or python:my_app:answer"
        )
    model: Model = kinds[kind].load()(name, options)
    return model
