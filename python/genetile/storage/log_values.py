"""The log values of a saved analysis follow from its normalized ones, so only what does not follow is kept."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._matrix import Matrix, Values, is_sparse, stored_values
from ..analysis.transform import to_log2_as_recorded
from ..results import Analysis


@dataclass(frozen=True)
class LogCorrections:
    """The stored values that differ from the logs of the normalized ones, as restored ties do."""

    positions: np.ndarray
    values: np.ndarray


def without_derived_logs(analysis: Analysis) -> Analysis:
    """Return the analysis for the archive, if possible with `LogCorrections` in the place of its log matrix."""
    matrix, found, steps = analysis.log_matrix, analysis.biclusters, analysis.options.get("analyze", {})
    if matrix is None or found is None or analysis.centralization is None:
        return analysis
    if "transform_constants" not in steps or steps.get("adjust"):
        return analysis
    derived = _derived_logs(analysis)
    if not (_same_cells(derived, matrix.values) and matrix.genes.equals(found.genes)):
        return analysis
    logs, derived = stored_values(matrix.values).ravel(), stored_values(derived).ravel()
    positions = np.flatnonzero((logs != derived) & ~(np.isnan(logs) & np.isnan(derived)))
    corrections: Any = LogCorrections(positions, logs[positions])
    return replace(analysis, log_matrix=corrections) if 2 * len(positions) < len(logs) else analysis


def with_derived_logs(analysis: Analysis) -> Analysis:
    """Undo `without_derived_logs`."""
    corrections: Any = analysis.log_matrix
    if not isinstance(corrections, LogCorrections) or analysis.biclusters is None:
        return analysis
    logs = _derived_logs(analysis)
    stored_values(logs).put(corrections.positions, corrections.values)
    return replace(analysis, log_matrix=Matrix(logs, analysis.biclusters.genes, analysis.biclusters.samples, True))


def _derived_logs(analysis: Analysis) -> Values:
    assert analysis.centralization is not None
    return to_log2_as_recorded(analysis.centralization.normalized, analysis.options["analyze"], None)


def _same_cells(first: Values, second: Values) -> bool:
    if first.shape != second.shape or is_sparse(first) != is_sparse(second):
        return False
    return not is_sparse(first) or (
        np.array_equal(first.indptr, second.indptr) and np.array_equal(first.indices, second.indices)
    )
