"""Cox regression on one score. statsmodels gives the same, but takes far longer than the search for a list of them."""

import numpy as np

# exp() of half this is well within the range of a float.
_WIDEST_LOG_RISKS = 600


def fit_cox(times: np.ndarray, events: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Return the log hazard ratio and its standard error, with Efron's ties, or NaN if there is no finite optimum."""
    from scipy.optimize import brentq

    latest_first = np.argsort(-times, kind="stable")
    events, x = events[latest_first], scores[latest_first] - (scores.max() + scores.min()) / 2
    _, ties, sizes = np.unique(-times[latest_first], return_inverse=True, return_counts=True)
    ties = ties[events]
    last_at_risk = sizes.cumsum()[ties] - 1
    # Each of d tied events takes another 1 / d of their risks out of the risk set.
    gone = (np.arange(len(ties)) - np.searchsorted(ties, ties)) / np.bincount(ties)[ties]

    def moments(slope: float, power: int) -> np.ndarray:
        risks = np.exp(slope * x)
        total, weighted = (
            each.cumsum()[last_at_risk] - gone * np.bincount(ties, each[events])[ties]
            for each in (risks, risks * x**power)
        )
        return np.asarray(weighted / total)

    def gradient(slope: float) -> float:
        return float((x[events] - moments(slope, 1)).sum())

    if any((end.accumulate(x)[last_at_risk] == x[events]).all() for end in (np.maximum, np.minimum)):
        return np.nan, np.nan
    limit = _WIDEST_LOG_RISKS / np.ptp(x)
    if not gradient(-limit) > 0 > gradient(limit):
        return np.nan, np.nan
    slope = brentq(gradient, -limit, limit)
    return slope, (moments(slope, 2) - moments(slope, 1) ** 2).sum() ** -0.5
