"""Section 3.3: yeast and colon."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

import genetile as gt
from genetile.interpretation import GeneSets, read_gene_sets

from . import readings

LEVELS = {"5%": 0.05, "1%": 0.01, "0.5%": 0.005, "0.1%": 0.001, "0.001%": 1e-5}
SEEDS = range(3)
SEARCHES: dict[str, Callable[..., gt.Biclusters]] = {"`msbe`": gt.msbe, "`bicluster`": gt.bicluster}


@cache
def yeast(data: Path, version: str = "prelic_2993") -> pd.DataFrame:
    return gt.read(data / "yeast" / f"yeast_gasch_{version}x173.tsv.gz")


@cache
def processes(data: Path) -> GeneSets:
    return read_gene_sets(data / "yeast" / "yeast_go_bp.gmt.gz")


def members_only(found: gt.Biclusters) -> gt.Biclusters:
    """The paper tests a bicluster's genes all together, and knows no scores."""
    return replace(found, items=tuple(replace(item, gene_effects=None, scores=None) for item in found))


def best_p_values(found: gt.Biclusters, data: Path, **options: object) -> np.ndarray:
    """Return each bicluster's least adjusted p-value, and 1 where that is above 5%."""
    table = gt.enrich(members_only(found), processes(data), **{"correction": "bonferroni", **options})
    return (
        table.groupby("bicluster")["p_adjusted"].min().reindex([item.rank for item in found], fill_value=1).to_numpy()
    )


def gene_ontology(data: Path) -> pd.DataFrame:
    rows = {"Paper": {"Biclusters": 100, "0.001%": "98%"}}
    for name, search in SEARCHES.items():
        runs = [search(yeast(data), seed=seed) for seed in SEEDS]
        for correction, label, floor in (("westfall_young", "Westfall-Young", 1e-3), ("bonferroni", "Bonferroni", 0)):
            p = np.concatenate([best_p_values(found, data, correction=correction) for found in runs])
            shares = {text: f"{np.mean(p <= level):.0%}" for text, level in LEVELS.items() if level >= floor}
            rows[f"{name}, {label}"] = {"Biclusters": round(len(p) / len(runs)), **shares}
    table = pd.DataFrame(rows.values(), index=list(rows), columns=["Biclusters", *LEVELS])
    return table.fillna("").rename_axis("Enriched at")


def variants(X: pd.DataFrame, seed: int) -> Iterator[tuple[str, gt.Biclusters]]:
    literal = gt.msbe(X, seed=seed)
    every = gt.msbe(X, seed=seed, max_overlap=1, max_biclusters=None)
    from_a = readings.distance_from_a(X, every)
    random = np.random.default_rng(seed)
    draws = [random.choice(len(X), len(item.genes), replace=False) for item in literal]
    shuffled = [
        replace(item, genes=X.index[rows], gene_positions=rows) for item, rows in zip(literal, draws, strict=True)
    ]
    yield "Random genes, as many", replace(literal, items=tuple(shuffled))
    yield "`msbe`", literal
    yield "Zeros taken as missing", gt.msbe(X.mask(X == 0), seed=seed)
    yield "Row shift with the printed sign", readings.filtered(readings.printed_sign(X, every), readings.share_of_own)
    yield "`d_avg` from A", readings.filtered(from_a, readings.share_of_own)
    yield "Overlap as a share of the union", readings.filtered(every, readings.share_of_union)
    yield "Both of the last two", readings.filtered(from_a, readings.share_of_union)
    yield "No overlap filter", every[:100]


def causes(data: Path) -> pd.DataFrame:
    """Change one open point of the paper at a time, in the search (rows) and in the test (columns)."""
    X = yeast(data)
    genome = {"background": yeast(data, "full_6152").index, "min_set_size": 1, "max_set_size": None}
    rows = []
    for seed in SEEDS:
        for name, found in variants(X, seed):
            ours, wide = best_p_values(found, data), best_p_values(found, data, **genome)
            swings = [X.to_numpy()[np.ix_(b.gene_positions, b.sample_positions)].mean(axis=0).std() for b in found]
            rows.append(
                {
                    "Variant": name,
                    "Genes covered": found.gene_mask.any(axis=0).sum(),
                    "Profile SD": np.median(swings),
                    "5%": np.mean(ours <= 0.05),
                    "0.001%": np.mean(ours <= 1e-5),
                    "Genome, 5%": np.mean(wide <= 0.05),
                    "Genome, 0.001%": np.mean(wide <= 1e-5),
                }
            )
    means = pd.DataFrame(rows).groupby("Variant", sort=False).mean()
    formats = {"Genes covered": "{:.0f}", "Profile SD": "{:.2f}"}
    return means.apply(lambda column: column.map(formats.get(column.name, "{:.0%}").format))


def interactions(data: Path) -> pd.DataFrame:
    edges = pd.read_csv(data / "yeast" / "yeast_ppi_vonmering.tsv.gz", sep="\t", usecols=[0, 1])
    X = yeast(data, "full_6152")
    present = X.index.isin(edges.to_numpy().ravel())
    # An edge to a node of its own puts a gene in the network, and joins it to no other.
    padded = pd.concat([edges, pd.DataFrame({"a": X.index[~present], "b": X.index[~present] + " alone"})])
    runs = {name: (search(X[present], seed=0), edges) for name, search in SEARCHES.items()}
    runs["`msbe`, all 6152 genes"] = gt.msbe(X, seed=0), padded
    rows = {"Paper": [100, 50, 17, 49, 25]}
    for name, (found, network) in runs.items():
        table = gt.network_coherence(found, network)
        rows[name] = [len(table)]
        for measure in ("disconnected", "distance"):
            z, bar = table[f"{measure}_z"], NormalDist().inv_cdf(1 - 0.001 / 2)
            rows[name] += [(z <= -bar).sum(), (z >= bar).sum()]
    columns = ["Biclusters", "Fewer disconnected pairs", "More", "Shorter paths", "Longer"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("Search")


def colon(data: Path) -> pd.DataFrame:
    """For each class, take the bicluster whose samples are most strongly tied to it."""
    raw = gt.read(data / "colon" / "colon_alon_2000x62.tsv.gz")
    classes = pd.read_csv(data / "colon" / "colon_alon_labels.tsv", sep="\t", index_col=0)["label"]
    logs = np.log2(gt.centralize(raw).normalized)
    as_in_paper = {"reference_genes": 500, "reference_samples": None, "seed": 0}
    runs = {
        "`msbe`, intensities": gt.msbe(raw, **as_in_paper),
        "`msbe`, centralized log2": gt.msbe(logs, **as_in_paper),
        "`bicluster`, centralized log2": gt.bicluster(logs, seed=0),
    }
    rows = [["Paper, B3", "", 27, 24, 0, ""], ["Paper, B4", "", 16, 0, 12, ""]]
    for name, found in runs.items():
        tests = gt.associate(members_only(found), classes).sort_values("p_value", kind="stable")
        for test in tests.drop_duplicates("level").sort_values("level", ascending=False).itertuples():
            item = found[test.bicluster - 1]
            n_tumor = (classes[item.samples] == "tumor").sum()
            counts = [len(item.genes), n_tumor, len(item.samples) - n_tumor]
            rows.append([name, f"{item.rank} of {len(found)}", *counts, f"{test.p_adjusted:.1g}"])
    return pd.DataFrame(rows, columns=["Search", "Rank", "Genes", "Tumor", "Normal", "Adjusted p"]).set_index("Search")
