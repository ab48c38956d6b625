"""From counts or intensities to the log2 scale on which biclusters are sought."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._core import transform as core
from .._core.normalization import Scale
from .._matrix import Values, as_dense, is_sparse, stored_values, to_float_matrix, with_stored
from .._options import resolve_threads
from .._types import MatrixLike
from ..normalization.scale import LOG2_OF_BASE

_TIE_COLUMNS = {"gene": int, "value": float, "log_value": float}


def to_log2(X: MatrixLike, scale: str, n_threads: int | None = None) -> tuple[Values, dict[str, Any]]:
    """Return the values on a log2 scale, in new memory, and the record of how: a sentence and the constants.

    Sparse values stay sparse, and share their indices with the result.
    """
    values = to_float_matrix(X, keep_sparse=True).values
    fitted = core.fit_log_transform(values, Scale[scale], resolve_threads(n_threads))
    constants = {"noise": fitted.noise, "least": fitted.least, "anchored": fitted.anchored}
    return _transformed(values, fitted, n_threads), {"transform": _described(fitted), "transform_constants": constants}


def to_log2_as_recorded(X: MatrixLike, record: Mapping[str, Any], n_threads: int | None) -> Values:
    """Transform new samples by the ``scale`` and the constants of earlier ones."""
    transform = core.LogTransform(Scale[record["scale"]], **record["transform_constants"])
    return _transformed(to_float_matrix(X, keep_sparse=True).values, transform, n_threads)


def restore_ties(original: Values, scale: str, logs: Values, n_threads: int | None) -> pd.DataFrame:
    """Make floors, ceilings and imputed values in `logs` equal again, and return them as `Analysis.ties` has them."""
    ties = core.restore_ties(_like(logs, original), Scale[scale], stored_values(logs), resolve_threads(n_threads))
    return pd.DataFrame(np.reshape(ties, (-1, 3)), columns=list(_TIE_COLUMNS)).astype(_TIE_COLUMNS)


def apply_ties(original: Values, ties: pd.DataFrame, rows: np.ndarray, logs: Values, n_threads: int | None) -> None:
    """Give new samples the ties of the fitted ones. Their genes are these `rows` of the fitted matrix."""
    own = ties.assign(gene=pd.Index(rows).get_indexer(pd.Index(ties["gene"])))
    if listed := list(own[own["gene"] >= 0].itertuples(index=False, name=None)):
        core.apply_ties(_like(logs, original), listed, stored_values(logs), resolve_threads(n_threads))


def _transformed(values: Values, transform: core.LogTransform, n_threads: int | None) -> Values:
    values = values if transform.keeps_zeros else as_dense(values)
    logs = core.log_transform(values, transform, resolve_threads(n_threads))
    return with_stored(values, logs) if is_sparse(values) else logs.reshape(values.shape)


def _like(logs: Values, original: Values) -> Values:
    return original if is_sparse(logs) else as_dense(original)


def _described(transform: core.LogTransform) -> str:
    scale = transform.scale.name
    if scale == "log2":
        return "The values are logarithms already, and were searched without a further transform."
    if scale in LOG2_OF_BASE:
        return f"The {scale} values were converted to base 2 for the search."
    if scale == "counts":
        return "The counts x were searched as log2(1 + x)."
    if not transform.n_undefined:
        return "The intensities x were searched as log2(x)."
    divisor, limit = ("c", "log2(2x / c)") if transform.anchored else ("2", "log2(x)")
    return (
        f"With {transform.n_undefined} of them zero or negative, the intensities x were searched as the generalized "
        f"logarithm log2((x + sqrt(x^2 + c^2)) / {divisor}), which is {limit} well above the noise level "
        f"c = {transform.noise:.4g}."
    )
