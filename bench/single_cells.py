"""Any number of single cells, made from the 2170 of a published blood sample."""

import anndata
import numpy as np
import pandas as pd
from scipy.sparse import vstack

from .real_data import data

_PARENTS, _SHARE_KEPT = 6, 0.15
_CELLS_AT_ONCE = 1000


def blood_cells(n_cells: int | None = None, seed: int = 0) -> anndata.AnnData:
    """Return float32 CSR counts with ``obs["cell_type"]``: by default the published cells themselves.

    For other numbers, each cell is the sum of thinned counts from six published cells of one type. Thinned copies of
    single cells would be one another's nearest neighbours, and any method would find each parent as a cluster.
    """
    published = anndata.read_h5ad(data("truth/sc_pbmc4k/matrix.h5ad"))
    if n_cells is None:
        return published
    rng = np.random.default_rng(seed)
    drawn = rng.integers(published.n_obs, size=n_cells)
    types = published.obs["cell_type"].to_numpy()
    parents = np.empty((n_cells, _PARENTS), dtype=int)
    for kind in pd.unique(types):
        own = types[drawn] == kind
        parents[own] = rng.choice(np.flatnonzero(types == kind), (own.sum(), _PARENTS))

    def thinned(cells: np.ndarray):
        part = published.X[cells]
        part.data[:] = rng.binomial(part.data.astype(np.int64), _SHARE_KEPT)
        part.eliminate_zeros()
        return part

    parts = [sum(map(thinned, batch.T)) for batch in np.array_split(parents, 1 + n_cells // _CELLS_AT_ONCE)]
    obs = published.obs.iloc[drawn].set_axis(pd.Index([f"cell{k}" for k in range(n_cells)]))
    return anndata.AnnData(vstack(parts, format="csr"), obs=obs, var=published.var)
