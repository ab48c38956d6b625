"""Whether a bicluster's genes move together in other samples too."""

import numpy as np
import pandas as pd

from .._core import signature as core
from .._core.transform import gene_moments
from .._labels import list_some
from .._matrix import Values
from .._progress import Progress, reporting
from ..results import Biclusters
from .statistics import SIGNIFICANCE, benjamini_hochberg

_FIGURES = ("correlation", "random_correlation", "z_score", "p_value")


def replication_table(
    found: Biclusters, signatures: core.Signatures, logs: Values, rows: np.ndarray, threads: int, progress: Progress
) -> pd.DataFrame:
    """Return a row for each bicluster. `logs` has the new samples' values of these `rows` of the genes searched."""
    with reporting(progress) as report:
        tests = core.test_replication(logs, signatures, threads, report)
    is_measured = np.zeros(len(found.genes), dtype=bool)
    is_measured[rows] = gene_moments(logs, threads)[0] > 0
    table = found.to_frame()[["n_genes"]].astype(int)
    table["n_genes_found"] = np.array([is_measured[item.gene_positions].sum() for item in found], dtype=int)
    for name in _FIGURES:
        table[name] = np.array([getattr(test, name) for test in tests], dtype=float)
    table["p_adjusted"] = benjamini_hochberg(table["p_value"].to_numpy())
    table["replicates"] = (table["p_adjusted"] <= SIGNIFICANCE).astype("boolean").mask(table["p_value"].isna())

    notes = []
    if len(thin := table.index[2 * table["n_genes_found"] < table["n_genes"]]):
        notes.append(f"Scores are less sure for biclusters with under half their genes: {list_some(thin)}.")
    if logs.shape[1] < core.least_replication_samples:
        notes.append(f"Replication was not tested, since that takes {core.least_replication_samples} samples.")
    table.attrs["notes"] = notes
    return table
