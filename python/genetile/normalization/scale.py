"""Telling counts, linear values and logs apart."""

import numpy as np

from .._core import normalization as core
from .._declared_scale import LARGEST_LOG
from .._matrix import Matrix, as_matrix, is_sparse
from .._options import one_of, resolve_threads
from .._spelling import spell

LOG2_OF_BASE = {"log2": 1.0, "ln": float(np.log2(np.e)), "log10": float(np.log2(10))}  # multiply by it to get base 2
SCALES = ("auto", "counts", "linear", *LOG2_OF_BASE)

_LARGEST_PLAIN_COUNT = 1e6  # larger whole numbers may be intensities
_CELLS_INSPECTED = 50_000
_FEWEST_GENES = 20

_BASE_ASSUMED = " Base 2 was assumed; natural and decimal logs need the scale 'ln' or 'log10'."

_Verdict = tuple[str | None, str]  # the scale, or None if it is unclear, and why


def resolve_scale(matrix: Matrix, scale: str, *, n_threads: int | None = None) -> tuple[str, str]:
    """Return the scale of the values, and a sentence that says why. Raises ValueError where it cannot be told."""
    stated = matrix.declared_scale if one_of("scale", scale, SCALES) == "auto" else scale
    low, high, whole = _checked_range(matrix, stated, n_threads)
    extent = f"run from {low:.3g} to {high:.3g}"
    if scale != "auto":
        return scale, f"The scale was given as {scale}."
    if stated in LOG2_OF_BASE and high > LARGEST_LOG:
        raise ValueError(f"the input states that its values are {stated}, but they {extent}. {_how_to_set()}")
    if stated is not None:
        return stated, f"The scale was taken to be {stated}, as the input states."
    if whole and low >= 0 and LARGEST_LOG < high <= _LARGEST_PLAIN_COUNT:  # spares picking rows from sparse columns
        return "counts", f"The scale was taken to be counts: the values {extent}, and are whole numbers."
    rows = some_genes(matrix)
    if low == 0 and (base := _base_of_log_counts(rows)):
        return base, f"The scale was taken to be {base}: the values {extent}, and begin with the logs of 1, 2 and 3."
    found, reason = _judge(rows, low, high)
    if found is None:
        raise ValueError(f"cannot tell whether the values are logs: they {extent}, and {reason}. {_how_to_set()}")
    note = f"The scale was taken to be {found}: the values {extent}, and {reason}."
    return found, note + (_BASE_ASSUMED if found == "log2" else "")


def _how_to_set() -> str:
    return f"Set {spell('scale')} to 'linear' (intensities, TPM, ratios), 'counts', 'log2', 'ln' or 'log10'"


def refuse_other_scale(matrix: Matrix, scale: str, *, guessed: bool, n_threads: int | None) -> None:
    """Check that further samples suit the scale of the first ones."""
    low, high, _ = _checked_range(matrix, scale, n_threads)
    if not guessed:
        return
    stated = matrix.declared_scale
    if stated is not None and LOG2_OF_BASE.get(stated) != LOG2_OF_BASE.get(scale):
        raise ValueError(f"the new values are stated to be {stated}, but the fitted ones were taken to be {scale}")
    found = stated or _judge(some_genes(matrix), low, high)[0]
    if found is not None and (found in LOG2_OF_BASE) != (scale in LOG2_OF_BASE):
        raise ValueError(f"the new values look like {found} values, but the fitted ones were taken to be {scale}")


def _checked_range(matrix: Matrix, scale: str | None, n_threads: int | None) -> tuple[float, float, bool]:
    """Return the least and greatest value, and whether all are whole numbers."""
    values = matrix.values
    stored = values.data if is_sparse(values) else values
    low, high, whole = core.value_range(stored.ravel(order="K"), resolve_threads(n_threads))
    if stored.size < values.shape[0] * values.shape[1]:
        low, high = min(low, 0), max(high, 0)
    if low > high:
        raise ValueError("every value of the matrix is missing")
    if np.isinf([low, high]).any():
        as_matrix(matrix, keep_sparse=True)  # raises, and names the cell
    if scale == "counts" and low < 0:
        gene, sample = (positions[0] for positions in (values < 0).nonzero())
        raise ValueError(
            f"the count of gene {str(matrix.genes[gene])!r} in sample {str(matrix.samples[sample])!r} is negative; "
            "for intensities or logs, set scale to 'linear' or 'log2'"
        )
    return low, high, whole


def some_genes(matrix: Matrix) -> np.ndarray:
    """Return evenly spaced whole rows, so that the order of the samples cannot matter."""
    n_genes, n_samples = matrix.values.shape
    step = max(1, n_genes // max(100, _CELLS_INSPECTED // n_samples))
    rows = matrix.values[::step]
    return np.ascontiguousarray(rows.toarray() if is_sparse(rows) else rows)


def _base_of_log_counts(rows: np.ndarray) -> str | None:
    """The least values of log(1 + count) show the base."""
    first = rows.min(where=rows > 0, initial=np.inf)
    second = rows.min(where=rows > first, initial=np.inf)
    matches = (
        scale
        for scale, to_log2 in LOG2_OF_BASE.items()
        if abs(first - 1 / to_log2) < 0.006 and abs(second - np.log2(3) / to_log2) < 0.006  # two decimals suffice
    )
    return next(matches, None)


def _judge(rows: np.ndarray, low: float, high: float) -> _Verdict:
    values = rows[np.abs(rows) > 0]
    if low >= 0 and high == np.floor(high) and np.array_equal(values, np.floor(values)):
        if high > _LARGEST_PLAIN_COUNT and values.size and np.quantile(values, 0.05) > 2000:
            return "linear", "although whole numbers, lack the many low values that counts would have"
        if high <= LARGEST_LOG and _steadier_than_counts(rows):
            return "log2", "although whole numbers, vary less between samples than counts can"
        return "counts", "are whole numbers"
    negative = np.count_nonzero(values < 0) / max(1, values.size)
    if negative > 0.02 and genes_are_standardized(rows):
        return "log2", "each gene is standardized"
    if max(high, -low) > LARGEST_LOG:
        return _judge_large(values, low, high, negative)
    if negative <= 0.02:
        return _judge_small_positive(rows, values, high)
    if high > -10 * low and _tail(values) > 30:
        return None, "some are negative, but they are as skewed as linear values"
    return "log2", f"{negative:.0%} are negative"


def _judge_large(values: np.ndarray, low: float, high: float, negative: float) -> _Verdict:
    if negative > 0.4 and high < -3 * low:
        return None, "are too large for logs, but too often negative for linear values"
    if 0 < high - low < low / 10:
        return None, "are too large for logs, but too close together for linear values"
    few_large = values.size > 100 and np.count_nonzero(np.abs(values) > LARGEST_LOG) < values.size / 100
    if few_large and (negative > 0.1 or _tail(values, 0.99) < 2.5):
        return None, "look like logs but for a few, which may be codes for missing values"
    return "linear", "are too large for logs"


def _judge_small_positive(rows: np.ndarray, values: np.ndarray, high: float) -> _Verdict:
    if high < 1e-3:
        return "linear", "are too small for logs"
    if len(rows) < _FEWEST_GENES or values.size == 0:
        return None, "there are too few genes to judge their distribution"
    tail, growth = _tail(values), _growth_of_noise(rows)
    if tail > 10 and (high <= 1 or growth > 0.75):
        return "linear", "are as skewed as linear values"
    # Where most genes lie on a low floor, the median says little. Linear values would still tower over the quartile.
    short_tail = tail < 2.5 or 8 < high < 3 * np.quantile(values, 0.75)
    if high > 2 and (short_tail or growth < 0.35):
        return "log2", "are distributed like logs"
    return None, "their distribution would suit either"


def _tail(values: np.ndarray, quantile: float = 0.999) -> float:
    """Return how many times the typical size the largest values are."""
    typical, largest = np.quantile(np.abs(values), [0.5, quantile])
    return float(largest / typical)


def _means_and_spreads(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return them for the genes that vary."""
    masked = np.ma.masked_invalid(rows)
    means, spreads = masked.mean(axis=1).filled(0), masked.std(axis=1).filled(0)
    return means[spreads > 0], spreads[spreads > 0]


def _steadier_than_counts(rows: np.ndarray) -> bool:
    """A count's variance is at least its mean. That of a log which was rounded to a whole number is far less."""
    n_samples = rows.shape[1]
    means, spreads = _means_and_spreads(rows)
    high = means >= 2  # lower ones are mostly 0 or 1 on either scale
    if (freedom := np.count_nonzero(high) * (n_samples - 1)) == 0:
        return False
    variance_to_mean = np.mean(spreads[high] ** 2 / means[high]) * n_samples / (n_samples - 1)
    return bool(variance_to_mean < min(0.7, np.exp(-5 * np.sqrt(2 / freedom))))  # five standard errors below 1


def genes_are_standardized(rows: np.ndarray) -> bool:
    n_samples = rows.shape[1]
    means, spreads = _means_and_spreads(rows)
    if n_samples < 3 or means.size == 0:
        return False
    chance = 1 / np.sqrt(n_samples)  # how far the mean of unstandardized noise would stray
    # Either divisor may have been used. Clipping, or a later choice of samples, moves many spreads away from 1.
    near_one = (spreads < 1.07) & (spreads > 0.93 * np.sqrt(1 - 1 / n_samples))
    if near_one.mean() <= 1 / 3:
        return False
    # After a choice of samples the means stray too, but a gene's former zeros still share its lowest value.
    floored = n_samples >= 20 and np.mean(rows == np.fmin.reduce(rows, axis=1, keepdims=True)) > 0.2
    return bool(np.median(np.abs(means)) < (2 if floored else 0.3) * chance)


def _growth_of_noise(rows: np.ndarray) -> float:
    """Return the slope of log spread on log mean over the higher genes: near 1 if linear, 0 or less for logs."""
    means, spreads = _means_and_spreads(rows)
    order = np.argsort(means)[len(means) * 3 // 4 :]
    if order.size < 4 or means[order[0]] <= 0:
        return np.nan
    lower, upper = (np.median(np.log([means[half], spreads[half]]), axis=1) for half in np.array_split(order, 2))
    return float((upper[1] - lower[1]) / (upper[0] - lower[0])) if upper[0] > lower[0] else np.nan
