"""Finding the fitted genes among those of new samples."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.transform import gene_moments
from .._labels import list_some, make_unique
from .._matrix import Matrix, take_genes
from .._spelling import spell
from ..interpretation.ids import plain_id


def shared_genes(
    fitted: Matrix, fitted_names: pd.Series | None, new: Matrix, new_names: pd.Series | None
) -> tuple[Matrix, np.ndarray]:
    """Return the new values of the genes in both, under their fitted ids, and the rows of those in `fitted`.

    On either side, names take the place of ids if more genes match that way.
    """
    own = [_keys(make_unique(new.genes)), *([] if new_names is None else [_keys(new_names)])]
    wanted = [_keys(fitted.genes), *([] if fitted_names is None else [_keys(fitted_names)])]
    sources = max((_rows_of(a, b) for a in wanted for b in own), key=lambda rows: len(np.unique(rows[rows >= 0])))
    if not new.labelled or (sources.max() < 0 and fitted.genes.equals(pd.RangeIndex(len(fitted.genes)))):
        if len(new.genes) != len(fitted.genes):
            raise ValueError(
                f"without ids, genes are matched by position, but the new samples have {len(new.genes)} and the "
                f"fitted ones {len(fitted.genes)}; genes belong in the rows"
            )
        sources = np.arange(len(fitted.genes))
    rows = np.flatnonzero(sources >= 0)
    if not rows.size:
        raise ValueError(
            f"the new samples have none of the fitted genes: their rows are named like {list_some(new.genes, 3)}, and "
            f"the fitted ones like {list_some(fitted.genes, 3)}. Genes belong in the rows; "
            f"{spell('gene_ids')} translates ids"
        )
    rows = _one_for_each_source(rows, sources, fitted)
    values = take_genes(new.values, sources[rows])
    return replace(new, values=values, genes=fitted.genes[rows], samples=make_unique(new.samples), labelled=True), rows


def _keys(ids: Iterable[Any]) -> list[str | None]:
    return [None if id_ is None or id_ != id_ else plain_id(id_) for id_ in ids]


def _rows_of(wanted: list[str | None], present: list[str | None]) -> np.ndarray:
    first = {key: row for row, key in reversed(list(enumerate(present))) if key is not None}
    return np.array([-1 if key is None else first.get(key, -1) for key in wanted])


def _one_for_each_source(rows: np.ndarray, sources: np.ndarray, fitted: Matrix) -> np.ndarray:
    """A gene that stood in for several probes would correlate with itself, so it stands for the most variable."""
    if len(np.unique(sources[rows])) == len(rows):
        return rows
    _, _, sds = gene_moments(fitted.values, 1)
    rows = rows[np.argsort(-sds[rows], kind="stable")]
    return np.sort(rows[np.unique(sources[rows], return_index=True)[1]])
