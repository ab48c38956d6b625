"""Biclusters that mostly follow a technical batch."""

import numpy as np
import pandas as pd

from ..results import Biclusters
from .headings import is_batch
from .scores import scores_or_membership
from .statistics import SIGNIFICANCE
from .traits import is_categorical, traits

_MOSTLY = 0.5


def followed_batches(found: Biclusters, annotations: pd.DataFrame | None) -> dict[int, str]:
    """Name, by rank, the batch column that explains over half of the variance of a bicluster's scores.

    `annotations` has a row for each sample, in their order.
    """
    if annotations is None or not found:
        return {}
    columns, _ = traits(annotations.loc[:, [is_batch(str(name)) for name in annotations.columns]])
    batches = {name: column.cat.codes.to_numpy() for name, column in columns.items() if is_categorical(column)}
    followed = {}
    for item, scores in zip(found, scores_or_membership(found) if batches else (), strict=False):
        share, name = max((_explained(scores, codes), name) for name, codes in batches.items())
        if share > _MOSTLY:
            followed[item.rank] = name
    return followed


def _explained(scores: np.ndarray, codes: np.ndarray) -> float:
    """Return the adjusted R squared of an analysis of variance, or 0 where that is not significant."""
    from scipy.special import fdtrc

    known = (codes >= 0) & ~np.isnan(scores)
    scores, (_, codes, counts) = scores[known], np.unique(codes[known], return_inverse=True, return_counts=True)
    if not 1 < len(counts) < len(scores) or np.ptp(scores) == 0:
        return 0.0
    means = (np.bincount(codes, scores) / counts)[codes]
    between, within = len(counts) - 1, len(scores) - len(counts)
    residual = np.sum((scores - means) ** 2) / within
    with np.errstate(divide="ignore"):
        p_value = fdtrc(between, within, np.sum((means - scores.mean()) ** 2) / between / residual)
    return float(1 - residual / scores.var(ddof=1)) if p_value <= SIGNIFICANCE else 0.0
