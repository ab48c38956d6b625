"""One bicluster, in the context of the other samples."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from .._labels import make_unique
from .._matrix import Matrix, as_matrix
from .._types import GeneIds, MatrixLike, SampleTable
from ..interpretation.annotations import join_annotations
from ..interpretation.association import associate
from ..interpretation.ids import translated
from ..interpretation.traits import traits
from ..results import Bicluster, Biclusters
from . import style
from .tracks import Track, tracks_of
from .view import View, mean_of, view_of

_GAP = 0.015
_MOST_TRACKS = 6
_MOST_LINES = 300
_MOST_SAMPLE_LABELS = 40


def heatmap(
    bicluster: Bicluster,
    values: MatrixLike,
    *,
    annotations: SampleTable | None = None,
    gene_names: GeneIds | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a bicluster's genes in its own samples, which are framed, and beside them in all others.

    `values` is the genes x samples matrix that was searched. Each gene is shown as its change from its mean in the
    other samples. `annotations`, indexed by sample, become bars above: of more than six, those that go best with
    the bicluster. `gene_names` maps ids to the names to show, as `Analysis.gene_names` does.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> gt.plot.heatmap(found[0], logs).figure.savefig("heatmap.pdf")
    """
    matrix = _searched(bicluster, values)
    view = view_of(bicluster, matrix.values)
    tracks = [] if annotations is None else _tracks(annotations, matrix, bicluster)
    n_rows = len(view.rows)
    height = max(
        0.11 * n_rows if n_rows <= style.MOST_GENE_LABELS else 3.6,
        1.4,
        0.16 * sum(len(track.legend) + 1 for track in tracks) - 1,
    )
    ax = style.axes_or_new(ax, 7.2, height + 0.14 * len(tracks) + 1.3)
    bar = n_rows * 0.14 / height
    bar_tops = -bar * (np.arange(len(tracks), 0, -1) + 0.3)
    scale = Normalize(-view.limit, view.limit)
    for part, span in _parts(view):
        style.draw_cells(ax, view.values[:, part], span, (0, n_rows), style.DIVERGING, scale)
        for track, top in zip(tracks, bar_tops, strict=True):
            colors, codes = ListedColormap(track.colors), track.codes[None, view.columns[part]] % len(track.colors)
            style.draw_cells(ax, codes, span, (top, top + 0.85 * bar), colors, Normalize(-0.5, colors.N - 0.5))
    ax.add_patch(Rectangle((0, 0), view.inside_width, n_rows, fill=False, color=style.INK, lw=1, clip_on=False))
    ax.set_ylim(n_rows, min(bar_tops, default=0))

    genes, named = make_unique(matrix.genes), view.rows if n_rows <= style.MOST_GENE_LABELS else view.rows[:0]
    if gene_names is not None and len(named):
        genes = pd.Index([name or id_ for name, id_ in zip(translated(genes, gene_names), genes, strict=True)])
    genes = genes[named]
    positions = [*(bar_tops + 0.43 * bar), *(np.arange(len(genes)) + 0.5)]
    style.set_labels(ax.yaxis, positions, [*(track.name for track in tracks), *genes])
    if not len(genes):
        ax.set_ylabel(f"{n_rows} genes")
    _label_samples(ax, view, matrix, bicluster)
    style.unframe(ax)
    _add_keys(ax, tracks, scale, height, view.label)
    return ax


def profiles(bicluster: Bicluster, values: MatrixLike, *, ax: Axes | None = None) -> Axes:
    """Draw a line for each gene across the bicluster's samples and across the others, with their mean.

    `values` is the genes x samples matrix that was searched, and genes are shifted as in `heatmap`. Of more than 300
    genes, 300 are drawn, evenly spread from the strongest member to the weakest.

    Returns
    -------
    Axes
        The axes that were drawn on: `ax`, or else those of a new figure.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> gt.plot.profiles(found[0], logs).figure.savefig("profiles.pdf")
    """
    matrix = _searched(bicluster, values)
    view = view_of(bicluster, matrix.values, most_genes=_MOST_LINES)
    ax = style.axes_or_new(ax, 7.2, 3.4)
    x, opacity = _centres(view), float(np.clip(2 / np.sqrt(len(view.rows)), 0.08, 0.7))
    kinds = [(~view.opposed, style.VERMILION, "genes up"), (view.opposed, style.BLUE, "genes down")]
    if view.relative:
        kinds = [(~view.opposed, style.BLUE, "genes"), (view.opposed, style.VERMILION, "opposed genes")]
    grey = style.GREY if view.values.size < 5000 else style.PALE
    for (part, _), inside in zip(_parts(view), (True, False), strict=False):
        for genes, color, _ in kinds:
            lines, shade = view.values[genes, part], color if inside else grey
            points = np.stack(np.broadcast_arrays(x[part], lines), axis=-1)
            ax.add_collection(LineCollection(list(points), color=shade, lw=0.5, alpha=opacity))
            if lines.shape[1] == 1:  # one sample makes no line
                ax.plot(*points[:, 0].T, ".", color=shade, alpha=opacity)
            ax.plot(x[part], mean_of(lines, axis=0), color=style.INK, lw=1.2)
    ax.axvspan(0, view.inside_width, color=style.BLUE, alpha=0.05, lw=0, zorder=0)
    ax.autoscale_view()
    ax.set_ylabel(view.label)
    _label_samples(ax, view, matrix, bicluster)
    keys = [*((color, label) for genes, color, label in kinds if genes.any()), (style.INK, "mean")]
    if len(view.rows) < bicluster.shape[0]:
        keys.append(("none", f"{len(view.rows)} genes drawn"))
    entries = [(Line2D([], [], color=color, lw=1.2), label) for color, label in keys]
    style.add_legend(ax, entries, loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0)
    return ax


def _searched(bicluster: Bicluster, values: MatrixLike) -> Matrix:
    if not isinstance(bicluster, Bicluster):
        raise TypeError(f"expected one bicluster, such as found[0], not {type(bicluster).__name__}")
    matrix = as_matrix(values, keep_sparse=True)
    for kind, labels, members, positions in (
        ("genes", matrix.genes, bicluster.genes, bicluster.gene_positions),
        ("samples", matrix.samples, bicluster.samples, bicluster.sample_positions),
    ):
        fits = positions.max() < len(labels)
        # A search of an array names its members by position, and those fit any labels.
        if fits and matrix.labelled and members.tolist() != positions.tolist():
            fits = make_unique(labels)[positions].map(str).equals(members.map(str))
        if not fits:
            raise ValueError(f"values is not the matrix that was searched: its {kind} differ, or are in another order")
    return matrix


def _tracks(annotations: SampleTable, matrix: Matrix, bicluster: Bicluster) -> list[Track]:
    samples = make_unique(matrix.samples)
    joined, _ = join_annotations(annotations, samples)
    columns, _ = traits(joined)
    if len(columns) > _MOST_TRACKS:
        tests = associate(Biclusters((bicluster,), matrix.genes, samples, "bicluster", {}), joined)
        best_first = dict.fromkeys([*tests.sort_values("p_value", kind="stable")["annotation"], *columns])
        columns = {name: columns[name] for name in list(best_first)[:_MOST_TRACKS]}
    return tracks_of(columns, bicluster.sample_positions)


def _parts(view: View) -> list[tuple[slice, tuple[float, float]]]:
    """Return the columns and the horizontal span of the bicluster's samples, and of the others if there are any."""
    parts = [(slice(view.n_inside), (0.0, view.inside_width))]
    if view.n_inside < len(view.columns):
        parts.append((slice(view.n_inside, None), (view.inside_width + _GAP, 1 + _GAP)))
    return parts


def _centres(view: View) -> np.ndarray:
    halves = [np.linspace(*span, 2 * len(view.columns[part]) + 1) for part, span in _parts(view)]
    return np.concatenate([steps[1::2] for steps in halves])


def _label_samples(ax: Axes, view: View, matrix: Matrix, bicluster: Bicluster) -> None:
    """Name each sample of a part where there is room, and otherwise count them."""
    positions, labels, counts = [], [], []
    for (part, (left, right)), kind in zip(_parts(view), ("samples", "other samples"), strict=False):
        names = make_unique(matrix.samples)[view.columns[part]]
        if len(names) <= _MOST_SAMPLE_LABELS * (right - left) + 1e-9:
            positions += list(_centres(view)[part])
            labels += list(names)
        else:
            counts.append(((left + right) / 2, f"{len(names)} {kind}"))
    ax.set_xlim(0, _parts(view)[-1][1][1])
    style.set_labels(ax.xaxis, positions, labels)
    for centre, text in counts:
        place = {"xycoords": ax.get_xaxis_transform(), "textcoords": "offset points"}
        ax.annotate(text, (centre, 0), (0, -5), ha="center", va="top", fontsize=style.FONT, **place)  # type: ignore[arg-type]
    title = "Bicluster {}: {} genes \N{MULTIPLICATION SIGN} {} samples".format(bicluster.rank, *bicluster.shape)
    style.set_title(ax, f"{title}, {bicluster.direction}" if bicluster.direction else title)


def _add_keys(ax: Axes, tracks: list[Track], scale: Normalize, height: float, label: str) -> None:
    """Put the colour scale to the right, and the annotations' legend to the right of that."""
    style.add_colorbar(ax, (1.025, 0, 0.02, min(1.2 / height, 0.8)), style.DIVERGING, scale, label)
    entries: list[tuple[Patch, str]] = []
    for track in tracks:
        entries += [(Patch(visible=False), track.name), *((Patch(color=color), text) for color, text in track.legend)]
    if entries:
        spacing = {"handlelength": 0.9, "labelspacing": 0.3, "borderaxespad": 0, "borderpad": 0}
        texts = style.add_legend(ax, entries, loc="upper left", bbox_to_anchor=(1.13, 1), **spacing)
        for text, (handle, _) in zip(texts, entries, strict=True):
            text.set_fontweight("normal" if handle.get_visible() else "bold")
