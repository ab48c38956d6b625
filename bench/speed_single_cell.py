"""`gt.analyze` on sparse counts beside scanpy's usual steps, with equal threads on both sides.

scanpy and igraph need to be installed, here or for the interpreter that GENETILE_SCANPY_PYTHON names. scanpy 1.11
needs pynndescent below 0.6. Run by itself, this takes the numbers of cells as arguments.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .programs import command
from .single_cells import blood_cells
from .timing import best_time, duration, peak_megabytes, print_ratio, print_skipped

PUBLISHED, LARGE = 2170, 50000
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
# Both sides first run on so many cells: scanpy finds neighbours exactly in few, and compiles another method for many.
_CELLS_TO_COMPILE_WITH = 9000


def run_genetile(cells, n_threads: int) -> float:
    import genetile as gt

    gt.analyze(cells[:_CELLS_TO_COMPILE_WITH].copy(), n_threads=n_threads)
    return best_time(lambda: gt.analyze(cells, n_threads=n_threads), rounds=3, budget=5)


def run_scanpy(cells, n_threads: int) -> float:
    import scanpy as sc

    def steps(adata) -> float:
        start = time.perf_counter()
        sc.pp.normalize_total(adata)
        sc.pp.log1p(adata)
        sc.pp.highly_variable_genes(adata, n_top_genes=2000)
        sc.pp.pca(adata)
        sc.pp.neighbors(adata)
        sc.tl.leiden(adata, flavor="igraph", n_iterations=2)
        sc.tl.rank_genes_groups(adata, "leiden")
        return time.perf_counter() - start

    sc.settings.n_jobs = n_threads
    steps(cells[:_CELLS_TO_COMPILE_WITH].copy())
    # It works in place, so the last round needs no copy.
    earlier = [steps(cells.copy()) for _ in range(2 if cells.n_obs < _CELLS_TO_COMPILE_WITH else 0)]
    return min([*earlier, steps(cells)])


def measure(tool: str, path: str, n_threads: int) -> None:
    """Print the seconds, and the peak memory of this process, which holds the cells too."""
    import anndata

    seconds = {"genetile": run_genetile, "scanpy": run_scanpy}[tool](anndata.read_h5ad(path), n_threads)
    print(json.dumps([seconds, peak_megabytes()]))


def in_own_process(python: str, tool: str, path: Path, n_threads: int) -> list[float]:
    program = f"from bench.speed_single_cell import measure; measure({tool!r}, {str(path)!r}, {n_threads})"
    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, str(n_threads))
    call = [python, "-W", "ignore", "-c", program]
    return json.loads(subprocess.check_output(call, env=environment, cwd=Path(__file__).parents[1]).splitlines()[-1])


def time_commands(cells: Path, n_cells: int) -> None:
    """On all threads, with starting Python, reading the file, and writing the results."""
    saved = cells.with_name("out")
    for arguments in ["run", cells, "-o", saved], ["predict", saved, cells, "-o", cells.with_name("scored")]:
        seconds = best_time(command(*arguments), rounds=1)
        print(f"genetile {arguments[0]}, {n_cells} cells: {duration(seconds)}", flush=True)


def main(sizes=(PUBLISHED, LARGE), n_threads: int = 1) -> None:
    if not os.environ.get("GENETILE_DATA"):
        print_skipped("single cells", "GENETILE_DATA is not set")
        return
    peer = os.environ.get("GENETILE_SCANPY_PYTHON", sys.executable)
    has_peer = not subprocess.run([peer, "-c", "import scanpy, igraph"], capture_output=True, check=False).returncode
    for n_cells in sizes:
        work = f"analyze, {n_cells} cells, {n_threads} thread{'s' * (n_threads > 1)}"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "cells.h5ad")
            blood_cells(None if n_cells == PUBLISHED else n_cells).write_h5ad(path)
            time_commands(path, n_cells)
            ours, our_peak = in_own_process(sys.executable, "genetile", path, n_threads)
            if not has_peer:
                print_skipped(work, f"scanpy or igraph is not installed; we take {ours:.3g} s and {our_peak:.0f} MB")
                continue
            theirs, their_peak = in_own_process(peer, "scanpy", path, n_threads)
        print_ratio(work, ours, "scanpy", theirs)
        print(f"{'  peak memory':<52} {our_peak:6.0f} MB  {'scanpy':<22} {their_peak:6.0f} MB", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or (PUBLISHED, LARGE))
