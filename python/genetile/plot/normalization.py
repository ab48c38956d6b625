"""Checks of a centralization."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import AutoLocator, LogLocator, NullFormatter, StrMethodFormatter
from scipy import sparse

from .._labels import make_unique
from .._matrix import Values
from ..normalization.scale import LOG2_OF_BASE
from ..results import Centralization
from . import style

_MOST_GENES, _MOST_SAMPLES, _LEAST_GENES = 4000, 1000, 50
_MOST_CELLS_ACROSS = 200
_SLIGHT_RESIDUAL = 0.05  # the least range shown, so that residuals of no consequence look small
_PERCENTILES = np.array([5, 25, 50, 75, 95])


def distributions(centralization: Centralization, *, axes: Sequence[Axes] | None = None) -> tuple[Axes, Axes]:
    """Draw each sample's spread of log2 values, before and after normalization, on two axes.

    Zeros have no logarithm and are commoner in shallow samples, so the genes shown are those measured in nine samples
    of ten, or the 50 commonest. Beyond 4000 genes or 1000 samples, evenly spread ones stand for all.

    Returns
    -------
    tuple of Axes
        The axes for the values before, and for those after.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
    >>> fit = gt.centralize(X, scale="linear")
    >>> before, after = gt.plot.distributions(fit)
    >>> after.figure.savefig("distributions.pdf")
    """
    samples = _samples(centralization)
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(2, figsize=(7.2, 4.4), layout="constrained")[1]
    before, after = map(style.tidy, axes)
    shown = style.evenly(len(samples), _MOST_SAMPLES)
    normalized = _percentiles(_log_values(centralization, shown))
    _draw_spread(before, shown, normalized + np.log2(samples["factor"].to_numpy()[shown]), style.GREY)
    _draw_spread(after, shown, normalized, style.BLUE)
    limits = [*before.get_ylim(), *after.get_ylim()]
    for ax, title in ((before, "Before normalization"), (after, "After normalization")):
        ax.set(ylim=(min(limits), max(limits)), ylabel="log2 value", xlim=(-0.7, len(samples) - 0.3))
        style.set_title(ax, title)
    before.set_xticks([])
    _label_samples(after, samples.index)
    _explain_spread(before, style.GREY)
    return before, after


def factors(centralization: Centralization, *, ax: Axes | None = None) -> Axes:
    """Draw each sample's factor with its 95% interval, and mark the samples that fit badly.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
    >>> fit = gt.centralize(X, scale="linear")
    >>> gt.plot.factors(fit).figure.savefig("factors.pdf")
    """
    samples = _samples(centralization)
    ax = style.axes_or_new(ax, 7.2, 3.2)
    factor, poor = samples["factor"].to_numpy(), samples["poor_fit"].to_numpy(dtype=bool)
    x, margin = np.arange(len(samples)), 2 ** (1.96 * samples["standard_error"].to_numpy())
    size = float(np.clip(40 / np.sqrt(len(samples)), 1, 4))
    ax.axhline(1, color=style.PALE, lw=0.8, zorder=0)
    # One broken line holds every interval, which keeps a file of many samples small.
    ends = np.column_stack([factor / margin, factor * margin, np.full(len(x), np.nan)])
    many = len(samples) > _MOST_SAMPLES
    ax.plot(np.repeat(x, 3), ends.ravel(), color=style.GREY, lw=size / 4, rasterized=many)
    (dots,) = ax.plot(x[~poor], factor[~poor], "o", color=style.BLUE, ms=size, mew=0, rasterized=many)
    (marks,) = ax.plot(x[poor], factor[poor], "D", color=style.VERMILION, ms=size + 1, mew=0, rasterized=many)
    ax.set(yscale="log", ylabel="Factor (divide by it)", xlim=(-0.7, len(samples) - 0.3))
    low, high = ax.get_ylim()
    low, high = min(low, 1 / 1.1), max(high, 1.1)
    ax.set_ylim(low, high)
    if high / low < 1000:
        ax.yaxis.set_major_locator(AutoLocator() if high / low < 8 else LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.tick_params(which="minor", length=0)
    _label_samples(ax, samples.index)
    style.set_title(ax, "Factors, with 95% intervals")
    if poor.any():
        entries = [(dots, "good fit"), (marks, "poor fit")]
        style.add_legend(ax, entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return ax


def residuals(centralization: Centralization, *, ax: Axes | None = None) -> Axes:
    """Draw the part of each pair's log2 ratio that the factors leave unexplained.

    Where most pairs were compared this is a matrix (row to column), in which a stripe is a sample that fits badly.
    Otherwise, and beyond 200 samples, it is the spread of each sample's residuals.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
    >>> fit = gt.centralize(X, scale="linear")
    >>> gt.plot.residuals(fit).figure.savefig("residuals.pdf")
    """
    names, pairs = make_unique(_samples(centralization).index), centralization.pairs
    first, second = (names.get_indexer(pd.Index(pairs[end])) for end in ("sample_a", "sample_b"))
    residual = pairs["residual"].to_numpy()
    if ((second < 0) | (second == first)).any():  # placed samples, whose partners are others, even if named alike
        second = np.full_like(second, -1)
    ends = pd.DataFrame(
        {"row": np.r_[first, second], "column": np.r_[second, first], "value": np.r_[residual, -residual]}
    )
    ends = ends[ends["row"] >= 0].dropna()
    as_matrix = len(names) <= _MOST_CELLS_ACROSS and len(ends) >= len(names) ** 2 / 2 and ends["column"].min() >= 0
    ax = style.axes_or_new(ax, *((5.8, 5) if as_matrix else (7.2, 3.2)))
    if ends.empty:
        return style.say_empty(ax, "No pairs of samples")
    (_draw_residual_matrix if as_matrix else _draw_residual_spread)(ax, ends, names)
    style.set_title(ax, "Residuals")
    return ax


def _draw_residual_matrix(ax: Axes, ends: pd.DataFrame, names: pd.Index) -> None:
    cells = np.full((len(names), len(names)), np.nan)
    cells[ends["row"], ends["column"]] = ends["value"]
    limit = max(float(np.quantile(ends["value"], 0.995)), _SLIGHT_RESIDUAL)
    span, scale = (-0.5, len(names) - 0.5), Normalize(-limit, limit)
    colors = style.DIVERGING.with_extremes(bad="#dddddd")
    style.draw_cells(ax, cells, span, span, colors, scale)
    style.add_colorbar(ax, (1.04, 0, 0.035, 0.5), colors, scale, "Residual log2 ratio")
    ax.set(xlim=span, ylim=span[::-1])
    if len(names) <= 30:
        for axis in (ax.xaxis, ax.yaxis):
            style.set_labels(axis, range(len(names)), names)
    else:
        ax.set(xlabel="Position of the sample", ylabel="Position of the sample")
    style.unframe(ax)


def _draw_residual_spread(ax: Axes, ends: pd.DataFrame, names: pd.Index) -> None:
    percentiles = ends.groupby("row")["value"].quantile(_PERCENTILES / 100).unstack()
    # Of very many samples, the widest of each run of neighbours stands for it, so none that fits badly is hidden.
    widths = percentiles.abs().max(axis=1)
    shown = widths.groupby(widths.index * _MOST_SAMPLES // len(names)).idxmax().to_numpy()
    _draw_spread(ax, shown, percentiles.loc[shown].to_numpy().T, style.BLUE)
    limit = max(1.05 * widths.max(), _SLIGHT_RESIDUAL)
    ax.set(xlim=(-0.7, len(names) - 0.3), ylim=(-limit, limit), ylabel="Residual log2 ratio")
    _label_samples(ax, names)
    _explain_spread(ax, style.BLUE)


def _samples(centralization: Centralization) -> pd.DataFrame:
    if not isinstance(centralization, Centralization):
        raise TypeError(f"expected the result of centralize(), not {type(centralization).__name__}")
    return centralization.samples


def _log_values(centralization: Centralization, columns: np.ndarray) -> np.ndarray:
    """Return the normalized log2 values of the genes to show, with NaN where there is none."""
    matrix: Values = centralization.normalized
    rows = style.evenly(matrix.shape[0], _MOST_GENES)
    if sparse.issparse(matrix):
        values = matrix[:, columns].tocsr()[rows].toarray()
    elif isinstance(matrix, pd.DataFrame):
        values = matrix.iloc[rows, columns].to_numpy(dtype=float)
    else:
        values = matrix[np.ix_(rows, columns)]
    if centralization.scale in LOG2_OF_BASE:
        values = values * LOG2_OF_BASE[centralization.scale]
    else:
        values = np.log2(values, where=values > 0, out=np.full(values.shape, np.nan))
    absent = np.isnan(values).mean(axis=1)
    return np.asarray(values[absent <= max(0.1, np.sort(absent)[:_LEAST_GENES][-1])])


def _percentiles(values: np.ndarray) -> np.ndarray:
    last = np.maximum(np.sum(~np.isnan(values), axis=0) - 1, 0)
    ranks = np.round(_PERCENTILES[:, None] / 100 * last).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), ranks, axis=0)


def _draw_spread(ax: Axes, x: np.ndarray, percentiles: np.ndarray, color: str) -> None:
    """Draw a box for each of a few samples, and continuous bands for many."""
    if len(x) <= 100:
        x = (x[:, None] + [-0.35, 0.35, np.nan]).ravel()
        percentiles = np.repeat(percentiles, 3, axis=1)
    lowest, lower, median, upper, highest = percentiles
    ax.fill_between(x, lowest, highest, color=color, alpha=0.25, lw=0)
    ax.fill_between(x, lower, upper, color=color, alpha=0.6, lw=0)
    ax.plot(x, median, color=style.INK, lw=1.2 if len(x) <= 300 else 0.5, solid_capstyle="butt")


def _explain_spread(ax: Axes, color: str) -> None:
    entries = [
        (Line2D([], [], color=style.INK, lw=1.2), "median"),
        (Patch(color=color, alpha=0.7, lw=0), "middle 50%"),
        (Patch(color=color, alpha=0.25, lw=0), "middle 90%"),
    ]
    style.add_legend(ax, entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)


def _label_samples(ax: Axes, names: pd.Index) -> None:
    if len(names) <= style.MOST_LABELS:
        style.set_labels(ax.xaxis, range(len(names)), names)
    else:
        ax.set_xlabel("Position of the sample")
