from collections.abc import Sequence

import numpy as np

from .._matrix import Values
from .normalization import Scale

_Ties = list[tuple[int, float, float]]

class LogTransform:
    def __init__(self, scale: Scale, noise: float, least: float, anchored: bool) -> None: ...
    scale: Scale
    noise: float
    least: float
    n_undefined: int
    anchored: bool
    keeps_zeros: bool

def fit_log_transform(values: Values, scale: Scale, n_threads: int, /) -> LogTransform: ...
def log_transform(values: Values, transform: LogTransform, n_threads: int, /) -> np.ndarray: ...
def restore_ties(original: Values, scale: Scale, logs: np.ndarray, n_threads: int, /) -> _Ties: ...
def apply_ties(original: Values, ties: _Ties, logs: np.ndarray, n_threads: int, /) -> None: ...
def gene_moments(values: Values, n_threads: int, /) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each gene's number of values, mean and standard deviation."""

def adjust(
    logs: np.ndarray, factors: Sequence[np.ndarray], numbers: Sequence[np.ndarray], n_threads: int, /
) -> np.ndarray: ...
def platform_distance(fresh: Values, fitted: Values, n_threads: int, /) -> float: ...
def match_platform(fresh: np.ndarray, fitted: Values, n_threads: int, /) -> np.ndarray: ...
