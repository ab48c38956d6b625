"""Values that are log(1 + x). Factors are found for x and taken out of it, so that zeros stay zeros."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._matrix import Matrix, is_sparse, with_stored
from .scale import LOG2_OF_BASE


def undo_log1p(values: np.ndarray, scale: str) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.asarray(np.expm1(values * _ln_of_base(scale)))


def before_log1p(matrix: Matrix, scale: str) -> Matrix:
    return _mapped(matrix, lambda values: undo_log1p(values, scale))


def after_log1p(matrix: Matrix, scale: str) -> Matrix:
    return _mapped(matrix, lambda values: np.log1p(values) / _ln_of_base(scale))


def _ln_of_base(scale: str) -> float:
    return LOG2_OF_BASE[scale] / LOG2_OF_BASE["ln"]


def _mapped(matrix: Matrix, function: Callable[[np.ndarray], np.ndarray]) -> Matrix:
    values = matrix.values
    return replace(matrix, values=with_stored(values, function(values.data)) if is_sparse(values) else function(values))
