"""From whatever the user holds to a validated, labelled genes x samples matrix."""

import copy
import os
import sys
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from ._declared_scale import scale_of_anndata, scale_of_frame
from ._resources import usable_memory

Values: TypeAlias = Any
"""An aligned float64 ndarray of any strides, or a canonical float64 CSC array. The core takes either."""

_REAL_KINDS = "biuf"
_CELLS_PER_SCAN = 2**18


@dataclass(frozen=True)
class Matrix:
    """Not empty, and finite but for NaN. `values` may be the caller's memory, so it is never written to."""

    values: Values
    genes: pd.Index
    samples: pd.Index
    labelled: bool
    declared_scale: str | None = None
    """What the input states about itself: "counts", "linear", "log2", "ln" or "log10"."""
    owns_indices: bool = field(default=False, compare=False)
    """Whether a result may keep the indices of sparse `values`, as when the caller cannot reach them."""


def as_matrix(X: Any, *, keep_sparse: bool = False) -> Matrix:
    """Validate an array, nested list, DataFrame or sparse matrix (genes x samples), or an AnnData (samples x genes).

    A cell that sparse input does not store is 0. Masked cells, None and ``pd.NA`` become NaN.
    """
    matrix = to_float_matrix(X, keep_sparse=keep_sparse)
    if cell := _first_infinite(matrix.values):
        raise ValueError(
            f"the value for {_name_cell(matrix.genes, matrix.samples, *cell)} is infinite; "
            "make it a missing value (NaN), or if it is the log of 0, give the values from before the log"
        )
    return matrix


def to_float_matrix(X: Any, *, keep_sparse: bool = False) -> Matrix:
    """Do all that `as_matrix` does, but let infinite values pass."""
    if isinstance(X, Matrix):
        cells, labels, labelled = X.values, (X.genes, X.samples), X.labelled
    else:
        cells, given = _take_apart(X)
        if cells.ndim != 2:
            raise ValueError(f"expected a two-dimensional matrix of genes x samples, not one of shape {cells.shape}")
        genes, samples = given or map(pd.RangeIndex, cells.shape)
        labels, labelled = (genes.copy(), samples.copy()), bool(given)  # the caller may rename its own later
    if 0 in cells.shape:
        raise ValueError(f"the matrix is empty: it has {cells.shape[0]} genes and {cells.shape[1]} samples")
    if is_sparse(cells):
        if not keep_sparse:
            require_room(*cells.shape)
        values = _from_sparse(cells) if keep_sparse else _from_sparse(cells).toarray()
    elif isinstance(cells, pd.DataFrame):
        values = _from_frame(cells)
    else:
        values = _from_array(cells, *labels)
    return Matrix(values, *labels, labelled, _declared_scale(X, values), _owns_indices(X, cells, values))


def is_sparse(X: object) -> bool:
    # Whoever holds such an object has imported its library, so the others need not wait for that import.
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(X))


def is_anndata(X: object) -> bool:
    return "anndata" in sys.modules and isinstance(X, sys.modules["anndata"].AnnData)


def is_sparse_frame(frame: pd.DataFrame) -> bool:
    return frame.size > 0 and all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in frame.dtypes)


def holds_sparse(X: Any) -> bool:
    """Whether `as_matrix` could keep it sparse. Nothing is copied to tell."""
    if isinstance(X, pd.DataFrame):
        return is_sparse_frame(X)
    if is_anndata(X):
        return is_sparse(X.X) or hasattr(X.X, "to_memory")
    return is_sparse(X.values if isinstance(X, Matrix) else X)


def stored_values(values: Values) -> np.ndarray:
    """Return all that is dense, or the stored part of what is sparse, without a copy."""
    return cast(np.ndarray, values.data if is_sparse(values) else values)


def with_stored(sparse: Values, stored: np.ndarray) -> Values:
    """Return a sparse matrix with other values in the same cells. The two share their indices."""
    result = copy.copy(sparse)
    result.data = stored
    return result


def with_own_indices(values: Values) -> Values:
    """SciPy rewrites indices in place, as in `eliminate_zeros`, which would corrupt a matrix that shares them."""
    if not is_sparse(values):
        return values
    values = copy.copy(values)
    values.indices, values.indptr = values.indices.copy(), values.indptr.copy()
    return values


def as_dense(values: Values) -> np.ndarray:
    if not is_sparse(values):
        return cast(np.ndarray, values)
    require_room(*values.shape)
    return cast(np.ndarray, values.toarray())


def take_genes(values: Values, rows: np.ndarray) -> Values:
    if np.array_equal(rows, np.arange(values.shape[0])):
        return values
    return _from_sparse(values[rows]) if is_sparse(values) else values[rows]


def as_frame(matrix: Matrix) -> pd.DataFrame:
    """Label the values without a copy. They stay sparse if they are."""
    if not is_sparse(matrix.values):
        return pd.DataFrame(matrix.values, index=matrix.genes, columns=matrix.samples, copy=False)
    frame: pd.DataFrame = cast(Any, pd.DataFrame).sparse.from_spmatrix(matrix.values, index=matrix.genes)
    if not is_sparse_frame(frame.iloc[:, :1]):  # since pandas 3, what is not stored becomes NaN
        columns = {
            j: pd.arrays.SparseArray(cells.sp_values, sparse_index=cells.sp_index, fill_value=0.0)
            for j, cells in enumerate(_column_arrays(frame))
        }
        frame = pd.DataFrame(columns, index=matrix.genes, copy=False)
    frame.columns = matrix.samples
    return frame


def require_room(n_genes: int, n_samples: int) -> None:
    """Refuse a dense matrix that would take more than half of the memory that this process may use."""
    needed, memory = 8 * n_genes * n_samples, usable_memory()
    if needed > memory / 2:
        raise ValueError(
            f"{n_genes} genes x {n_samples} samples would take {needed / 1e9:,.1f} GB as a dense matrix, more than "
            f"half of the {memory / 1e9:.1f} GB of memory here; select fewer genes or samples first"
        )


def _owns_indices(X: object, cells: Any, values: Values) -> bool:
    if isinstance(X, Matrix):
        return X.owns_indices
    return is_sparse(values) and not np.may_share_memory(values.indices, getattr(cells, "indices", ()))


def _declared_scale(X: object, values: Any) -> str | None:
    if isinstance(X, Matrix):
        return X.declared_scale
    stored = stored_values(values)
    if isinstance(X, pd.DataFrame):
        return scale_of_frame(X, stored)
    return scale_of_anndata(X, stored) if is_anndata(X) else None


def _take_apart(X: Any) -> tuple[Any, tuple[pd.Index, pd.Index] | None]:
    """Return the cells, genes x samples, and their labels if they have any."""
    if isinstance(X, pd.DataFrame):
        return _from_sparse_frame(X) if is_sparse_frame(X) else X, (X.index, X.columns)
    if is_anndata(X):
        if X.X is None:
            raise ValueError("the AnnData has no X; pass one of its layers, as adata.to_df(layer).T")
        cells = X.X.to_memory() if hasattr(X.X, "to_memory") else X.X
        return (cells if is_sparse(cells) else np.asanyarray(cells)).T, (X.var_names, X.obs_names)
    if is_sparse(X):
        return X, None
    if isinstance(X, str | os.PathLike):
        raise TypeError(f"expected a matrix, not the path {os.fspath(X)!r}; read the file with genetile.read first")
    if isinstance(X, list | tuple):
        return _from_rows(X), None
    if not hasattr(X, "__array__"):
        raise TypeError(f"expected an array, DataFrame, sparse matrix or AnnData, not {type(X).__name__}")
    return np.asanyarray(X), None


def _from_rows(rows: Any) -> np.ndarray:
    try:
        cells = np.asarray(rows)
    except ValueError:
        raise ValueError("the rows of the matrix differ in length; each gene needs a value for each sample") from None
    # One word makes NumPy turn every number into text, which would hide the culprit.
    return cells if cells.dtype.kind in _REAL_KINDS else np.asarray(rows, dtype=object)


def _column_arrays(frame: pd.DataFrame) -> list[Any]:
    # pandas would copy the frame's `attrs` for each column, and look each up and cache it if the labels differed.
    bare = pd.DataFrame(frame, copy=False)
    bare.columns = pd.Index(np.zeros(frame.shape[1]))
    return [column.array for _, column in bare.items()]


def _from_sparse_frame(frame: pd.DataFrame) -> Values:
    from scipy.sparse import csc_array

    columns = _column_arrays(frame)
    stored = np.concatenate([cells.sp_values for cells in columns])
    genes = np.concatenate([cells.sp_index.to_int_index().indices for cells in columns])
    starts = np.cumsum([0, *(cells.npoints for cells in columns)], dtype=np.int32 if len(stored) < 2**31 else np.int64)
    return csc_array((stored, genes, starts), shape=frame.shape)


def _from_sparse(cells: Any) -> Values:
    from scipy.sparse import csc_array

    if cells.dtype.kind not in _REAL_KINDS:
        raise TypeError(f"the matrix must hold real numbers, not {cells.dtype}")
    if cells.dtype != np.float64:
        # `astype` would copy the indices, and sort those of the caller.
        cells = cells if cells.format in ("csc", "csr") else cells.tocoo()
        cells = with_stored(cells, cells.data.astype(np.float64))
    values = cells if isinstance(cells, csc_array) else csc_array(cells)
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _from_frame(frame: pd.DataFrame) -> np.ndarray:
    if all(isinstance(dtype, np.dtype) and dtype.kind in _REAL_KINDS for dtype in set(frame.dtypes)):
        return _from_array(frame.to_numpy(dtype=np.float64), frame.index, frame.columns)
    values = np.empty(frame.shape, order="F")
    for j, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in _REAL_KINDS:
            values[:, j] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            cells = column.to_numpy(dtype=object)[:, None]
            values[:, j] = _from_objects(cells, frame.index, frame.columns[j : j + 1])[:, 0]
    return values


def _from_array(cells: np.ndarray, genes: pd.Index, samples: pd.Index) -> np.ndarray:
    if cells.dtype.kind in "mM":
        raise TypeError(f"the matrix must hold real numbers, not {cells.dtype}")
    if cells.dtype != np.float64:
        require_room(*cells.shape)
    if cells.dtype.kind not in _REAL_KINDS:
        return _from_objects(np.ma.filled(cells.astype(object), np.nan), genes, samples)
    if isinstance(cells, np.ma.MaskedArray):
        cells = np.ma.filled(cells.astype(np.float64, copy=False), np.nan)
    return np.require(cells, np.float64, ["ALIGNED", "ENSUREARRAY"])


def _from_objects(cells: np.ndarray, genes: pd.Index, samples: pd.Index) -> np.ndarray:
    cells = np.where(pd.isna(cells), np.nan, cells)
    if strange := {kind for kind in set(map(type, cells.flat)) if not issubclass(kind, Real | Decimal | np.bool_)}:
        (i, j), cell = next((at, cell) for at, cell in np.ndenumerate(cells) if type(cell) in strange)
        hint = "; ids belong in the index, and annotations outside the matrix" if isinstance(cell, str) else ""
        raise TypeError(f"the value for {_name_cell(genes, samples, i, j)} is {cell!r}, not a real number{hint}")
    return cells.astype(np.float64)


def _first_infinite(values: Any) -> tuple[int, int] | None:
    if is_sparse(values):
        if not (cell := _first_infinite(values.data[:, None])):
            return None
        return int(values.indices[cell[0]]), int(np.searchsorted(values.indptr, cell[0], side="right")) - 1
    step = max(1, _CELLS_PER_SCAN // values.shape[1])
    for begin in range(0, len(values), step):
        infinite = np.isinf(values[begin : begin + step])
        if infinite.any():
            gene, sample = np.argwhere(infinite)[0]
            return begin + int(gene), int(sample)
    return None


def _name_cell(genes: pd.Index, samples: pd.Index, gene: int, sample: int) -> str:
    return f"gene {str(genes[gene])!r} in sample {str(samples[sample])!r}"
