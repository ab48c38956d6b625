"""The map of biclusters x samples by score, with which the report opens."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..interpretation.traits import is_categorical
from ..plot.style import evenly
from ..plot.tracks import Track
from .packing import packed_shares, packed_track

_FIRST_ROWS = 20
_MOST_SAMPLES, _MOST_TRACKS, _FEWEST_TRACKS = 600, 4, 2


def annotations_that_matter(associated: Sequence[Sequence[str]], columns: Mapping[str, pd.Series]) -> list[str]:
    """Choose from each bicluster's associated annotations, best first, those that best explain the best biclusters."""
    votes: Counter[str] = Counter()
    for rank, own in enumerate(associated, start=1):
        for place, name in enumerate(dict.fromkeys(own), start=1):
            votes[name] += round(1000 / (place**2 * np.sqrt(rank)))
    chosen = unrepeated([name for name, _ in votes.most_common()], columns, _MOST_TRACKS)
    return chosen if len(chosen) >= _FEWEST_TRACKS else unrepeated([*chosen, *columns], columns, _FEWEST_TRACKS)


def unrepeated(names: Sequence[str], columns: Mapping[str, pd.Series], most: int) -> list[str]:
    """Return the first few annotations, but for those that only repeat an earlier one's groups."""
    kept: list[str] = []
    for name in dict.fromkeys(names):
        if len(kept) < most and name in columns and not any(_follows(columns[name], columns[k]) for k in kept):
            kept.append(name)
    return kept


def _follows(column: pd.Series, earlier: pd.Series) -> bool:
    """Whether knowing `earlier` saves nine in ten of the errors in guessing `column`."""
    if not (is_categorical(column) and is_categorical(earlier)):
        return False
    counts = np.zeros((len(earlier.cat.categories) + 1, len(column.cat.categories) + 1))
    np.add.at(counts, (earlier.cat.codes, column.cat.codes), 1)
    counts = counts[:-1, :-1]  # a sample with no value has the code -1
    return bool(counts.sum() - counts.max(axis=1).sum() < (counts.sum() - counts.sum(axis=0).max()) / 10)


def shades(scores: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Put a bicluster's scores on one scale: 0 for a typical other sample, and 1 for its stronger members."""
    scored = ~np.isnan(scores)
    members, others = scores[inside & scored], scores[~inside & scored]
    if not len(members):
        return np.full(len(scores), np.nan)
    low, high = np.median(others) if len(others) else members.min(), np.quantile(members, 0.75)
    if high <= low:  # members that keep to a pattern need not score higher than the rest
        low, high = scores[scored].min(), scores[scored].max()
    return np.asarray((scores - low) / ((high - low) or 1))


def score_map(cells: np.ndarray, tracks: list[Track]) -> dict[str, Any]:
    """`cells` holds the `shades` of each bicluster."""
    filled = np.clip(np.nan_to_num(cells), 0, 1)
    # An even spread of very many samples could miss a small bicluster, so each brings its highest.
    columns = np.union1d(evenly(cells.shape[1], _MOST_SAMPLES), np.nan_to_num(cells).argmax(axis=1))
    columns = columns[_like_beside_like(filled[:_FIRST_ROWS, columns])]
    return {
        "columns": columns.tolist(),
        "cells": packed_shares(cells[:, columns]),
        "firstRows": _FIRST_ROWS,
        "tracks": [packed_track(track, columns) for track in tracks],
    }


def _like_beside_like(cells: np.ndarray) -> np.ndarray:
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import pdist

    if cells.shape[1] < 3:
        return np.arange(cells.shape[1])
    # The better biclusters count for more, so that their samples stay together.
    points = (cells / np.sqrt(np.arange(1, len(cells) + 1))[:, None]).T
    order = hierarchy.leaves_list(hierarchy.linkage(pdist(points), "ward", optimal_ordering=True))
    first, half = cells[0, order], len(order) // 2
    return np.asarray(order if first[:half].mean() >= first[half:].mean() else order[::-1])
