"""What runs on a Dask worker: it opens each of a run's models once, and works on batches."""

import gc
import threading
import weakref
from collections.abc import Callable, Collection, Hashable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.harness.model import ModelInfo, Request
from factmorph.harness.registry import open_locally
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions


class Job(NamedTuple):
    client: str
    """Each run opens its model anew, since the files behind a name may have changed."""
    spec: str
    options: ModelOptions


class Description(NamedTuple):
    factmorph: str
    info: ModelInfo
    cache_identity: Any


class _Opened:
    def __init__(self, job: Job) -> None:
        self.model = model = open_locally(job.spec, job.options)
        self.description = Description(version("factmorph"), model.info, model.cache_identity())
        self.lock = threading.Lock()
        # A batch that is still running when its run ends keeps the model until it is done.
        weakref.finalize(self, model.close)


_by_client: dict[str, _Opened] = {}
_scorers: dict[tuple[str, Hashable], tuple[Any, threading.Lock]] = {}
_opening = threading.Lock()


def describe(job: Job) -> Description:
    return _opened(job).description


def render(job: Job, request: Request) -> str:
    opened = _opened(job)
    with opened.lock:
        return opened.model.render(request)


def complete(
    job: Job, expected: Description, requests: Sequence[Request], timeout: float
) -> tuple[list[tuple[int, Reply]], list[str]]:
    """The replies, and the model's notes."""
    opened = _opened(job)
    if opened.description != expected:
        raise InvalidInput(
            f"The Dask workers would not answer alike: one has {_in_words(expected)}, and another "
            f"{_in_words(opened.description)}. Give all the same factmorph, weights and --dtype."
        )
    with opened.lock:
        return list(opened.model.complete(requests, timeout)), list(opened.model.notes)


def score(
    client: str,
    kind: Callable[..., Any],
    arguments: tuple[Hashable, ...],
    method: str,
    items: Sequence[Any],
) -> list[Any]:
    """`kind(*arguments).method(items)`, for an NLI model or an embedder."""
    key = client, (kind, arguments)
    with _opening:
        if key not in _scorers:
            _scorers[key] = kind(*arguments), threading.Lock()
        scorer, lock = _scorers[key]
    with lock:
        return list(getattr(scorer, method)(items))


def keep_only(clients: Collection[str]) -> None:
    """Free the weights of runs that have ended, those that were killed included."""
    for client in _by_client.keys() - clients:
        _by_client.pop(client, None)
    for key in [key for key in _scorers if key[0] not in clients]:
        _scorers.pop(key, None)
    gc.collect()


def _opened(job: Job) -> _Opened:
    with _opening:
        if job.client not in _by_client:
            _by_client[job.client] = _Opened(job)
        return _by_client[job.client]


def _in_words(description: Description) -> str:
    info = description.info
    settings = "".join(f", {name} {value}" for name, value in info.settings.items())
    return f"factmorph {description.factmorph}, weights {info.weights}{settings}"
