"""The error of the default factors, beside median of ratios (PyDESeq2), TMM (rnanorm) and directLFQ.

Run as ``python -m bench.accuracy_centralize [part ...] [--seeds 10]``. Real data is read from GENETILE_DATA.
"""

import argparse
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydeseq2.preprocessing import deseq2_norm
from rnanorm import TMM

import genetile as gt

from .simulated_counts import simulate_counts
from .single_cells import blood_cells
from .timing import import_peer

CASES = {
    "no regulation": {},
    "low counts": {"low": True},
    "30% up": {"regulated": 0.3},
    "both": {"low": True, "regulated": 0.3},
}
VARIATIONS = {
    "dispersion 0.01": {"dispersion": 0.01},
    "dispersion 0.2": {"dispersion": 0.2},
    "dispersion varies by gene": {"dispersion": 0.08, "dispersion_spread": 0.8},
    "1000 genes": {"n_genes": 1000},
    "20000 genes": {"n_genes": 20000},
    "1 sample in 6 regulated": {"affected": 1 / 6},
    "5 samples in 6 regulated": {"affected": 5 / 6},
    "other genes in each sample": {"same_genes": False},
}


def tmm(X: np.ndarray) -> np.ndarray:
    return TMM().fit(X.T).get_norm_factors(X.T) * X.sum(axis=0)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "genetile": lambda X: gt.centralize(X).factors,
    "median of ratios": lambda X: deseq2_norm(X.T)[1],
    "TMM": tmm,
}


def log_factors(X: np.ndarray) -> np.ndarray:
    """Return methods x samples, with NaN where a method fails."""
    with warnings.catch_warnings(action="ignore"):
        return np.log2([method(X) for method in METHODS.values()])


def against_peers(errors: Iterable[np.ndarray]) -> str:
    """Pool the SD over seeds, and give it with its ratio to the better peer's."""
    ours, *peers = np.sqrt(np.mean([error.var(axis=1) for error in errors], axis=0))
    ratio = ours / np.nanmin(peers)
    return f"{ratio:.2f} ({ours:.3f})"


def simulated_row(seeds: range, n_samples: int, **options: object) -> list[str]:
    row = []
    for case in CASES.values():
        data = (
            simulate_counts(np.random.default_rng([seed, n_samples]), n_samples, **case, **options) for seed in seeds
        )
        row.append(against_peers((log_factors(X) - truth for X, truth in data)))
    return row


def show(rows: dict, columns: Iterable[str]) -> None:
    print(pd.DataFrame.from_dict(rows, orient="index", columns=list(columns)).to_string(float_format="{:.4f}".format))


def simulated(seeds: range) -> None:
    """Ratio to the better peer (and our SD in log2), on negative binomial counts."""
    show({f"{n} samples": simulated_row(seeds, n) for n in (2, 6, 12, 100)}, CASES)


def varied(seeds: range) -> None:
    """The same for 12 samples, with one thing changed in each row."""
    show({name: simulated_row(seeds, 12, **options) for name, options in VARIATIONS.items()}, CASES)


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(os.environ["GENETILE_DATA"], "raw", name), sep="\t", index_col=0, low_memory=False)


def thin(X: np.ndarray, seed: int, least: float, one_sided: bool) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    rates = least ** rng.random(X.shape[1])
    chances = np.tile(rates, (len(X), 1))
    if one_sided:
        folds = np.where(rng.random((len(X), 1)) < 0.3, 2 ** rng.uniform(1, 3, (len(X), 1)), 1)
        chances[:, rng.permutation(len(rates))[: len(rates) // 2]] /= folds
    return rng.binomial(X, chances).astype(float), np.log2(rates)


def thinned(seeds: range) -> None:
    """The same for real counts thinned by known rates. Each method is held to its own factors before thinning."""
    ways = {"to 1/10": (0.1, False), "to 1/100": (0.01, False), "one-sided": (0.4, True)}
    rows = {}
    for name in ("pasilla", "seqc_abcd", "marioni_liver_kidney"):
        X = read(f"{name}_counts.tsv.gz").to_numpy()
        before = log_factors(X.astype(float))
        rows[name] = [
            against_peers((log_factors(Y) - before - rates for Y, rates in (thin(X, seed, *way) for seed in seeds)))
            for way in ways.values()
        ]
    show(rows, ways)


def proteomics(_: range) -> None:
    """SD between samples of the log2 values of the constant yeast proteins, beside the UPS1 spikes."""
    logs = np.log2(read("ups1_yeast_lfq_intensity.tsv.gz"))
    yeast = (read("ups1_yeast_lfq_proteins.tsv")["group"] == "yeast").to_numpy()
    results = {"none": logs, "median": logs - logs.median(), "genetile": np.log2(gt.centralize(2**logs).normalized)}
    if peer := import_peer("directlfq.normalization", "directLFQ"):
        shifts = peer.get_normfacts(peer.drop_nas_if_possible(logs.T).to_numpy(copy=True))
        results["directLFQ"] = pd.DataFrame(peer.apply_sampleshifts(logs.T.to_numpy(copy=True), shifts).T)
    show(
        {name: X[yeast].std(axis=1).agg(["median", "mean"]).tolist() for name, X in results.items()}, ["median", "mean"]
    )


def sparse_counts(seeds: range) -> None:
    """rnamix_celseq2 against its input RNA, the 16S table thinned to 1/10, and QIIME's against its depths."""
    names = [*METHODS, "total count"]
    X = read("rnamix_celseq2_counts.tsv.gz")
    amounts = np.log2(read("rnamix_celseq2_truth.tsv")["mRNA_amount"][X.columns].to_numpy())
    factors = np.vstack([log_factors(X.to_numpy(float)), np.log2(X.sum())])
    fits = [[np.polyfit(amounts, row, 1)[0], np.corrcoef(amounts, row)[0, 1], np.std(row - amounts)] for row in factors]
    show(dict(zip(names, fits, strict=True)), ["slope", "correlation", "SD of error"])

    X = read("mouse_gut_16s_counts.tsv.gz").to_numpy()
    before = np.vstack([log_factors(X.astype(float)), np.log2(X.sum(axis=0))])
    data = (thin(X, seed, 0.1, one_sided=False) for seed in seeds)
    errors = [np.vstack([log_factors(Y), np.log2(Y.sum(axis=0))]) - before - rates for Y, rates in data]
    show(dict(zip(names, np.sqrt(np.var(errors, axis=2).mean(axis=0)), strict=True)), ["16S: SD of error"])

    table = gt.read(Path(os.environ["GENETILE_DATA"], "formats", "qiime_feature-table.tsv"))
    relative = gt.centralize(table).factors / table.sum()
    print(f"QIIME: factor / library size spans {relative.max() / relative.min():.2f}-fold")


def single_cells(seeds: range) -> None:
    """SD in log2 on 2170 thinned blood cells, whose rare genes are pooled. The peers fail on so many zeros."""
    X = blood_cells().X.T.astype(np.int64)
    cells = np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))

    def estimates(Y: Any) -> np.ndarray:
        return np.log2([gt.centralize(Y).factors, np.asarray(Y.sum(axis=0)).ravel()])

    def variances(seed: int, least: float, one_sided: bool) -> np.ndarray:
        rng, Y = np.random.default_rng(seed), X.copy()
        rates = least ** rng.random(X.shape[1])
        folds = np.where(rng.random(X.shape[0]) < 0.3 * one_sided, 2 ** rng.uniform(1, 3, X.shape[0]), 1)
        Y.data = rng.binomial(X.data, rates[cells] / np.where(cells % 2, folds[X.indices], 1))
        return (estimates(Y) - before - np.log2(rates)).var(axis=1)

    before = estimates(X)
    ways = {"to 1/2": (0.5, False), "to 1/5": (0.2, False), "one-sided": (0.4, True)}
    rows = {name: np.sqrt(np.mean([variances(seed, *way) for seed in seeds], axis=0)) for name, way in ways.items()}
    show(rows, ["genetile", "total count"])


def coverage(seeds: range) -> None:
    """Share of the true factors within 1.96 standard errors."""

    def covered(n_samples: int, estimator: str, case: dict) -> float:
        hits = []
        for seed in range(seeds.start, seeds.start + max(len(seeds), 60 * len(seeds) // n_samples)):
            X, truth = simulate_counts(np.random.default_rng(seed), n_samples, **case)
            fit = gt.centralize(X, estimator=estimator)
            hits.append(np.abs(np.log2(fit.factors) - truth + truth.mean()) < 1.96 * fit.standard_errors)
        return float(np.mean(hits))

    runs = [(2, "mode"), (6, "mode"), (12, "mode"), (100, "mode"), (12, "median")]
    show({f"{how}, {n} samples": [covered(n, how, case) for case in CASES.values()] for n, how in runs}, CASES)


def graph(seeds: range) -> None:
    """RMS difference in log2 between the default graph and all pairs, on 2000 genes x 1000 samples."""
    row = []
    for case in CASES.values():
        X, _ = simulate_counts(np.random.default_rng(seeds.start), 1000, n_genes=2000, **case)
        row.append(np.log2(gt.centralize(X).factors / gt.centralize(X, partners="all").factors).std())
    show({"difference": row}, CASES)


def main() -> None:
    real = (thinned, proteomics, sparse_counts, single_cells)
    parts = {part.__name__: part for part in (simulated, varied, *real, coverage, graph)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n{name}: {parts[name].__doc__}", flush=True)
        if parts[name] in real and "GENETILE_DATA" not in os.environ:
            print("skipped: GENETILE_DATA is not set")
        else:
            parts[name](range(arguments.first_seed, arguments.first_seed + arguments.seeds))


if __name__ == "__main__":
    main()
