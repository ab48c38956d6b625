from collections.abc import Iterator, Sequence

import numpy as np

from .._matrix import Values
from .._progress import Report

least_replication_samples: int

class Signature:
    effects: np.ndarray

class Signatures:
    reference_genes: list[int]
    def restricted_to(self, genes: np.ndarray, /) -> Signatures: ...
    def __iter__(self) -> Iterator[Signature]: ...

class Replication:
    correlation: float
    random_correlation: float
    z_score: float
    p_value: float

def fit_and_score(
    values: Values, members: Sequence[tuple[np.ndarray, np.ndarray]], n_threads: int, /
) -> tuple[Signatures, np.ndarray]: ...
def score_samples(values: Values, signatures: Signatures, n_threads: int, /) -> np.ndarray: ...
def is_assigned(scores: np.ndarray, /) -> np.ndarray: ...
def test_replication(
    values: Values, signatures: Signatures, n_threads: int, report: Report | None, /
) -> list[Replication]: ...
