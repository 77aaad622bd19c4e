"""From a model spec to a model, through the `factmorph.models` entry points."""

from importlib.metadata import entry_points

from factmorph.env_file import load_env_file
from factmorph.errors import InvalidInput
from factmorph.harness.model import Model
from factmorph.settings.asking import ModelOptions, ModelSpec


def open_model(spec: ModelSpec, options: ModelOptions | None = None) -> Model:
    """Open `KIND:NAME`, or wrap a function. This loads no weights and asks no question."""
    load_env_file()
    options = options or ModelOptions()
    if options.scheduler:
        from factmorph.harness.cluster import open_on_cluster

        return open_on_cluster(spec, options)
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


def accept_only(options: ModelOptions, kind: str, *accepted: str) -> None:
    """Refuse an option that would have no effect, so that nobody believes it was tested."""
    for name in options.model_dump(exclude_defaults=True):
        if name not in accepted:
            flag = "header" if name == "headers" else name.replace("_", "-")
            raise InvalidInput(f"--{flag} does not apply to {kind}: models. Leave it out.")
