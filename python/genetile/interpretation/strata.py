"""Strata of genes of like expression level, from which the random groups of a test are drawn."""

import numpy as np
import pandas as pd

from .._gene_levels import gene_levels
from .._matrix import as_matrix
from .._types import MatrixLike
from ..results import Biclusters

NO_LEVELS = "The matrix was not at hand, so the genes' expression levels were not allowed for."

_MOST_EVEN_STRATA = 20
# A stratum has to be larger than a usual bicluster, or none could stand out from it.
_FEWEST_GENES = 200


def levels_searched(found: Biclusters, values: MatrixLike | None) -> np.ndarray | None:
    """Return the level of each row of `values`, which has to be the matrix that was searched, or those recorded."""
    if values is None:
        return found.gene_levels
    matrix = as_matrix(values, keep_sparse=True)
    if len(matrix.genes) != len(found.genes):
        raise ValueError(f"values has {len(matrix.genes)} genes, but {len(found.genes)} were searched")
    return gene_levels(matrix.values)


def findable_genes(ids: pd.Index, levels: np.ndarray | None) -> "pd.Series[float]":
    """Return the level of each distinct id whose values vary: the highest of its rows."""
    if levels is None or np.isnan(levels).all():
        levels = np.zeros(len(ids))
    return pd.Series(levels, index=ids).dropna().groupby(level=0, sort=False).max()


def stratify(levels: np.ndarray) -> np.ndarray:
    """Number each gene's stratum from 0. Genes of one level share a stratum."""
    n_genes = len(levels)
    n_even = int(np.clip(n_genes // _FEWEST_GENES, 1, _MOST_EVEN_STRATA))
    n_above = list(np.arange(1, n_even) * n_genes // n_even)
    # Levels spread out at the top, so the highest stratum is halved for as long as it can be.
    while n_above and n_above[0] >= 2 * _FEWEST_GENES:
        n_above.insert(0, n_above[0] // 2)
    cuts = np.sort(levels)[::-1][n_above][::-1]
    return np.unique(np.searchsorted(cuts, levels), return_inverse=True)[1]
