"""An exact copy of a result in one NumPy archive: numeric arrays, some compressed, and everything around them as JSON.

Tables for people lose the types of labels, and get edited in spreadsheets, so `load` reads this copy instead. In the
JSON, each object is ``{kind: content}``. Only the kinds below and the classes that the caller names can be built.
"""

import dataclasses
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

_OUTLINE = "outline"
_CELLS_TRIED = 2**10
_CODEC = "zstd"


def write_archive(value: Any, path: Path, classes: Mapping[str, type]) -> None:
    encoder = _Encoder(classes)
    outline = json.dumps(encoder.encode(value)).encode()
    with ZipFile(path, "w", compresslevel=1) as archive:
        for key, array in {_OUTLINE: np.frombuffer(outline, dtype=np.uint8), **encoder.arrays}.items():
            archive.compression = ZIP_DEFLATED if key == _OUTLINE else ZIP_STORED
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _is_worth_packing(array: np.ndarray) -> bool:
    """Measured values hardly shrink."""
    if array.size < _CELLS_TRIED or array.dtype.kind != "f":
        return array.size >= _CELLS_TRIED
    start = array.flat[:_CELLS_TRIED].tobytes()
    return 2 * len(pa.compress(start, _CODEC)) < len(start)


def _packed(array: np.ndarray) -> np.ndarray:
    """Return the bytes of its ``.npy`` file, compressed. Zstandard takes a fifth of the time of ZIP's deflate."""
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, _CODEC) as stream:
        np.lib.format.write_array(stream, array, allow_pickle=False)
    return np.frombuffer(sink.getvalue(), np.uint8)


def _unpacked(packed: np.ndarray) -> np.ndarray:
    return np.lib.format.read_array(pa.CompressedInputStream(pa.BufferReader(packed), _CODEC), allow_pickle=False)


def read_archive(path: Path, classes: Mapping[str, Callable[..., Any]]) -> Any:
    with path.open("rb") as file:
        try:
            with np.load(file, allow_pickle=False) as arrays:
                builders = {"array": arrays.__getitem__, "packed_array": lambda key: _unpacked(arrays[key])}
                builders |= {**_BUILDERS, **classes}
                return _decode(json.loads(arrays[_OUTLINE].tobytes()), builders)
        except MemoryError as error:
            raise ValueError(f"{path} needs more memory than there is here ({error})") from error
        except Exception as error:  # zipfile, NumPy and pandas each have errors of their own for bad bytes
            raise ValueError(f"{path} is damaged ({type(error).__name__}: {error})") from error


class _Encoder:
    def __init__(self, classes: Mapping[str, type]) -> None:
        self._classes = classes
        self.arrays: dict[str, np.ndarray] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if (described := self._describe(value)) is None:
            return None if value is pd.NA or value is pd.NaT else str(value)
        kind, parts = described
        return {kind: {name: self.encode(part) for name, part in parts.items()}}

    def _describe(self, value: Any) -> tuple[str, dict[str, Any]] | None:
        """Return the name of the value's builder and its arguments, or None for a cell that is kept as text."""
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufmM":
            key, is_packed = str(len(self.arrays)), _is_worth_packing(value)
            self.arrays[key] = _packed(value) if is_packed else value
            return "packed_array" if is_packed else "array", {"key": key}
        if isinstance(value, pd.arrays.SparseArray):
            return self._describe(np.asarray(value))
        if isinstance(value, pd.Categorical):
            return "categorical", {"codes": value.codes, "categories": value.categories, "ordered": value.ordered}
        if isinstance(value, np.ndarray | pd.api.extensions.ExtensionArray):
            return "cells", {"values": value.tolist(), "dtype": _dtype_to_record(value)}
        if isinstance(value, pd.Interval):
            return "interval", {"left": value.left, "right": value.right, "closed": value.closed}
        if isinstance(value, pd.MultiIndex):
            return "multi_index", {"tuples": value.tolist(), "names": list(value.names)}
        if isinstance(value, pd.Index):
            return "index", {"values": _cells(value), "name": value.name}
        if isinstance(value, pd.Series):
            return "series", {"values": _cells(value), "index": value.index, "name": value.name}
        if isinstance(value, pd.DataFrame):
            uniform = set(value.dtypes) == {np.dtype(np.float64)}
            values = value.to_numpy() if uniform else [_cells(column) for _, column in value.items()]
            return "frame", {"values": values, "index": value.index, "columns": value.columns, "attrs": value.attrs}
        if isinstance(value, tuple):
            return "tuple", {"items": list(value)}
        if isinstance(value, dict):
            return "dict", {"items": [list(item) for item in value.items()]}
        for kind, cls in self._classes.items():
            if isinstance(value, cls):
                fields = [field.name for field in dataclasses.fields(cls) if field.init and field.compare]
                return kind, {name: getattr(value, name) for name in fields}
        if hasattr(value, "tocsc"):
            csc = value.tocsc()
            parts = {"stored": csc.data, "steps": _steps(csc.indices, csc.shape[0]), "starts": csc.indptr}
            return "sparse_steps", parts | {"shape": csc.shape}
        return None


def _dtype_to_record(cells: Any) -> str:
    """Return the name of their type, or "object" if that name and their JSON cannot build them again."""
    name = str(cells.dtype)
    try:
        if name != "object":
            _BUILDERS["cells"](_decode(_Encoder({}).encode(cells.tolist()), _BUILDERS), name)
    except Exception:  # pandas and Arrow each have errors of their own
        return "object"
    return name


def _steps(genes: np.ndarray, n_genes: int) -> np.ndarray:
    """Return the steps from gene to gene, with a row for each of their bytes, which packs well. They wrap round."""
    steps = np.diff(genes.astype(np.min_scalar_type(n_genes)), prepend=np.uint8(0))
    little_endian = steps.astype(f"<u{steps.itemsize}", copy=False)
    return np.ascontiguousarray(little_endian.view(np.uint8).reshape(-1, steps.itemsize).T)


def _cells(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _decode(node: Any, builders: Mapping[str, Callable[..., Any]]) -> Any:
    if isinstance(node, list):
        return [_decode(item, builders) for item in node]
    if isinstance(node, dict):
        ((kind, parts),) = node.items()
        return builders[kind](**{name: _decode(part, builders) for name, part in parts.items()})
    return node


def _frame(values: Any, index: pd.Index, columns: pd.Index, attrs: dict[Any, Any]) -> pd.DataFrame:
    if isinstance(values, list):
        values = {k: pd.Series(cells, index=index, dtype=cells.dtype) for k, cells in enumerate(values)}
    frame = pd.DataFrame(values, index=index, copy=False)
    frame.columns = columns
    frame.attrs = attrs
    return frame


def _sparse(parts: tuple[np.ndarray, ...], shape: tuple[int, int]) -> Any:
    from scipy.sparse import csc_array

    matrix = csc_array(parts, shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _sparse_steps(stored: np.ndarray, steps: np.ndarray, starts: np.ndarray, shape: tuple[int, int]) -> Any:
    steps = np.ascontiguousarray(steps.T).view(f"<u{len(steps)}")
    return _sparse((stored, np.cumsum(steps, dtype=steps.dtype).astype(starts.dtype), starts), shape)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "categorical": pd.Categorical.from_codes,
    "cells": lambda values, dtype: _cells(pd.Series(values, dtype=dtype)),
    "interval": pd.Interval,
    "multi_index": pd.MultiIndex.from_tuples,
    "index": lambda values, name: pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False),
    "series": lambda values, index, name: pd.Series(values, index=index, dtype=values.dtype, name=name),
    "frame": _frame,
    "tuple": lambda items: tuple(items),
    "dict": lambda items: dict(items),
    "sparse": _sparse,  # of format version 1
    "sparse_steps": _sparse_steps,
}
