"""Asking a model in one line."""

from contextlib import closing

from factmorph.harness import Request, ask, open_model
from factmorph.settings.asking import Limits, ModelOptions


def opened(spec, **options):
    return closing(open_model(spec, ModelOptions(**options)))


def replies(model, requests, cache=None, **limits):
    """The replies in the order of the requests, each of which may be only a prompt."""
    requests = [Request(prompt=item) if isinstance(item, str) else item for item in requests]
    answered = sorted(ask(model, enumerate(requests), Limits(**limits), cache=cache))
    assert [index for index, _ in answered] == list(range(len(requests)))
    return [reply for _, reply in answered]


def draws(prompt, count, **settings):
    settings = {"temperature": 1.0, **settings}
    return [Request(prompt=prompt, sample=index, **settings) for index in range(count)]


def numbered(count):
    return [f"Question {index}?" for index in range(count)]
