"""AnnData's files, in which samples are rows."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._declared_scale import LARGEST_LOG, scale_of_anndata
from ..._extras import import_extra
from ..._labels import list_some, make_unique
from ..._matrix import Matrix, as_frame, is_sparse, stored_values, to_float_matrix
from ..._spelling import NAME, spell
from ..dataset import Dataset, choice_notes
from ..options import ReadOptions
from ..text import blaming_the_file
from ..vocabulary import is_all_terms, name_key, names_raw_counts
from ..workers import interruptibly

_SAMPLES_INSPECTED = 500
_GENES_INSPECTED = 2000


def read_h5ad(path: Path, options: ReadOptions) -> Dataset:
    anndata = import_extra("anndata", extra="anndata", purpose="reading .h5ad")
    with blaming_the_file("read as AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about old layouts and repeated names, which do no harm here
        adata = interruptibly(lambda: anndata.read_h5ad(path))
    matrices = _matrices(adata)
    name = options.layer or _counts(matrices) or _unscaled(matrices)
    if name not in matrices:
        raise ValueError(
            f"there is no matrix {name!r}; pass {spell('layer', NAME)} with one of {list_some(matrices, 20) or 'none'}"
        )
    genes = adata.raw.var if name == "raw" and _raw_has_other_genes(adata) else adata.var
    given = Matrix(matrices[name].T, genes.index.astype(str), adata.obs_names.astype(str), labelled=True)
    matrix = to_float_matrix(given, keep_sparse=True)
    stored = stored_values(matrix.values)
    scale = (
        "counts" if _counts({name: matrices[name]}) else scale_of_anndata(adata, stored) if _follows_x(name) else None
    )
    return Dataset(as_frame(matrix), adata.obs, genes, choice_notes("layer", name, matrices), "h5ad", scale=scale)


def without_scaling(adata: Any) -> tuple[Any, tuple[str, ...]]:
    """If an AnnData's X is scaled gene by gene, return one with the same genes' values from before, and a note."""
    if adata.X is None or adata.isbacked or not _is_scaled(adata.X):
        return adata, ()
    matrices = _matrices(adata)
    if _raw_has_other_genes(adata):
        del matrices["raw"]
        if adata.raw.var_names.is_unique and adata.var_names.isin(adata.raw.var_names).all():
            matrices["raw"] = adata.raw.X[:, adata.raw.var_names.get_indexer(adata.var_names)]
    if (name := _counts(matrices) or _unscaled(matrices)) == "X":
        return adata, ()
    uns = {"log1p": adata.uns.get("log1p")} if _follows_x(name) else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about repeated names
        unscaled = type(adata)(matrices[name], obs=adata.obs.copy(), var=adata.var.copy(), uns=uns)
    return unscaled, (f"X is scaled gene by gene, so {name!r} was analyzed in its place.",)


def _matrices(adata: Any) -> dict[str, Any]:
    matrices = {"X": adata.X, **adata.layers}
    matrices.setdefault("raw", None if adata.raw is None else adata.raw.X)
    return {name: cells for name, cells in matrices.items() if name is not None and cells is not None}


def _raw_has_other_genes(adata: Any) -> bool:
    return adata.raw is not None and "raw" not in adata.layers and not adata.raw.var_names.equals(adata.var_names)


def _counts(matrices: dict[str, Any]) -> str | None:
    """By convention, X is overwritten as an analysis goes on, and the counts are kept in a layer."""
    for name in filter(names_raw_counts, sorted(matrices, key=len)):
        cells = _some(matrices[name])
        are_estimates = is_all_terms(name) and cells.max(initial=0) > LARGEST_LOG
        if (cells >= 0).all() and (are_estimates or np.array_equal(cells, np.floor(cells))):
            return name
    return None


def _unscaled(matrices: dict[str, Any]) -> str:
    names = sorted(filter(_follows_x, matrices), key=lambda name: (name != "X", name != "raw"))
    fallback = next(iter(matrices)) if len(matrices) == 1 else "X"
    return next((name for name in names if not _is_scaled(matrices[name])), fallback)


def _follows_x(name: str) -> bool:
    """Whether a matrix of this name is what X was at some step."""
    return name in ("X", "raw") or name_key(name).startswith(("log1p", "lognorm", "normalized", "data"))


def _is_scaled(matrix: Any) -> bool:
    """Whether the genes are centred, or all have a standard deviation of 1."""
    cells = _some(matrix)
    spreads = cells.std(axis=0)[cells.any(axis=0)] if cells.size else np.empty(0)
    if not spreads.size or np.array_equal(cells, np.floor(cells)):
        return False
    return bool((cells < 0).sum() > np.count_nonzero(cells) / 3 or np.quantile(np.abs(spreads - 1), 0.6) < 0.1)


def _some(matrix: Any) -> np.ndarray:
    """Return some samples and genes, with 0 for what is missing."""
    n_samples, n_genes = matrix.shape
    cells = matrix[:: 1 + n_samples // _SAMPLES_INSPECTED, :: 1 + n_genes // _GENES_INSPECTED]
    dense = np.asarray(cells.toarray() if is_sparse(cells) else cells, dtype=float)
    return np.where(np.abs(dense) < 1e100, dense, 0)


def write_h5ad(dataset: Dataset, path: Path) -> None:
    anndata = import_extra("anndata", extra="anndata", purpose="writing .h5ad")
    values = to_float_matrix(dataset.values, keep_sparse=True).values
    obs, var = storable(dataset.sample_annotations), storable(dataset.gene_annotations)
    packing = {"compression": "gzip", "compression_opts": 1} if is_sparse(values) else {}
    anndata.AnnData(values.T, obs=obs, var=var).write_h5ad(path, **packing)


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table that HDF5 can hold: labels are distinct text, names have no slash, and text is categorical."""
    columns = {}
    for name, column in frame.items():
        is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        columns[str(name).replace("/", "_")] = column.to_numpy() if is_plain else _categories(column)
    labels = make_unique(frame.index.astype(str))
    return pd.DataFrame(columns, index=pd.Index(labels.tolist(), dtype=object))


def _categories(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, levels = pd.factorize(column)
    return pd.Categorical.from_codes(codes, make_unique(levels.astype(str)).astype(object))
