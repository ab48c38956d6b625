"""Any number of single cells, made from the 2170 of a published blood sample."""

import anndata
import numpy as np
import pandas as pd
from scipy.sparse import vstack

from .real_data import data

_SHARE_KEPT = 0.9
_CELLS_AT_ONCE = 1000


def blood_cells(n_cells: int | None = None, seed: int = 0) -> anndata.AnnData:
    """Return float32 CSR counts with ``obs["cell_type"]``: by default the published cells themselves.

    Other numbers are drawn with replacement and thinned, so that no two cells are equal.
    """
    published = anndata.read_h5ad(data("truth/sc_pbmc4k/matrix.h5ad"))
    if n_cells is None:
        return published
    rng = np.random.default_rng(seed)
    drawn = rng.integers(published.n_obs, size=n_cells)
    parts = []
    for first in range(0, n_cells, _CELLS_AT_ONCE):
        part = published.X[drawn[first : first + _CELLS_AT_ONCE]]
        part.data[:] = rng.binomial(part.data.astype(np.int64), _SHARE_KEPT)
        part.eliminate_zeros()
        parts.append(part)
    obs = published.obs.iloc[drawn].set_axis(pd.Index([f"cell{k}" for k in range(n_cells)]))
    return anndata.AnnData(vstack(parts, format="csr"), obs=obs, var=published.var)
