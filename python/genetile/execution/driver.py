"""Runs a search: here or on a Dask cluster, with or without a checkpoint."""

import time
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from .._matrix import Values
from .._options import resolve_seed, resolve_threads
from .._progress import Progress, Report, reporting
from .._types import Executor
from .checkpoint import Checkpoint, Folder, recorded_seed
from .dask_cluster import require_client, scan_on_cluster
from .job import Job, MakeJob, Result, Scanned, Search

_SECONDS_BETWEEN_SAVES = 5.0
_TICKS_PER_UNIT = 100


def seed_for(seed: int | None, checkpoint: Folder | None, default: int | None = None) -> int:
    """Return the seed given, or else the one that the checkpoint was begun with, or `default`, or a new one."""
    if seed is None and checkpoint is not None:
        seed = recorded_seed(checkpoint)
    return resolve_seed(default if seed is None else seed)


def run_job(
    method: str,
    make_job: MakeJob[Result],
    values: Values,
    options: Mapping[str, Any],
    *,
    n_threads: int | None,
    progress: Progress,
    executor: Executor | None,
    checkpoint: Folder | None,
) -> Result:
    """Return the job's result, which is the same wherever and in however many sittings it runs.

    `options` are JSON values.
    """
    threads = resolve_threads(n_threads)
    if executor is not None:
        require_client(executor)
    search = Search(method, make_job, values, options)
    with reporting(progress) as report:
        job = search.start(threads, report)
        if executor is None and checkpoint is None:
            return job.finish(job.scan(0, job.n_units, threads, report), threads, report)

        ledger = _Ledger(job.n_units, None if checkpoint is None else Checkpoint(checkpoint, search), report)
        if executor is None:
            scans = _scan_here(job, ledger, threads)
        else:
            scans = scan_on_cluster(executor, search, ledger.missing, n_threads or 1)
        with closing(scans):
            for units, records in scans:
                ledger.add(units, records)
        return job.finish(ledger.take_records(), threads, report)


class _Ledger:
    """The units scanned so far, with their records."""

    def __init__(self, n_units: int, checkpoint: Checkpoint | None, report: Report | None) -> None:
        self._n_units = n_units
        self._checkpoint = checkpoint
        self._report = report
        self._parts = dict(checkpoint.load(n_units)) if checkpoint else {}
        self._n_done = sum(map(len, self._parts))
        self.show_progress()

    def missing(self) -> list[range]:
        done = sorted(self._parts, key=lambda units: units.start)
        gaps = map(range, [0, *(units.stop for units in done)], [*(units.start for units in done), self._n_units])
        return [gap for gap in gaps if gap]

    def add(self, units: range, records: np.ndarray) -> None:
        if self._checkpoint:
            self._checkpoint.save(units, records)
        self._parts[units] = records
        self._n_done += len(units)
        self.show_progress()

    def show_progress(self, units_under_way: float = 0) -> None:
        if self._report:
            done = int((self._n_done + units_under_way) * _TICKS_PER_UNIT)
            self._report("searching", done, self._n_units * _TICKS_PER_UNIT)

    def take_records(self) -> np.ndarray:
        in_order = [self._parts.pop(units) for units in sorted(self._parts, key=lambda units: units.start)]
        return np.concatenate([np.empty(0, np.uint32), *in_order])


def _scan_here(job: Job[Any], ledger: _Ledger, n_threads: int) -> Scanned:
    """Scan in ranges that grow until one takes a few seconds."""

    def report(_phase: str, done: int, total: int) -> None:
        ledger.show_progress(len(units) * done / max(total, 1))

    size = 1
    for gap in ledger.missing():
        while gap:
            units, gap = gap[:size], gap[size:]
            start = time.monotonic()
            records = job.scan(units.start, units.stop, n_threads, report)
            seconds = max(time.monotonic() - start, 1e-6)
            size = max(1, min(2 * size, int(len(units) * _SECONDS_BETWEEN_SAVES / seconds)))
            yield units, records
