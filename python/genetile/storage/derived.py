"""An archive leaves out what can be computed again exactly: log values, and the fractions in normalized counts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core.normalization import Scale, normalize
from .._matrix import Matrix, Values, is_sparse, stored_values, to_float_matrix, with_own_indices, with_stored
from .._options import resolve_threads
from ..analysis.transform import to_log2_as_recorded
from ..results import Analysis


@dataclass(frozen=True)
class LogCorrections:
    """The stored values that differ from the logs of the normalized ones, as restored ties do."""

    positions: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Counts:
    """A sparse matrix of whole numbers, which divided by the factors is the normalized one."""

    values: Any


def without_derived(analysis: Analysis) -> Analysis:
    """Return the analysis for the archive, where possible with the classes above in place of its matrices."""
    return _with_counts(_with_log_corrections(analysis))


def with_derived(analysis: Analysis) -> Analysis:
    """Undo `without_derived`."""
    fit = analysis.centralization
    counts: Any = None if fit is None else fit.normalized
    if fit is not None and isinstance(counts, Counts):
        normalized = _divided(counts.values, fit.samples["factor"].to_numpy())
        analysis = replace(analysis, centralization=replace(fit, normalized=normalized))
    corrections: Any = analysis.log_matrix
    if not isinstance(corrections, LogCorrections) or analysis.biclusters is None:
        return analysis
    logs = _derived_logs(analysis)
    stored_values(logs).put(corrections.positions, corrections.values)
    matrix = Matrix(with_own_indices(logs), analysis.biclusters.genes, analysis.biclusters.samples, labelled=True)
    return replace(analysis, log_matrix=matrix)


def _with_counts(analysis: Analysis) -> Analysis:
    fit = analysis.centralization
    if fit is None or fit.scale != "counts" or not is_sparse(fit.normalized):
        return analysis
    normalized: Values = fit.normalized
    factors = fit.samples["factor"].to_numpy()
    stored = _divided(normalized, 1 / factors).data
    if not (stored.size and stored.min() >= 0 and stored.max() < 2**31):
        return analysis
    stored = np.rint(stored, out=stored).astype(np.min_scalar_type(round(stored.max())))
    counts: Any = Counts(with_stored(normalized, stored))
    is_exact = np.array_equal(_divided(counts.values, factors).data, normalized.data)
    return replace(analysis, centralization=replace(fit, normalized=counts)) if is_exact else analysis


def _divided(sparse: Values, factors: np.ndarray) -> Values:
    values = to_float_matrix(sparse, keep_sparse=True).values
    return with_stored(values, normalize(values, factors, Scale.counts, resolve_threads(None), None))


def _with_log_corrections(analysis: Analysis) -> Analysis:
    matrix, found, steps = analysis.log_matrix, analysis.biclusters, analysis.options.get("analyze", {})
    if matrix is None or found is None or analysis.centralization is None:
        return analysis
    if "transform_constants" not in steps or steps.get("adjust"):
        return analysis
    derived = _derived_logs(analysis)
    if not (_same_cells(derived, matrix.values) and matrix.genes.equals(found.genes)):
        return analysis
    logs, derived = stored_values(matrix.values).ravel(), stored_values(derived).ravel()
    positions = np.flatnonzero(logs.view(np.int64) != derived.view(np.int64))  # NaN equals itself in bits
    corrections: Any = LogCorrections(positions, logs[positions])
    return replace(analysis, log_matrix=corrections) if 2 * len(positions) < len(logs) else analysis


def _derived_logs(analysis: Analysis) -> Values:
    assert analysis.centralization is not None
    return to_log2_as_recorded(analysis.centralization.normalized, analysis.options["analyze"], None)


def _same_cells(first: Values, second: Values) -> bool:
    if first.shape != second.shape or is_sparse(first) != is_sparse(second):
        return False
    return not is_sparse(first) or (
        np.array_equal(first.indptr, second.indptr) and np.array_equal(first.indices, second.indices)
    )
