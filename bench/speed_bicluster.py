"""`gt.bicluster` beside FastICA and UnPaSt on published data, with one thread on both sides."""

import os
import statistics
import subprocess
from functools import partial

from threadpoolctl import threadpool_limits

import genetile as gt

from . import peers
from .programs import build_program
from .real_data import studies
from .timing import print_ratio, print_skipped, side_by_side


def main() -> None:
    if program := build_program("bicluster_kernels"):
        subprocess.run([program], check=True)
    if not os.environ.get("GENETILE_DATA"):
        print_skipped("bicluster", "GENETILE_DATA is not set")
        return
    ratios = {"FastICA": [], "UnPaSt": []}
    for name, (path, scale) in studies().items():
        if name.startswith("sc_"):
            continue
        logs = gt.analyze(gt.read(path), scale=scale).log_values.to_numpy()
        calls = {f"{n}": partial(gt.bicluster, logs, n_threads=n) for n in (1, 2)}
        with threadpool_limits(1):
            best = side_by_side(calls | {"FastICA": partial(peers.fit_ica, logs)}, rounds=5, budget=5)
        work = f"bicluster, {name}, {logs.shape[0]} x {logs.shape[1]}"
        print_ratio(work, best["1"], "FastICA", best["FastICA"])
        print_ratio("  on two threads", best["2"], "one thread", best["1"])
        ratios["FastICA"].append(best["FastICA"] / best["1"])
        if found := peers.unpast(logs):
            print_ratio(work, best["1"], "UnPaSt", found.seconds)
            ratios["UnPaSt"].append(found.seconds / best["1"])
        else:
            print_skipped(work, "UnPaSt is not installed")
    for peer, each in ratios.items():
        if each:
            print(f"Against {peer}, the geometric mean is {statistics.geometric_mean(each):.2f}x")


if __name__ == "__main__":
    main()
