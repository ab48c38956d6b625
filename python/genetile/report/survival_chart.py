"""Kaplan-Meier curves as the paths of a small SVG picture."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..interpretation.outcomes import Outcomes
from ..plot.survival import Curve, curves_of
from ..results import Bicluster

_WIDTH, _HEIGHT = 300, 130


@dataclass(frozen=True)
class SurvivalChart:
    time_name: str
    ticks: list[tuple[int, str]]
    """Pairs of position and label, along the time."""
    curves: list[tuple[str, str, str]]
    """The label, colour and path of each."""
    width: int = _WIDTH
    height: int = _HEIGHT


def survival_chart(bicluster: Bicluster, outcomes: Outcomes) -> SurvivalChart:
    longest = float(outcomes.times.max()) or 1.0
    times = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, longest)
    ticks = [(round(time / longest * _WIDTH), f"{time:g}") for time in times if time <= longest]
    curves = [(curve.label, curve.color, _path(curve, longest)) for curve in curves_of(bicluster, outcomes)]
    return SurvivalChart(outcomes.names[0], ticks, curves)


def _path(curve: Curve, longest: float) -> str:
    """Points that fall on one pixel are drawn once, which bounds the size."""
    pixels = np.column_stack([curve.times / longest * _WIDTH, (1 - curve.shares) * _HEIGHT]).round().astype(int)
    steps = (f"H{x}V{y}" for x, y in _distinct(pixels))
    ticks = (f"M{x} {y - 3}v6" for x, y in _distinct(pixels[curve.censored]))
    return "".join(["M0 0", *steps, *ticks])


def _distinct(pixels: np.ndarray) -> np.ndarray:
    """A curve never turns back, so equal points are neighbours."""
    return np.asarray(pixels[np.diff(pixels, axis=0, prepend=-1).any(axis=1)])
