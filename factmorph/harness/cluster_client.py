"""A connection to a Dask scheduler."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from factmorph.errors import BrokenRun, FactmorphError, InvalidInput, require_extra
from factmorph.files import read_text
from factmorph.harness import cluster_worker, failures

T = TypeVar("T")

SECONDS_TO_OPEN = 3600
"""Opening a model may download it."""
_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 30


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
