"""Signs of what was done to the values before they came here."""

import numpy as np

from .._matrix import Matrix, is_sparse, stored_values
from .log1p import undo_log1p
from .scale import LOG2_OF_BASE, genes_are_standardized, some_genes

_SAMPLES_INSPECTED = 16
_CELLS_INSPECTED = 200_000
_FEWEST_GENES = 20
_ZEROS_OF_LOG1P = 0.01  # other logs are exactly 0 only by chance
_ZEROS_OF_SHALLOW_COUNTS = 0.3
_ONES_OF_SHALLOW_COUNTS = 0.2  # among the counts that are not 0


def why_standardized(matrix: Matrix, scale: str) -> str | None:
    """Say why the values are z-scores, of which no multiple of a sample can be told, or return None."""
    if scale == "counts" or len(matrix.genes) < _FEWEST_GENES:
        return None
    samples = _some_samples(matrix)
    if not (samples < 0).any():
        return None
    if genes_are_standardized(some_genes(matrix)):
        return "each gene is standardized (z-scores)"
    columns = np.ma.masked_invalid(samples)
    chance = 1 / np.sqrt(len(samples))
    if np.abs(columns.mean(axis=0)).max() < chance / 20 and np.abs(columns.std(axis=0) - 1).max() < chance / 4:
        return "each sample is standardized (z-scores)"
    return None


def why_scaled_counts(matrix: Matrix, scale: str) -> str | None:
    """Say why the values are shallow counts that were divided by a factor for each sample, or return None.

    Without their counting noise, which is lost, the genes that were detected would make shallow samples look bright.
    """
    if scale == "counts" or len(matrix.genes) < _FEWEST_GENES:
        return None
    samples = _some_samples(matrix)
    if (samples < 0).any() or not _has_zeros(matrix, samples, _ZEROS_OF_SHALLOW_COUNTS):
        return None
    ones = _least_positive(samples)
    shares = (samples == ones).sum(axis=0) / np.maximum(1, (samples > 0).sum(axis=0))
    if np.median(shares) < _ONES_OF_SHALLOW_COUNTS or not _differ(ones):
        return None
    return "they are shallow counts that have been divided by a factor for each sample"


def scale_before_log1p(matrix: Matrix, scale: str) -> str | None:
    """Return the scale of x if the values are log(1 + x), which many zeros and no negative value show."""
    if scale not in LOG2_OF_BASE or len(matrix.genes) < _FEWEST_GENES:
        return None
    samples = _some_samples(matrix)
    if not _has_zeros(matrix, samples, _ZEROS_OF_LOG1P) or has_negative(matrix):
        return None
    if np.nanmax(samples) == np.min(samples, where=samples > 0, initial=np.inf):  # only present and absent
        return None
    ones = undo_log1p(_least_positive(samples), scale)
    return "counts" if abs(np.median(ones) - 1) < 0.02 else "linear"  # the logs may have been cut to two decimals


def has_negative(matrix: Matrix) -> bool:
    return bool((stored_values(matrix.values) < 0).any())


def _has_zeros(matrix: Matrix, samples: np.ndarray, share: float) -> bool:
    """Near the limit all cells are counted, so that the order of the samples does not decide."""
    if not share / 2 < (seen := np.mean(samples == 0)) < share * 2:
        return bool(seen > share)
    n_others = np.count_nonzero(stored_values(matrix.values))
    return bool(1 - n_others / (len(matrix.genes) * len(matrix.samples)) >= share)


def _some_samples(matrix: Matrix) -> np.ndarray:
    n_wanted = max(_SAMPLES_INSPECTED, _CELLS_INSPECTED // len(matrix.genes))
    columns = matrix.values[:, :: -(-len(matrix.samples) // n_wanted)]
    return np.asarray(columns.toarray() if is_sparse(columns) else columns)


def _differ(ones: np.ndarray) -> bool:
    """In counts that were never scaled, most samples have the same least value."""
    return bool(np.mean(ones == ones.min()) <= 0.5)


def _least_positive(samples: np.ndarray) -> np.ndarray:
    return np.asarray(np.min(samples, axis=0, where=samples > 0, initial=np.inf))
