"""Makes `[tool.factmorph]` the source of each command's defaults."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import typer


def apply_config(context: typer.Context) -> None:
    """The root command's callback. A flag on the command line still wins."""
    from factmorph.config import read_config

    context.default_map = _defaults(context.command, read_config(Path.cwd()))


def _defaults(command: Any, config: dict[str, Any]) -> dict[str, Any]:
    defaults: dict[str, Any] = {
        name: _defaults(subcommand, config)
        for name, subcommand in getattr(command, "commands", {}).items()
    }
    keys = {"--" + key.replace("_", "-"): key for key in config}
    if command.name == "test" and "suite" in config:
        keys["suite"] = "suite"  # An argument, and so spelt with no dashes.
    if command.name == "fetch":
        # The key is the pace of a model's server, which may be far more than Wikimedia allows.
        keys.pop("--rpm", None)
    for option in command.params:
        for key in filter(None, map(keys.get, option.opts)):
            defaults[option.name] = _as_typed(config[key], option.multiple)
            option.callback = option.callback or partial(_unless_for_another_model, config, key)
    return defaults


def _unless_for_another_model(
    config: dict[str, Any], key: str, context: Any, option: Any, value: object
) -> object:
    """The table's server must not follow a `--model` of another kind. Typed flags come first."""
    from factmorph.config import for_model

    models = context.params.get("models") or [context.params.get("model")]
    typed = context.get_parameter_source(option.name).name == "COMMANDLINE"
    return value if typed or any(key in for_model(config, model) for model in models) else None


def _as_typed(value: object, repeatable: bool) -> object:
    """The value in the shape that it would have on the command line."""
    if isinstance(value, dict):
        value = json.dumps(value)
    return [value] if repeatable and not isinstance(value, list) else value
