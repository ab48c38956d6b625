"""The tests of one annotation, which has a value for every sample, against memberships and scores."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from .statistics import Hypergeometric
from .traits import is_categorical

_MOST_SAMPLES_FOR_EXACT_RANK_TEST = 50
# The ranks of 12 samples give no p-value under 1 in 924, which a correction for a few dozen tests undoes.
_MOST_SAMPLES_FOR_T_TEST = 12


class Outcome(NamedTuple):
    level: str
    test: str
    n_inside: int
    n_outside: int
    inside: float
    outside: float
    correlation: float
    p_value: float


class Scores(NamedTuple):
    """One bicluster's scores, in the samples that have one."""

    position: int
    scored: np.ndarray
    values: np.ndarray
    standardized: np.ndarray
    """Their ranks, or of few samples the scores themselves, with mean 0 and variance 1."""


def prepared_scores(scores: np.ndarray) -> list[Scores]:
    """Return those rows of biclusters x samples that can be tested."""
    rows = ((k, ~np.isnan(row), row[~np.isnan(row)]) for k, row in enumerate(scores))
    return [Scores(k, scored, own, _standardized(own)) for k, scored, own in rows if len(own) > 2 and np.ptp(own) > 0]


def membership_tests(column: pd.Series, masks: np.ndarray) -> Iterator[tuple[int, Outcome]]:
    """Yield each test's outcome, with the position of its bicluster."""
    return _level_tests(column, masks) if is_categorical(column) else _rank_tests(column, masks)


def score_tests(column: pd.Series, prepared: list[Scores]) -> Iterator[tuple[int, Outcome]]:
    """Yield each test's outcome, with the position of its bicluster."""
    categorical = is_categorical(column)
    cells = column.cat.codes.to_numpy(dtype=np.intp) if categorical else column.to_numpy()
    whole = None if categorical or not prepared else _standardized(cells)
    for scores in prepared:
        values = cells[scores.scored]
        if np.ptp(values) == 0:
            continue
        if whole is None:
            yield from ((scores.position, each) for each in _by_level(scores, values, list(column.cat.categories)))
        else:
            yield scores.position, _by_number(scores, whole if len(values) == len(cells) else _standardized(values))


def _splits(masks: np.ndarray) -> Iterator[tuple[int, np.ndarray, int, int]]:
    """Yield each bicluster that has annotated samples both inside and outside, with their counts."""
    for k, mask in enumerate(masks):
        if 0 < (n_inside := int(mask.sum())) < len(mask):
            yield k, mask, n_inside, len(mask) - n_inside


def _level_tests(column: pd.Series, masks: np.ndarray) -> Iterator[tuple[int, Outcome]]:
    codes, levels = column.cat.codes.to_numpy(), list(column.cat.categories)
    totals = np.bincount(codes, minlength=len(levels))
    for k, mask, n_inside, n_outside in _splits(masks):
        counts = np.bincount(codes[mask], minlength=len(levels))
        p_values = Hypergeometric.of(len(codes), totals, n_inside).tail(counts)
        for level in np.flatnonzero(totals > 1):
            inside, outside = counts[level] / n_inside, (totals[level] - counts[level]) / n_outside
            phi = (inside - outside) * np.sqrt(n_inside / totals[level] * n_outside / (len(codes) - totals[level]))
            yield k, Outcome(levels[level], "fisher", n_inside, n_outside, inside, outside, phi, p_values[level])


def _rank_tests(column: pd.Series, masks: np.ndarray) -> Iterator[tuple[int, Outcome]]:
    """SciPy's `mannwhitneyu` would rank the values anew for each bicluster, so it gives only the exact test."""
    from scipy.special import ndtr
    from scipy.stats import mannwhitneyu

    order = np.argsort(column.to_numpy())
    values, ranks = column.to_numpy()[order], _ranks(column.to_numpy())[order] - (len(column) + 1) / 2
    exact, squares = len(values) <= _MOST_SAMPLES_FOR_EXACT_RANK_TEST and column.is_unique, np.sum(ranks**2)
    for k, mask, n_inside, n_outside in _splits(masks[:, order]):
        inside, outside, excess = values[mask], values[~mask], ranks[mask].sum()
        largest = np.sqrt(squares * n_inside * n_outside / len(values))
        if exact:
            p_value = mannwhitneyu(inside, outside, method="exact").pvalue
        else:
            p_value = min(2 * ndtr(-(abs(excess) - 0.5) / largest * np.sqrt(len(values) - 1)), 1)
        medians = _middle(inside), _middle(outside)
        yield k, Outcome("", "mann_whitney", n_inside, n_outside, *medians, excess / largest, p_value)


def _middle(ascending: np.ndarray) -> float:
    return float(ascending[(len(ascending) - 1) // 2] + ascending[len(ascending) // 2]) / 2


def _by_level(scores: Scores, codes: np.ndarray, levels: list[str]) -> Iterator[Outcome]:
    """`inside` and `outside` are the mean scores of the samples with the level, and without."""
    counts, sums, excesses = (np.bincount(codes, weights) for weights in (None, scores.values, scores.standardized))
    test = "t_test" if len(codes) <= _MOST_SAMPLES_FOR_T_TEST else "rank_sum"
    for level in np.flatnonzero(counts > 1):
        n_with, n_without = int(counts[level]), len(codes) - int(counts[level])
        means = sums[level] / n_with, (sums.sum() - sums[level]) / n_without
        correlation = excesses[level] / np.sqrt(n_with * n_without)
        yield Outcome(levels[level], test, n_with, n_without, *means, correlation, _tail(correlation, len(codes)))


def _by_number(scores: Scores, standardized: np.ndarray) -> Outcome:
    correlation, n_samples = float(np.mean(scores.standardized * standardized)), len(standardized)
    test = "pearson" if n_samples <= _MOST_SAMPLES_FOR_T_TEST else "spearman"
    return Outcome("", test, n_samples, 0, np.nan, np.nan, correlation, 2 * _tail(abs(correlation), n_samples))


def _standardized(values: np.ndarray) -> np.ndarray:
    compared = values if len(values) <= _MOST_SAMPLES_FOR_T_TEST else _ranks(values)
    return np.asarray((compared - compared.mean()) / compared.std())


def _ranks(values: np.ndarray) -> np.ndarray:
    """pandas and SciPy give the same by a stable sort, which takes three times as long."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])


def _tail(correlation: float, n_samples: int) -> float:
    """Return the chance of such a correlation or a higher one: of values by Student's t, and of ranks by their z."""
    from scipy.special import betainc, ndtr

    if n_samples > _MOST_SAMPLES_FOR_T_TEST:
        return float(ndtr(-correlation * np.sqrt(n_samples - 1)))
    return float(betainc(n_samples / 2 - 1, n_samples / 2 - 1, np.clip((1 - correlation) / 2, 0, 1)))
