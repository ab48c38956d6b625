"""`gt.bicluster` beside FastICA, UnPaSt and ISA on published data, with one thread on both sides."""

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

SLOW_PEERS = {"UnPaSt": peers.unpast, "ISA": peers.isa}
SLOW_PEERS_RUN_ON = ("yeast", "all_chiaretti")


def main() -> None:
    if program := build_program("bicluster_kernels"):
        subprocess.run([program], check=True)
    if not os.environ.get("GENETILE_DATA"):
        print_skipped("bicluster", "GENETILE_DATA is not set")
        return
    ratios = []
    for name, (path, scale) in studies().items():
        if name.startswith("sc_"):
            continue
        logs = gt.analyze(gt.read(path), scale=scale).log_values.to_numpy()
        calls = {f"{n}": partial(gt.bicluster, logs, n_threads=n) for n in (1, 2)}
        with threadpool_limits(1):
            best = side_by_side(calls | {"FastICA": partial(peers.fit_ica, logs)}, rounds=3, budget=5)
        work = f"bicluster, {name}, {logs.shape[0]} x {logs.shape[1]}"
        print_ratio(work, best["1"], "FastICA", best["FastICA"])
        print_ratio("  on two threads", best["2"], "one thread", best["1"])
        ratios.append(best["FastICA"] / best["1"])
        for peer, run in SLOW_PEERS.items() if name in SLOW_PEERS_RUN_ON else ():
            if found := run(logs):
                print_ratio(work, best["1"], peer, found.seconds)
            else:
                print_skipped(work, f"{peer} is not installed")
    print(f"Against FastICA, the geometric mean is {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
