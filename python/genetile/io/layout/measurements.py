"""Judging from the values whether a column is a measurement like the others.

Samples hold one kind of number, and rise and fall together from gene to gene. A failed or shallow sample may not do
the latter, but it is then mostly zero, or has low values of the same kind.
"""

from collections.abc import Iterable

import numpy as np

from ..._declared_scale import LARGEST_LOG

ALIKE, DOUBTFUL, UNLIKE = range(3)
_FEWEST_ROWS, _FEWEST_ROWS_FOR_A_TOTAL = 10, 8
_MOST_PROBES = 32
_UNRELATED, RELATED, _SAME_PROFILE = 0.4, 0.7, 0.9  # correlations of logs


class Measurements:
    """Properties of the columns of a table, as arrays with an entry for each. `values` is columns x rows."""

    def __init__(self, values: np.ndarray) -> None:
        self.has_enough_rows = values.shape[1] >= _FEWEST_ROWS
        known = np.isfinite(values)
        cells = np.where(known, values, 0).clip(-1e100, 1e100)
        self.absent, self.negative = (cells == 0).mean(axis=1), (cells < 0).mean(axis=1)
        self.top, self.is_whole = np.abs(cells).max(axis=1), (cells == np.floor(cells)).all(axis=1)
        self.oddness = self._judge(cells, known) if self.has_enough_rows else np.full(len(cells), ALIKE)
        for k in (0, -1) if self.has_enough_rows else ():
            if _sums_up(cells[k], np.delete(cells, k, axis=0)):
                self.oddness[k] = UNLIKE

    def differ(self, groups: Iterable[list[int]]) -> bool:
        """Whether groups of columns hold different kinds of number. Failed samples have no say."""
        groups = [group for group in groups if self.has_enough_rows and np.median(self.absent[group]) < 0.5]
        kinds = {(self.oddness[group].all(), self.is_whole[group].all()) for group in groups}
        tops = [np.median(self.top[group]) for group in groups]
        return len(kinds) > 1 or (bool(tops) and max(tops) > 100 * min(tops))

    def _judge(self, cells: np.ndarray, known: np.ndarray) -> np.ndarray:
        size, is_linear = np.abs(cells).mean(axis=1), self.top > LARGEST_LOG
        stretch = np.where(is_linear | (self.negative == 0), 100, 1) / size.clip(1e-100)  # makes arcsinh a log, or not
        amounts = np.flatnonzero(is_linear | ((self.negative < 0.2) & (self.top > 2)))
        group, closeness = _consensus(np.arcsinh(cells * stretch[:, None]), known, amounts)
        is_tight = len(group) > 1 and np.median(closeness[group]) > _SAME_PROFILE
        agree = len(group) > max(1, len(amounts) / (4 if is_tight else 2))
        properties = np.array([self.top, self.negative, self.absent, self.is_whole])
        top, negative, absent, whole = np.median(properties[:, group] if agree else properties, axis=1)

        is_fraction = (self.negative == 0) & (self.top <= 1) & ~self.is_whole & (self.absent < 0.5)
        like_p_values = is_fraction & (self.top > 0.5) & ((cells > 0) & (cells < 0.1)).any(axis=1)
        is_signed = (self.negative > 0.2) & (negative == 0) & (top > 2)
        is_unrelated, is_complete = agree & (closeness < _UNRELATED), self.absent < 0.05
        like_noise = ~self.is_whole & (absent < 0.05) & (self.top < 1.3 * top)
        doubts = [
            is_signed,
            like_p_values & (negative > 0.2) | is_fraction & (top > 2) & (negative < 0.2),
            (self.is_whole != (whole > 0.5)) & (self.absent < 0.3),
            is_complete & is_unrelated & ~like_noise,
            is_complete & ((self.top < top / 1000) | (size > 2 * top) | (absent > 0.5)),
        ]
        is_unlike = is_unrelated & (like_p_values | is_signed & ~is_linear & (top > LARGEST_LOG))
        return np.select(
            [closeness > _SAME_PROFILE, is_unlike, np.any(doubts, axis=0)], [ALIKE, UNLIKE, DOUBTFUL], ALIKE
        )


def _consensus(logs: np.ndarray, known: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest group of related columns among some candidates, and each column's best correlation with it."""
    logs = (logs - logs.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)) * known
    logs /= np.linalg.norm(logs, axis=1, keepdims=True).clip(1e-9)
    probes = candidates[:: 1 + len(candidates) // _MOST_PROBES]
    group = probes[max(logs[probes] @ logs[probes].T > RELATED, key=sum, default=slice(0))]
    correlations = logs @ logs[group].T
    correlations[group, np.arange(len(group))] = 0
    return group, correlations.max(axis=1, initial=0)


def ends_in_total(values: np.ndarray) -> bool:
    """Whether the last gene is the sum of many others in every sample, whatever it is called."""
    with np.errstate(all="ignore"):
        is_total = (np.count_nonzero(row) > 3 and abs(np.nansum(row[:-1]) / row[-1] - 1) < 1e-9 for row in values)
        return values.shape[1] >= _FEWEST_ROWS_FOR_A_TOTAL and len(values) > 1 and all(is_total)


def _sums_up(column: np.ndarray, others: np.ndarray) -> bool:
    """Whether a column is the sum or the mean of three or more others that differ."""
    total = others.sum(axis=0)
    is_exact = any(np.allclose(column * divisor, total, rtol=1e-3, atol=0) for divisor in (1, len(others)))
    return is_exact and int(others.any(axis=1).sum()) > 2 and not np.allclose(others, others[0], rtol=0.05)
