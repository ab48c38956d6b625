"""How highly each gene is expressed. Such genes are likelier to be found, and also better annotated."""

import numpy as np

from ._core.transform import gene_moments
from ._matrix import Values
from ._options import resolve_threads

_IQR_PER_SD = 1.35


def gene_levels(values: Values, n_threads: int | None = None) -> np.ndarray:
    """Return each gene's mean in a dense or sparse genes x samples matrix, and NaN where its values never vary.

    Values that show no level give 0 for every gene, since their means are the very signal that is sought.
    """
    _, means, sds = gene_moments(values, resolve_threads(n_threads))
    varying = sds > 1e-6 * np.abs(means)
    shown = varying.any() and _show_levels(means[varying], sds[varying], values.shape[1])
    # Rounding keeps equal means equal, in whatever order they were summed.
    return np.where(varying, means.round(9) if shown else 0.0, np.nan)


def _show_levels(means: np.ndarray, sds: np.ndarray, n_samples: int) -> bool:
    # Log ratios swing about zero, to either side.
    ratios = np.mean(np.abs(means) > sds) < 0.25 and np.mean(means < -sds / 10) > 0.1
    # Centred genes differ in their means no more than a few times what chance gives.
    centred = np.ptp(np.quantile(means, [0.25, 0.75])) < 3 * _IQR_PER_SD * np.median(sds) / np.sqrt(n_samples)
    return not (ratios or centred)
