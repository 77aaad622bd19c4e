"""`--scheduler`: a local model that runs on the workers of a Dask cluster."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import Any

from factmorph.env_file import load_env_file
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import cluster_worker, failures
from factmorph.harness.cluster_client import SECONDS_TO_OPEN, Cluster
from factmorph.harness.model import Model, Request
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions, ModelSpec

# A server needs no cluster, and a worker would go on calling a function's old code once imported.
_NOT_LOCAL = ("http", "ollama", "openai", "python")
_REQUESTS_IN_A_TASK = 64
_TASKS_FOR_EACH_WORKER = 2
"""One to run and one in wait, so that no worker idles while its replies travel."""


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
