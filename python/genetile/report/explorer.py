"""The table of biclusters, and the compact data from which the page's script draws them.

The page's size is bounded whatever the matrix: by the number of biclusters, of cells drawn, and of terms listed.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import Colormap, to_hex

from .._matrix import Values, is_sparse
from ..interpretation.annotations import join_annotations
from ..interpretation.association import significant_associations
from ..interpretation.batches import followed_batches
from ..interpretation.gene_names import leading_genes
from ..interpretation.outcomes import read_outcomes
from ..interpretation.scores import scores_or_membership
from ..interpretation.traits import traits
from ..plot import style
from ..plot.tracks import Track, tracks_of
from ..plot.view import View, view_of
from ..results import Analysis, Bicluster, Biclusters
from .packing import packed, packed_shares, packed_track
from .score_map import annotations_that_matter, score_map, shades, unrepeated
from .survival_chart import SurvivalChart, survival_chart
from .wording import number

MOST_BICLUSTERS = 500

_MOST_CELLS, _MOST_SAMPLES_A_SIDE = 2_000_000, 150
_MOST_TERMS, _MOST_ASSOCIATIONS, _MOST_TRACKS = 6, 4, 3
_MOST_RANKED_GENES = 500


@dataclass(frozen=True)
class Row:
    """What the page says of one bicluster."""

    bicluster: Bicluster
    leading_genes: list[str]
    terms: list[Any]
    n_terms: int
    associations: list[Any]
    batch: str | None
    coherence: Any
    survival: Any
    survival_chart: SurvivalChart | None


@dataclass(frozen=True)
class Explorer:
    rows: list[Row]
    data: dict[str, Any]
    """For the script, as JSON values."""


def explorer(analysis: Analysis, found: Biclusters) -> Explorer:
    found, names, annotations = found[:MOST_BICLUSTERS], analysis.gene_names, None
    if analysis.sample_annotations is not None and not analysis.sample_annotations.empty:
        annotations = join_annotations(analysis.sample_annotations, found.samples)[0]
    rows = _rows(analysis, found, annotations, names)
    columns = {} if annotations is None else traits(annotations)[0]
    associated = [[*filter(None, [row.batch]), *(test.annotation for test in row.associations)] for row in rows]
    on_map = annotations_that_matter(associated, columns)
    map_tracks = tracks_of({name: columns[name] for name in on_map}, np.arange(len(found.samples)))
    cells = np.array([shades(*pair) for pair in zip(scores_or_membership(found), found.sample_mask, strict=True)])
    values = None if analysis.log_matrix is None else _by_gene(analysis.log_matrix.values, found)
    most_samples = min(_MOST_SAMPLES_A_SIDE, _MOST_CELLS // (2 * style.MOST_GENE_LABELS * len(found)))

    biclusters = [_members(*each) for each in zip(found, found.gene_mask, found.sample_mask, strict=True)]
    for entry, row, own, scores in zip(biclusters, rows, associated, cells, strict=True):
        item, view = row.bicluster, None
        if values is not None:
            shown = unrepeated(own or on_map, columns, _MOST_TRACKS)
            tracks = tracks_of({name: columns[name] for name in shown}, item.sample_positions, like=map_tracks)
            drawn = view_of(item, values, scores=scores, strongest=style.MOST_GENE_LABELS, most_samples=most_samples)
            view = _view(drawn, scores, tracks)
        entry |= {"rank": item.rank, "direction": item.direction, "leading": row.leading_genes[:2], "view": view}
    data = {
        "genes": list(map(str, found.genes)),
        "symbols": None if names is None else [name or "" for name in names],
        "samples": list(map(str, found.samples)),
        "scored": found.scores is not None,
        "scales": {"expression": _colors(style.DIVERGING), "score": _colors(style.SCORES)},
        "colors": {"up": style.VERMILION, "down": style.BLUE, "grey": style.GREY, "ink": style.INK},
        "map": score_map(cells, map_tracks),
        "biclusters": biclusters,
    }
    return Explorer(rows, data)


def _by_gene(values: Values, found: Biclusters) -> Values:
    """Return a matrix from which the genes of the biclusters are quick to read. Its other genes may be empty."""
    if not is_sparse(values):
        return values
    rows = np.flatnonzero(found.gene_mask.any(axis=0))
    members = values[rows].tocsr()
    starts = members.indptr[np.searchsorted(rows, np.arange(values.shape[0] + 1))]
    return type(members)((members.data, members.indices, starts), shape=values.shape)


def _rows(
    analysis: Analysis, found: Biclusters, annotations: pd.DataFrame | None, names: pd.Series | None
) -> list[Row]:
    associations = None if analysis.associations is None else significant_associations(analysis.associations)
    tables = (analysis.enrichment, associations, analysis.coherence, analysis.survival)
    terms, associated, coherence, survival = map(_by_bicluster, tables)
    batches, columns = followed_batches(found, annotations), analysis.survival_columns
    outcomes = None if columns is None or annotations is None else read_outcomes(annotations, columns)
    return [
        Row(
            bicluster=item,
            leading_genes=leading_genes(item, names),
            terms=_best_terms(terms.get(item.rank, [])),
            n_terms=len(terms.get(item.rank, [])),
            associations=associated.get(item.rank, [])[:_MOST_ASSOCIATIONS],
            batch=batches.get(item.rank),
            coherence=coherence.get(item.rank, [None])[0],
            survival=survival.get(item.rank, [None])[0],
            survival_chart=None if outcomes is None else survival_chart(item, outcomes),
        )
        for item in found
    ]


def _by_bicluster(table: pd.DataFrame | None) -> dict[int, list[Any]]:
    rows: dict[int, list[Any]] = {}
    for row in () if table is None else table.itertuples():
        rows.setdefault(int(str(row.bicluster)), []).append(row)
    return rows


def _best_terms(terms: list[Any]) -> list[Any]:
    """Return the first few, and after them the best of a direction that they lack."""
    directions = [getattr(term, "direction", "") for term in terms]
    return [terms[k] for k in sorted({*range(min(len(terms), _MOST_TERMS)), *map(directions.index, set(directions))})]


def _members(item: Bicluster, genes: np.ndarray, samples: np.ndarray) -> dict[str, Any]:
    order = np.argsort(-item.gene_strength, kind="stable")[:_MOST_RANKED_GENES]
    return {
        "genes": packed(np.packbits(genes)),
        "samples": packed(np.packbits(samples)),
        "ranked": packed(item.gene_positions[order].astype("<i4")),
        "effects": None if item.gene_effects is None else packed(item.gene_effects[order].astype("<f4")),
    }


def _view(view: View, scores: np.ndarray, tracks: list[Track]) -> dict[str, Any]:
    # Profiles are drawn from the same bytes as the heatmap, so these reach beyond the colour scale.
    reach = min(float(np.abs(np.nan_to_num(view.values)).max()) or view.limit, 2 * view.limit)
    return {
        "rows": view.rows.tolist(),
        "columns": view.columns.tolist(),
        "nInside": view.n_inside,
        "opposed": view.opposed.astype(int).tolist(),
        "relative": view.relative,
        "valueName": view.label,
        "insideWidth": view.inside_width,
        "cells": packed_shares(view.values / reach),
        "scores": packed_shares(scores[view.columns]),
        "reach": reach,
        "limit": float(number(view.limit)),
        "tracks": [packed_track(track, view.columns) for track in tracks],
    }


def _colors(scale: Colormap) -> list[str]:
    return [to_hex(color) for color in scale(np.linspace(0, 1, 65))]
