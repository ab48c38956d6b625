import enum

import numpy as np

from .._matrix import Values
from .._progress import Report

_Tables = dict[str, dict[str, np.ndarray]]

all_partners: int

class UnlinkedSamples(ValueError): ...

class Scale(enum.Enum):
    counts = ...
    linear = ...
    log2 = ...
    ln = ...
    log10 = ...

class Estimator(enum.Enum):
    mode = ...
    median = ...
    mean = ...
    trimmed_mean = ...
    weighted_mean = ...

class Options:
    scale: Scale
    estimator: Estimator
    lower_bound: float
    upper_bound: float
    trim: float
    full_likelihood: bool
    min_shared_genes: int | None
    partners: int | None
    control_genes: list[int]

def centralize(matrix: Values, options: Options, n_threads: int, report: Report | None, /) -> _Tables: ...
def place_samples(
    fresh: Values, fitted: Values, factors: np.ndarray, options: Options, n_threads: int, report: Report | None, /
) -> _Tables: ...
def value_range(values: np.ndarray, n_threads: int, /) -> tuple[float, float, bool]: ...
def normalize(
    matrix: Values, factors: np.ndarray, scale: Scale, n_threads: int, report: Report | None, /
) -> np.ndarray: ...
def solve_factors(
    n_samples: int,
    a: np.ndarray,
    b: np.ndarray,
    log2_ratios: np.ndarray,
    variances: np.ndarray,
    full_likelihood: bool,
    n_threads: int,
    /,
) -> np.ndarray: ...
