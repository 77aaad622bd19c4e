"""Asking models: adapters, scheduling and the reply cache."""

from factmorph.harness.cache import ReplyCache, cache_for
from factmorph.harness.model import Model, ModelInfo, Request
from factmorph.harness.registry import open_locally
from factmorph.harness.scheduler import Spent, ask
from factmorph.settings.asking import ModelOptions, ModelSpec

__all__ = [
    "Model",
    "ModelInfo",
    "ReplyCache",
    "Request",
    "Spent",
    "ask",
    "cache_for",
    "columns_for",
    "open_model",
]


def columns_for(spec: ModelSpec | None) -> tuple[str, ...]:
    """The columns that fill a model's placeholders. A suite is read before its model is opened."""
    kind, _, name = str(spec).strip().partition(":")
    if kind != "http" or not name:
        return ()
    from factmorph.harness import http

    return http.columns_for(name)


def open_model(spec: ModelSpec, options: ModelOptions | None = None) -> Model:
    """Open `KIND:NAME`, or wrap a function. This loads no weights and asks no question."""
    if options and options.scheduler:
        from factmorph.harness.cluster import open_on_cluster

        return open_on_cluster(spec, options)
    return open_locally(spec, options or ModelOptions())
