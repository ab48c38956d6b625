"""The limits of the searches."""

import math
from collections.abc import Sequence

from .._core.msbe import max_cells
from .._matrix import Matrix, as_matrix, holds_sparse
from .._types import MatrixLike

# The count that tells the core to take, or keep, all there are.
NO_LIMIT = 2**32 - 1


def require_searchable(shape: Sequence[int]) -> None:
    if (n_cells := math.prod(shape)) > max_cells:
        raise ValueError(f"the matrix has {n_cells:,} cells, over the limit of {max_cells:,}; keep fewer genes")


def as_searchable(X: MatrixLike, *, keep_sparse: bool = False) -> Matrix:
    """`as_matrix`, but refusing by shape first, before a sparse or narrow-typed matrix is expanded to float64."""
    if not (keep_sparse and holds_sparse(X)):
        require_searchable(getattr(X, "shape", ()))
    return as_matrix(X, keep_sparse=keep_sparse)
