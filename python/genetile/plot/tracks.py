"""The annotation bars of a picture. No colour has two meanings in one picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb

from ..interpretation.traits import is_categorical
from .style import CATEGORIES, PALE

_NO_VALUE = "#ffffff"
_MOST_LEVELS = 12
_RAMP_STEPS = 16
_FAINTEST = 0.3


@dataclass(frozen=True)
class Track:
    """An annotation bar: the colour of sample `j` is ``colors[codes[j]]``, and a code of -1 is no value."""

    name: str
    codes: np.ndarray
    colors: list[str]
    legend: list[tuple[str, str]]
    """Pairs of colour and label."""


def tracks_of(columns: Mapping[str, pd.Series], inside: np.ndarray, like: Sequence[Track] = ()) -> list[Track]:
    """Colour floats and categoricals. Of many levels, those commonest in the samples `inside` get colours.

    A column that has a track in `like`, with all its levels, looks the same here.
    """
    kept = {track.name: track for track in like if track.name in columns and PALE not in track.colors}
    taken = {color for track in kept.values() for color in track.colors}
    free = [color for color in CATEGORIES if color not in taken]
    waiting = [name for name in columns if name not in kept]
    for n_after, name in zip(reversed(range(len(waiting))), waiting, strict=True):
        if hues := free[: min(_MOST_LEVELS, max(len(free) - n_after, 1))]:
            kept[name] = _track(name, columns[name], inside, hues)
            free = [color for color in free if color not in kept[name].colors]
    return [kept[name] for name in columns if name in kept]


def _track(name: str, column: pd.Series, inside: np.ndarray, hues: list[str]) -> Track:
    if not is_categorical(column):
        low, high = column.min(), column.max()
        steps = ((column - low) / ((high - low) or 1) * (_RAMP_STEPS - 1)).round().fillna(-1)
        ramp = _shades(hues[0], _RAMP_STEPS)
        legend = [(ramp[0], f"{low:.4g}"), (ramp[-1], f"{high:.4g}")]
        return Track(name, steps.to_numpy(dtype=int), [*ramp, _NO_VALUE], legend)
    codes, levels = column.cat.codes.to_numpy(), list(column.cat.categories)
    colors = _shades(hues[0], 2) if len(levels) == 2 else hues[: len(levels)]
    if len(levels) > len(colors):
        counts = np.bincount(codes[inside] + 1, minlength=len(levels) + 1)[1:]
        shown = np.argsort(-counts, kind="stable")[: min(len(hues), np.count_nonzero(counts))]
        recoded = np.append(np.full(len(levels), len(shown)), -1)
        recoded[shown] = np.arange(len(shown))
        codes, levels, colors = recoded[codes], [*(levels[k] for k in shown), "others"], [*hues[: len(shown)], PALE]
    return Track(name, codes, [*colors, _NO_VALUE], list(zip(colors, levels, strict=True)))


def _shades(hue: str, count: int) -> list[str]:
    return [to_hex(1 - depth * (1 - np.array(to_rgb(hue)))) for depth in np.linspace(_FAINTEST, 1, count)]
