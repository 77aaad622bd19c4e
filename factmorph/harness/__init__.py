"""Asking models: adapters, scheduling and the reply cache."""

from factmorph.harness.cache import ReplyCache, cache_for
from factmorph.harness.limits import Spent
from factmorph.harness.model import Model, ModelInfo, Request
from factmorph.harness.registry import open_model
from factmorph.harness.scheduling import ask

__all__ = [
    "Model",
    "ModelInfo",
    "ReplyCache",
    "Request",
    "Spent",
    "ask",
    "cache_for",
    "open_model",
]
