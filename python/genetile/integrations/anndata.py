"""Storing results in an AnnData, in forms that survive ``write_h5ad``."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._labels import list_some, make_unique
from .._matrix import is_anndata, is_sparse
from .._types import AnnData
from ..interpretation.scores import score_matrix
from ..io.formats.h5ad import storable
from ..results import Analysis, Biclusters, Centralization

Entry = tuple[str, str, Any]
"""The attribute of the AnnData, the end of the key, and the value."""


def store_in_anndata(adata: AnnData, result: Analysis | Centralization | Biclusters, *, key: str = "genetile") -> None:
    """Add a result to an AnnData (samples x genes), in place. Its X is left as it is.

    A normalization gives ``layers["genetile_normalized"]``, ``obs["genetile_factor"]``,
    ``obs["genetile_standard_error"]`` and ``uns["genetile_centralization"]``. Biclusters give boolean matrices with
    a column for each bicluster in ``obsm`` and ``varm``, and their table in ``uns``, all as ``"genetile_biclusters"``.
    Their scores are ``obsm["genetile_scores"]``, and their genes' effects ``varm["genetile_effects"]``. Genes and
    samples are matched by name. `key` takes the place of ``genetile``.

    Examples
    --------
    >>> import anndata
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> adata = anndata.AnnData(logs.T)
    >>> gt.store_in_anndata(adata, gt.bicluster(adata))
    >>> adata.obsm["genetile_biclusters"].shape
    (40, 1)
    """
    if not is_anndata(adata):
        raise TypeError(f"expected an AnnData, not {type(adata).__name__}")
    entries: list[Entry] = []
    for part in [result.centralization, result.biclusters] if isinstance(result, Analysis) else [result]:
        if isinstance(part, Centralization):
            entries += _normalization_entries(adata, part)
        elif isinstance(part, Biclusters):
            entries += _bicluster_entries(adata, part)
        elif not isinstance(result, Analysis):
            raise TypeError(f"expected an Analysis, a Centralization or Biclusters, not {type(result).__name__}")
    for attribute, name, value in entries:
        getattr(adata, attribute)[f"{key}_{name}"] = value


def _normalization_entries(adata: AnnData, result: Centralization) -> list[Entry]:
    samples = _positions(result.samples.index, adata.obs_names, "samples")
    genes = _positions(result.genes.index, adata.var_names, "genes")
    if (len(samples), len(genes)) != adata.shape:
        raise ValueError(
            f"a layer needs all {len(adata.var_names)} genes x {len(adata.obs_names)} samples of the AnnData, but "
            f"{len(genes)} x {len(samples)} were normalized; store the result in that part of it"
        )
    by_sample, by_gene = np.argsort(samples), np.argsort(genes)
    if is_sparse(result.normalized):
        from scipy.sparse import csr_matrix

        layer = csr_matrix(result.normalized.T)[by_sample][:, by_gene]
    else:
        layer = np.asarray(result.normalized).T[np.ix_(by_sample, by_gene)]
    return [
        ("layers", "normalized", layer),
        ("obs", "factor", np.asarray(result.factors)[by_sample]),
        ("obs", "standard_error", np.asarray(result.standard_errors)[by_sample]),
        ("uns", "centralization", {"scale": result.scale, **_record(result.options, result.notes)}),
    ]


def _bicluster_entries(adata: AnnData, found: Biclusters) -> list[Entry]:
    samples, genes = (
        _positions(found.samples, adata.obs_names, "samples"),
        _positions(found.genes, adata.var_names, "genes"),
    )
    record = {"method": found.method, "table": storable(found.to_frame()), **_record(found.options, found.notes)}
    entries: list[Entry] = [
        ("obsm", "biclusters", _spread(found.sample_mask, samples, len(adata.obs_names), False)),
        ("varm", "biclusters", _spread(found.gene_mask, genes, len(adata.var_names), False)),
        ("uns", "biclusters", record),
    ]
    if (scores := score_matrix(found)) is not None:
        effects = np.zeros((len(adata.var_names), len(found)))
        for column, item in enumerate(found):
            effects[genes[item.gene_positions], column] = item.gene_effects
        entries += [
            ("obsm", "scores", _spread(scores, samples, len(adata.obs_names), np.nan)),
            ("varm", "effects", effects),
        ]
    return entries


def _spread(rows: np.ndarray, positions: np.ndarray, length: int, absent: float) -> np.ndarray:
    """Turn a row for each bicluster into a column over all of the AnnData's samples, or genes."""
    columns = np.full((length, len(rows)), absent)
    columns[positions] = rows.T
    return columns


def _positions(labels: pd.Index, names: pd.Index, kind: str) -> np.ndarray:
    if len(labels) == len(names) and labels.equals(pd.RangeIndex(len(names))):
        return np.arange(len(names))
    positions = make_unique(names).get_indexer(make_unique(labels.astype(str)))
    if (positions < 0).any():
        raise ValueError(f"the AnnData lacks {kind} of the result: {list_some(labels[positions < 0])}")
    return positions


def _record(options: dict[str, Any], notes: Iterable[str]) -> dict[str, Any]:
    """None, and lists of mixed types, cannot be saved, so all but plain values become JSON text."""
    plain = {name: v if isinstance(v, str | int | float) else json.dumps(v) for name, v in options.items()}
    return {"options": plain, "notes": "\n".join(notes)}
