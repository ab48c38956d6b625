"""Factors from pairwise estimates that the caller made."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._core import normalization as core
from .._options import real_number, resolve_threads
from .notes import list_groups


def solve_factors(
    log_ratios: pd.DataFrame | ArrayLike,
    variances: pd.DataFrame | ArrayLike | None = None,
    *,
    base: float = np.e,
    full_likelihood: bool = False,
    n_threads: int | None = None,
) -> pd.Series | np.ndarray:
    """Return the factors that agree best with pairwise estimates (Zien's Eq. 23): divisors, with geometric mean 1.

    Parameters
    ----------
    log_ratios
        Samples x samples. Entry ``[i, j]`` estimates ``log(factor[i] / factor[j])``. NaN marks a pair with no
        estimate, so one triangle is enough; the diagonal is ignored. A DataFrame gives a Series.
    variances
        Of the same shape, or one number. A pair weighs the inverse of its variance, so infinity leaves it out.
    base
        Of the logarithms. The paper's are natural, and `Centralization.pairs` has base 2.
    full_likelihood
        Add each pair's squared residual to its variance (Eq. 20), and iterate.

    Returns
    -------
    Series or ndarray
        One divisor for each sample.

    Examples
    --------
    >>> gt.solve_factors([[0, 2], [-2, 0]], base=2).round(2).tolist()
    [2.0, 0.5]
    """
    if not 1 < real_number("base", base) < np.inf:
        raise ValueError(f"base must be above 1, not {base}")
    labels = log_ratios.index if isinstance(log_ratios, pd.DataFrame) else None
    ratios = _square("log_ratios", log_ratios, labels)
    samples = pd.RangeIndex(len(ratios)) if labels is None else labels
    spreads = _variances(variances, labels, ratios.shape)

    given = ~np.isnan(ratios) & ~np.isnan(spreads) & (spreads != np.inf) & ~np.eye(len(ratios), dtype=bool)
    _refuse(given & np.isinf(ratios), samples, "the log ratio of {} is infinite")
    _refuse(given & (spreads < 0), samples, "the variance of {} is negative")
    if np.any(given & given.T) and np.array_equal(ratios[given], ratios.T[given]) and np.any(ratios[given]):
        raise ValueError("log_ratios is symmetric, but entry [j, i] should be minus entry [i, j]")

    # As in the paper, each pair enters in both directions. One that is given once stands for both.
    mirrored = given.T & ~given
    ratios, spreads = np.where(mirrored, -ratios.T, ratios), np.where(mirrored, spreads.T, spreads)
    a, b = np.nonzero(given | mirrored)
    to_log2 = np.log2(base)
    try:
        factors = core.solve_factors(
            len(samples),
            a.astype(np.uint32),
            b.astype(np.uint32),
            ratios[a, b] * to_log2,
            spreads[a, b] * to_log2**2,
            bool(full_likelihood),
            resolve_threads(n_threads),
        )
    except core.UnlinkedSamples as error:
        groups = list_groups(error.args[1], samples)
        raise ValueError(f"the samples have no common scale: no estimate links the groups {groups}") from None
    return factors if labels is None else pd.Series(factors, index=labels, name="factor")


def _square(name: str, table: pd.DataFrame | ArrayLike, labels: pd.Index | None) -> np.ndarray:
    if labels is not None and isinstance(table, pd.DataFrame):
        if not set(table.index) == set(table.columns) == set(labels):
            raise ValueError(f"the rows and columns of {name} must name the same samples as the rows of log_ratios")
        if labels.is_unique:
            table = table.loc[labels, labels]
    values = np.asarray(table, dtype=np.float64)
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not values.size:
        raise ValueError(f"{name} must be a square matrix of samples x samples, not of shape {values.shape}")
    return values


def _variances(variances: Any, labels: pd.Index | None, shape: tuple[int, ...]) -> np.ndarray:
    if np.ndim(variances) == 0:
        return np.full(shape, 1.0 if variances is None else real_number("variances", variances))
    values = _square("variances", variances, labels)
    if values.shape != shape:
        raise ValueError(f"variances has shape {values.shape}, but log_ratios has shape {shape}")
    return values


def _refuse(faulty: np.ndarray, samples: pd.Index, message: str) -> None:
    if faulty.any():
        a, b = np.argwhere(faulty)[0]
        raise ValueError(message.format(f"samples {str(samples[a])!r} and {str(samples[b])!r}"))
