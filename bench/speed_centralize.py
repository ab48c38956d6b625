"""Centralization beside PyDESeq2 and directLFQ, and on single cells. Run as ``python -m bench.speed_centralize``."""

import os
from functools import partial

import numpy as np

import genetile as gt

from .simulated_counts import simulate_counts
from .single_cells import blood_cells
from .timing import best_time, duration, import_peer, in_fresh_process, print_ratio, print_skipped, side_by_side

SHAPES = [(20000, 100), (20000, 1000), (60000, 12), (500, 5000), (50, 20)]


def against_deseq2() -> None:
    if not (peer := import_peer("pydeseq2.preprocessing", "centralize")):
        return
    for n_genes, n_samples in SHAPES:
        for regulated in (0, 0.3) if n_samples == 100 else (0,):
            X, _ = simulate_counts(np.random.default_rng(0), n_samples, n_genes=n_genes, regulated=regulated)
            calls = {n: partial(gt.centralize, X, n_threads=n) for n in (1, 2)}
            best = side_by_side(calls | {"peer": partial(peer.deseq2_norm, np.ascontiguousarray(X.T))}, budget=5)
            work = f"centralize {n_genes} x {n_samples}" + (", 30% regulated" if regulated else "")
            print_ratio(f"{work}, 1 thread", best[1], "deseq2_norm", best["peer"])
            if n_samples == 1000:
                print_ratio(f"{work}, 2 threads", best[2], "1 thread", best[1])


def against_directlfq() -> None:
    rng = np.random.default_rng(0)
    logs = rng.normal(20, 2, (20000, 1)) + rng.normal(0, 0.5, 100) + rng.normal(0, 0.4, (20000, 100))
    work = "median of all pairs, 20000 x 100"
    calls = {n: partial(gt.centralize, logs, estimator="median", n_threads=n) for n in (1, 2)}
    best = side_by_side(calls)
    print_ratio(f"{work}, 2 threads", best[2], "1 thread", best[1])
    if not (peer := import_peer("directlfq.normalization", work)):
        return
    calls["peer"] = lambda: peer.apply_sampleshifts(logs.T.copy(), peer.get_normfacts(logs.T.copy()))
    best = side_by_side(calls, rounds=3, budget=15)  # the peer compiles itself in the first round
    print_ratio(f"{work}, 1 thread", best[1], "directLFQ", best["peer"])


def time_cells(n_cells: int | None) -> tuple[int, float]:
    cells = blood_cells(n_cells)
    return cells.n_obs, best_time(partial(gt.centralize, cells, n_threads=1), rounds=3)


def single_cells() -> None:
    if "GENETILE_DATA" not in os.environ:
        print_skipped("centralize single cells", "GENETILE_DATA is not set")
        return
    for wanted in (None, 50_000):
        (n_cells, seconds), peak = in_fresh_process(time_cells, wanted)
        print(f"centralize {n_cells} sparse cells, 1 thread: {duration(seconds)}, peak of the process {peak:.0f} MB")


def main() -> None:
    against_deseq2()
    against_directlfq()
    single_cells()


if __name__ == "__main__":
    main()
