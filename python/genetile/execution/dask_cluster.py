"""Scanning a search's units on a Dask cluster. Dask does all the scheduling, and reruns what a lost worker held."""

import math
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from .. import __version__
from .._matrix import Values, is_sparse, stored_values
from .job import Job, Scanned, Search

_TASKS_PER_THREAD = 8
_FEWEST_TASKS = 128
_MOST_SENDINGS = 3
_SECONDS_FOR_FIRST_WORKER = 60


def require_client(executor: object) -> None:
    # Whoever holds a client has imported its library.
    if "distributed" not in sys.modules or not isinstance(executor, sys.modules["distributed"].Client):
        raise TypeError(f"executor must be a dask.distributed.Client, not {type(executor).__name__}")


def scan_on_cluster(client: Any, search: Search[Any], missing: Callable[[], list[range]], n_threads: int) -> Scanned:
    """Yield ranges of units as they finish, until `missing` has none.

    The matrix is sent once, and again only if every worker that had it is lost.
    """
    for _ in range(_MOST_SENDINGS):
        if not (gaps := missing()):
            return
        try:
            yield from _scan_gaps(client, search, gaps, n_threads)
        except CancelledError:
            if client.status != "running":
                raise ConnectionError("the connection to the Dask scheduler was lost") from None
    if missing():
        raise ConnectionError(f"the Dask cluster lost or cancelled the search {_MOST_SENDINGS} times")


class _WorkerCopy:
    """A search as a worker holds it. The first task starts the job, and the others share that."""

    def __init__(self, search: Search[Any], version: str) -> None:
        self._search = search
        self._version = version
        self._job: Job[Any] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _WorkerCopy, (self._search, self._version)

    def __sizeof__(self) -> int:
        values = self._search.values
        return int(stored_values(values).nbytes + (values.indices.nbytes if is_sparse(values) else 0))

    def scan(self, begin: int, end: int, n_threads: int) -> np.ndarray:
        if self._version != __version__:
            raise RuntimeError(f"a Dask worker has genetile {__version__}, but the client has {self._version}")
        with self._lock:
            if self._job is None:
                values = _aligned(self._search.values)
                self._job = self._search.make_job(values, self._search.options, n_threads, None)
        return self._job.scan(begin, end, n_threads, None)


def _aligned(values: Values) -> Values:
    """Arrays that came over the wire may lie at any address."""
    if not is_sparse(values):
        return np.require(values, requirements="A")
    parts = (np.require(part, requirements="A") for part in (values.data, values.indices, values.indptr))
    return type(values)(tuple(parts), shape=values.shape)


def _scan_gaps(client: Any, search: Search[Any], gaps: list[range], n_threads: int) -> Scanned:
    from distributed import as_completed

    client.wait_for_workers(1, timeout=_SECONDS_FOR_FIRST_WORKER)
    n_tasks = max(_FEWEST_TASKS, _TASKS_PER_THREAD * sum(client.nthreads().values()))
    size = math.ceil(sum(map(len, gaps)) / n_tasks)
    ranges = [gap[first : first + size] for gap in gaps for first in range(0, len(gap), size)]

    shared = client.scatter(_WorkerCopy(search, __version__), broadcast=True, hash=False)
    begins, ends = [units.start for units in ranges], [units.stop for units in ranges]
    futures = client.map(_WorkerCopy.scan, [shared] * len(ranges), begins, ends, n_threads=n_threads, pure=False)
    pending = dict(zip(futures, ranges, strict=True))
    try:
        for future, records in as_completed(futures, with_results=True, loop=client.loop):
            if isinstance(records, CancelledError):
                raise records
            future.release()
            yield pending.pop(future), records
    finally:
        for future in (*pending, shared):
            future.release()
