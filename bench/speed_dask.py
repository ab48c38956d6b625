"""What spreading a search over a Dask cluster costs on one machine, and for `gt.msbe`, a projection to 100 workers."""

import math
import tempfile
import time
from dataclasses import dataclass
from functools import partial

import numpy as np

import genetile as gt

from .timing import best_time, duration, import_peer, print_ratio, side_by_side

SHAPE = (20000, 100)
REFERENCES = {"reference_genes": 500, "reference_samples": 40}
N_WORKERS = 2
NETWORK_BYTES_PER_SECOND = 1.25e9
TASKS_PER_WORKER = 8


@dataclass
class Costs:
    """In seconds on one core."""

    start: float
    scan: float
    finish: float


def local_costs(values):
    first, last = {}, {}

    def report(phase, _done, _total):
        last[phase] = time.perf_counter()
        first.setdefault(phase, last[phase])

    begin = time.perf_counter()
    gt.msbe(values, **REFERENCES, seed=0, n_threads=1, progress=report)
    end = time.perf_counter()
    return Costs(first["searching"] - begin, last["searching"] - first["searching"], end - last["searching"])


def seconds_per_task(client):
    """From a search whose units cost next to nothing. Client, scheduler and workers all count as serial."""
    n_tasks = 128
    tiny = np.random.default_rng(0).standard_normal((4, n_tasks))
    return best_time(lambda: gt.msbe(tiny, reference_samples=None, seed=0, executor=client), rounds=3) / n_tasks


def project(values, costs, per_task, n_workers=100):
    growth = values.size / math.prod(REFERENCES.values())
    one_core = costs.start + growth * (costs.scan + costs.finish)
    parts = {
        "scan": growth * costs.scan / n_workers,
        "the last task's tail": growth * costs.scan / n_workers / TASKS_PER_WORKER,
        "start, on client and worker": 2 * costs.start,
        "sending at 10 Gbit/s": n_workers * values.nbytes / NETWORK_BYTES_PER_SECOND,
        "tasks": n_workers * TASKS_PER_WORKER * per_task,
        "filtering, on the client": growth * costs.finish,
    }
    total = sum(parts.values())
    print(f"PROJECTION, not measured: all {values.size:,} references on {n_workers} one-core workers")
    print("  " + "; ".join(f"{name} {duration(seconds)}" for name, seconds in parts.items()))
    print(f"  {duration(total)} against {duration(one_core)} on one core: {one_core / total:.0f}x")


def time_default_search(values, client):
    places = {"threads": {"n_threads": N_WORKERS}, "workers": {"executor": client}}
    best = side_by_side({name: partial(gt.bicluster, values, **where) for name, where in places.items()})
    work = "bicluster, {} x {}, {} workers".format(*SHAPE, N_WORKERS)
    print_ratio(work, best["workers"], f"{N_WORKERS} threads", best["threads"])


def main():
    values = gt.simulate.implanted(SHAPE, [(100, 20)] * 5, noise=0.1, seed=1).values
    work = "msbe, {} x {}, {} x {} references".format(*SHAPE, *REFERENCES.values())

    def search(**where):
        return gt.msbe(values, **REFERENCES, seed=0, **where)

    def with_checkpoint():
        with tempfile.TemporaryDirectory() as folder:
            search(n_threads=N_WORKERS, checkpoint=folder)

    best = side_by_side({"plain": lambda: search(n_threads=N_WORKERS), "kept": with_checkpoint}, rounds=2)
    print_ratio(f"{work}, checkpoint", best["kept"], "none", best["plain"])
    if not (distributed := import_peer("distributed", f"{work}, Dask")):
        return
    settings = {
        "n_workers": N_WORKERS,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**settings) as cluster, cluster.get_client() as client:
        per_task = seconds_per_task(client)
        calls = {"threads": lambda: search(n_threads=N_WORKERS), "workers": lambda: search(executor=client)}
        best = side_by_side(calls, rounds=2)
        time_default_search(values, client)
    print_ratio(f"{work}, {N_WORKERS} workers", best["workers"], f"{N_WORKERS} threads", best["threads"])
    print(f"  overhead: {duration(per_task)} a task")
    project(values, local_costs(values), per_task)


if __name__ == "__main__":
    main()
