import enum

import numpy as np

from .._progress import Report
from . import Model

smallest_side: int

class Options:
    def __init__(
        self,
        *,
        model: Model,
        min_genes: int | None,
        min_samples: int | None,
        around: list[int],
        significance: float,
        max_overlap: float,
        max_biclusters: int,
        seed: int,
    ) -> None: ...

class Kind(enum.Enum):
    group = ...
    cluster = ...
    module = ...
    block = ...

class Bicluster:
    kind: Kind
    genes: np.ndarray
    samples: np.ndarray
    gene_strength: np.ndarray
    sample_strength: np.ndarray
    gene_slopes: np.ndarray
    evidence: float
    p_value: float
    score: float
    noise: float
    outlier_share: float

class Result:
    biclusters: list[Bicluster]
    truncated: bool

class Job:
    def __init__(self, values: np.ndarray, options: Options, n_threads: int, report: Report | None, /) -> None: ...
    @property
    def n_units(self) -> int: ...
    def scan(self, begin: int, end: int, n_threads: int, report: Report | None, /) -> np.ndarray: ...
    def finish(self, records: np.ndarray, n_threads: int, report: Report | None, /) -> Result: ...
