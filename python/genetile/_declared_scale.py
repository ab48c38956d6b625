"""What an input states about its own scale. Such a statement outlives changes to the values, so it is checked."""

from typing import Any

import numpy as np
import pandas as pd

_SCALES = ("counts", "linear", "log2", "ln", "log10")
_LOG_SCALES = {np.e: "ln", 2: "log2", 10: "log10"}
LARGEST_LOG = 50  # 2^50 is beyond any instrument
_LARGEST_LOG1P = 30
_CELLS_INSPECTED = 2**16
_CELLS_PER_SCAN = 2**20
_VALUES_REMEMBERED = 100


def declare_scale(frame: pd.DataFrame, scale: str, values: np.ndarray) -> None:
    """Set ``attrs["scale"]``. pandas hands that on even to ``np.log2(frame)``, so some values are kept beside it."""
    cells = _some(values)
    cells = cells[np.abs(cells) > 0]
    # Small whole numbers are no evidence, since a transform can give them too.
    telling = np.unique(cells[np.abs(cells) >= np.median(np.abs(cells))]) if cells.size else cells
    frame.attrs["scale"] = scale
    frame.attrs["values_on_scale"] = {scale: telling[:: 1 + len(telling) // _VALUES_REMEMBERED].tolist()}


def scale_of_frame(frame: pd.DataFrame, values: np.ndarray) -> str | None:
    """Return ``attrs["scale"]``, unless the values have been transformed since it was declared."""
    scale = frame.attrs.get("scale")
    if not isinstance(scale, str) or scale not in _SCALES:
        return None
    remembered = frame.attrs.get("values_on_scale", {}).get(scale)
    if remembered is None:
        return scale
    flat = values.ravel(order="K")
    pieces = (pd.Series(flat[at : at + _CELLS_PER_SCAN]) for at in range(0, flat.size, _CELLS_PER_SCAN))
    return scale if any(piece.isin(remembered).any() for piece in pieces) else None


def scale_of_anndata(adata: Any, values: np.ndarray) -> str | None:
    """Follow scanpy's ``uns["log1p"]``, which stays when the values are scaled, or replaced by the counts."""
    record, cells = adata.uns.get("log1p"), _some(values)
    if not hasattr(record, "get") or np.array_equal(cells, np.floor(cells)):
        return None
    could_be_log1p = cells.min() >= 0 and cells.max() <= _LARGEST_LOG1P
    return _LOG_SCALES.get(record.get("base") or np.e) if could_be_log1p else None


def _some(values: np.ndarray) -> np.ndarray:
    flat = values.ravel(order="K")
    cells = flat[np.random.default_rng(0).integers(flat.size, size=_CELLS_INSPECTED)] if flat.size else flat
    return np.asarray(cells[np.isfinite(cells)])
