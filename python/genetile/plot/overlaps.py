"""All biclusters at a glance."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from ..interpretation.ids import require_biclusters
from ..results import Biclusters
from . import style

_GENES, _SAMPLES = (colormaps[name].with_extremes(bad=(0, 0, 0, 0)) for name in ("Blues", "Oranges"))


def overview(found: Biclusters, *, ax: Axes | None = None) -> Axes:
    """Draw each bicluster's size, and what each two share: genes below the diagonal, and samples above it.

    An overlap is the share of the smaller one's genes, or samples, that the other also has.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> gt.plot.overview(found).figure.savefig("overview.pdf")
    """
    require_biclusters(found)
    count = len(found)
    side = float(np.clip(2.6 + 0.1 * count, 3, 5.4))
    ax = style.axes_or_new(ax, side + 0.9, side)
    if not found:
        return style.say_empty(ax, "No biclusters")
    span, scale, below = (-0.5, count - 0.5), Normalize(0, 1), np.tri(count, k=-1, dtype=bool)
    for mask, triangle, colors, bottom, kind in (
        (found.gene_mask, below, _GENES, 0.0, "genes"),
        (found.sample_mask, below.T, _SAMPLES, 0.55, "samples"),
    ):
        style.draw_cells(ax, np.where(triangle, _shared(mask), np.nan), span, span, colors, scale)
        style.add_colorbar(ax, (1.32, bottom, 0.03, 0.45), colors, scale, f"Shared {kind}")
    ax.plot(span, span, color=style.GREY, lw=0.6)
    ax.set(xlim=span, ylim=span[::-1], xlabel="Bicluster", ylabel="Bicluster")
    ticks = range(count) if count <= 15 else [0, *range(count)[_step(count) - 1 :: _step(count)]]
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks, [str(found[k].rank) for k in ticks])
    _add_sizes(ax, found)
    return ax


def _shared(mask: np.ndarray) -> np.ndarray:
    members = mask[:, mask.any(axis=0)].astype(np.float32)
    sizes = members.sum(axis=1)
    return np.asarray(members @ members.T / np.minimum.outer(sizes, sizes))


def _step(count: int) -> int:
    return int(np.diff(MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, count))[0])


def _add_sizes(ax: Axes, found: Biclusters) -> None:
    n_genes, n_samples = np.array([item.shape for item in found]).T
    # One outline, with a gap after each bar, is much quicker to draw than a rectangle for each.
    edges = (np.arange(len(found))[:, None] + [-0.4, 0.4]).ravel()
    top, right = style.tidy(ax.inset_axes((0, 1.04, 1, 0.22))), style.tidy(ax.inset_axes((1.04, 0, 0.22, 1)))
    for bars, sizes, colors, direction in (
        (top, n_samples, _SAMPLES, "vertical"),
        (right, n_genes, _GENES, "horizontal"),
    ):
        heights = np.column_stack([sizes, 0 * sizes]).ravel()[:-1]
        bars.stairs(heights, edges, fill=True, color=colors(0.7), lw=0, orientation=direction)  # type: ignore[arg-type]
        bars.locator_params(nbins=2, integer=True)
    top.set(xlim=ax.get_xlim(), xticks=[], ylabel="Samples")
    right.set(ylim=ax.get_ylim(), yticks=[], xlabel="Genes")
