"""Time enrichment, the network test and the report, on simulated input the size of yeast's and of a large study's."""

import numpy as np
import pandas as pd
from bench.timing import best_time, duration, print_ratio, side_by_side
from scipy.stats import hypergeom

import genetile as gt
from genetile._matrix import as_matrix
from genetile.report import render


def random_result(X: pd.DataFrame, random: np.random.Generator) -> gt.Biclusters:
    items = []
    for rank in range(1, 101):
        rows = random.choice(X.shape[0], random.integers(20, X.shape[0] // 10), replace=False)
        columns = random.choice(X.shape[1], random.integers(5, X.shape[1] // 3), replace=False)
        ones = [np.ones(len(members)) for members in (rows, columns, rows)]
        items.append(gt.Bicluster(rank, X.index[rows], X.columns[columns], rows, columns, 1.0, *ones))
    return gt.Biclusters(
        tuple(items), X.index, X.columns, "bicluster", {"seed": 0, "model": "additive", "significance": 0.05}
    )


def time_size(n_genes: int, n_samples: int) -> None:
    random = np.random.default_rng(0)
    genes = np.array([f"gene{k}" for k in range(n_genes)], dtype=object)
    X = pd.DataFrame(random.normal(random.normal(8, 2, (n_genes, 1)), size=(n_genes, n_samples)), genes).add_prefix(
        "sample"
    )
    found = random_result(X, random)
    sizes = np.geomspace(5, 500, 5000).astype(int)
    sets = {f"set{k}": list(random.choice(genes, size, replace=False)) for k, size in enumerate(sizes)}
    edges = pd.DataFrame(random.choice(genes, (5 * n_genes, 2)))
    analysis = gt.Analysis(
        centralization=gt.centralize(X, scale="log2"),
        biclusters=found,
        log_matrix=as_matrix(X),
        enrichment=gt.enrich(found, sets),
    )

    def with_scipy() -> None:
        members = set(found[0].genes)
        hypergeom.sf([len(members.intersection(ids)) - 1 for ids in sets.values()], n_genes, sizes, len(members))

    label = f"{n_genes} x {n_samples}"
    times = side_by_side({"ours": lambda: gt.enrich(found, sets, values=X), "scipy": with_scipy}, rounds=3)
    print_ratio(f"{label}: enrich, 100 x 5000 sets", times["ours"], "100 x one in SciPy", 100 * times["scipy"])
    for work, call in {
        "enrich, Westfall-Young": lambda: gt.enrich(found, sets, values=X, correction="westfall_young"),
        f"network_coherence, {len(edges)} edges": lambda: gt.network_coherence(found, edges, values=X, n_threads=1),
        f"report, {len(render(analysis)) / 1e6:.1f} MB": lambda: render(analysis),
    }.items():
        print(f"{f'{label}: {work}':<52} {duration(best_time(call, rounds=2, budget=2)):>9}", flush=True)


def main() -> None:
    time_size(3000, 173)
    time_size(20000, 1000)


if __name__ == "__main__":
    main()
