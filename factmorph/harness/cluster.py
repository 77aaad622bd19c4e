"""`--scheduler`: a local model that runs on the workers of a Dask cluster."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from factmorph.env_file import load_env_file
from factmorph.errors import BrokenRun, FactmorphError, InvalidInput, require_extra
from factmorph.files import read_text
from factmorph.harness import cluster_worker, failures
from factmorph.harness.model import Model, Request
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions, ModelSpec

T = TypeVar("T")

SECONDS_TO_OPEN = 3600
"""Opening a model may download it."""
_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 30
# A server needs no cluster, and a worker would go on calling a function's old code once imported.
_NOT_LOCAL = ("http", "ollama", "openai", "python")
_REQUESTS_IN_A_TASK = 64
_TASKS_FOR_EACH_WORKER = 2
"""One to run and one in wait, so that no worker idles while its replies travel."""


class Cluster:
    """It turns Dask's failures into the harness's own."""

    def __init__(self, scheduler: str) -> None:
        require_extra("cluster", "distributed", needed_for="--scheduler")
        from distributed import Client

        self._address = address = _address(scheduler)
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except ValueError:
            raise InvalidInput(
                f"{address!r} is not a scheduler's address. Write it like tcp://10.0.0.5:8786"
            ) from None
        except OSError:
            raise BrokenRun(
                f"No Dask scheduler answers at {address}. Check the address, and that it is up."
            ) from None
        self.client_id: str = self._client.id

    def workers(self) -> int:
        return len(self._client.nthreads()) if self._client.status == "running" else 0

    def call(self, timeout: float, function: Callable[..., T], *arguments: object) -> T:
        return self.map(timeout, function, [arguments])[0]

    def map(
        self, timeout: float, function: Callable[..., T], tasks: Sequence[tuple[object, ...]]
    ) -> list[T]:
        """The result for each task's arguments. The workers share the tasks."""
        from distributed import KilledWorker

        try:
            futures = [self._submit(function, arguments) for arguments in tasks]
            return [self._await(future, timeout) for future in futures]
        except (FactmorphError, failures.CallFailed):
            raise
        except KilledWorker:
            raise failures.CallFailed(
                "each worker that took this batch died. Lower --batch-size, or see their logs"
            ) from None
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise self._lost() from None
            raise failures.CallFailed(f"a worker raised {type(error).__name__}: {error}") from None

    def free_unused_models(self, *, ours_too: bool = False) -> None:
        clients = self._client.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.clients))
        if ours_too:
            clients.discard(self.client_id)
        self._client.run(cluster_worker.keep_only, clients, on_error="ignore")

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self.free_unused_models(ours_too=True)
        # Dask logs a traceback when it is closed while it tries to reconnect.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    def _submit(self, function: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        if self._client.status != "running":
            raise self._lost()
        return self._client.submit(function, *arguments, pure=False)

    def _await(self, future: Any, timeout: float) -> Any:
        """Dask itself would wait for ever on a cluster that has no workers."""
        started = staffed = time.monotonic()
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if future.status == "error":
                    future.result()
            now = time.monotonic()
            if self.workers():
                staffed = now
            if now - staffed > _SECONDS_WITHOUT_WORKERS:
                raise BrokenRun(
                    f"The Dask scheduler at {self._address} has no workers. "
                    "Start some with `dask worker`."
                )
            if now - started > timeout:
                raise failures.TimedOut(timeout)

    def _lost(self) -> BrokenRun:
        return BrokenRun(f"The connection to the Dask scheduler at {self._address} was lost.")


def _address(scheduler: str) -> str:
    """`scheduler` is an address, or the file that `dask scheduler --scheduler-file` writes."""
    if not scheduler.endswith(".json"):
        return scheduler.strip()
    try:
        return str(json.loads(read_text(Path(scheduler)))["address"])
    except (ValueError, TypeError, KeyError):
        raise InvalidInput(
            f"{scheduler} holds no address. Name the file of `dask scheduler --scheduler-file`."
        ) from None


def can_run_on_cluster(spec: ModelSpec) -> bool:
    return not (callable(spec) or spec.strip().partition(":")[0] in _NOT_LOCAL)


def for_scoring(spec: ModelSpec, options: ModelOptions | None) -> ModelOptions | None:
    """Detectors can use a cluster though the model, being a server or a function, cannot."""
    if options and not can_run_on_cluster(spec):
        return options.model_copy(update={"scheduler": None})
    return options


def open_on_cluster(spec: ModelSpec, options: ModelOptions) -> Model:
    """Only the workers need torch and the weights."""
    if callable(spec) or not can_run_on_cluster(spec):
        raise InvalidInput(
            "--scheduler is for local models (hf: and vllm:). "
            "For a server or a function, raise --concurrency or use --shard."
        )
    load_env_file()
    cluster = Cluster(options.scheduler or "")
    try:
        return ClusterModel(cluster, spec, options.model_copy(update={"scheduler": None}))
    except BaseException as error:
        cluster.close()
        if isinstance(error, failures.CallFailed):
            raise BrokenRun(f"{spec} cannot be opened on the cluster: {error}") from None
        raise


class ClusterModel(Model):
    """Each call is one Dask task. Dask hands a dead worker's tasks to the others."""

    batches_prompts = True
    gives_logprobs = True
    takes_history = True

    def __init__(self, cluster: Cluster, spec: str, options: ModelOptions) -> None:
        self._cluster = cluster
        self._job = cluster_worker.Job(cluster.client_id, spec, options)
        self._description = cluster.call(SECONDS_TO_OPEN, cluster_worker.describe, self._job)
        if self._description.factmorph != version("factmorph"):
            raise InvalidInput(
                f"The Dask workers have factmorph {self._description.factmorph}, and this is "
                f"{version('factmorph')}. Install one version everywhere."
            )
        super().__init__(self._description.info)
        cluster.free_unused_models()
        self.batch_size = options.batch_size or _REQUESTS_IN_A_TASK
        self.concurrency = max(self.concurrency, _TASKS_FOR_EACH_WORKER * cluster.workers())

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        replies, notes = self._cluster.call(
            timeout, cluster_worker.complete, self._job, self._description, list(requests), timeout
        )
        for note in notes:
            self.note(note)
        return replies

    def render(self, request: Request) -> str:
        sent = request.without_masking()
        return self._cluster.call(SECONDS_TO_OPEN, cluster_worker.render, self._job, sent)

    def cache_identity(self) -> Any:
        return self._description.cache_identity

    def close(self) -> None:
        self._cluster.close()
