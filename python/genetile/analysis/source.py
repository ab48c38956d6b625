"""Recording where the input came from."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from .._matrix import Matrix, is_sparse
from .._types import FilePath

_BYTES_AT_ONCE = 2**22


def is_path(given: object) -> TypeGuard[FilePath]:
    return isinstance(given, str | os.PathLike)


def describe_source(matrix: Matrix, format: str, paths: Sequence[Path]) -> dict[str, Any]:
    """The checksum is that of the files' bytes, in order. Without files to read again, it is that of the values."""
    checksum = hashlib.sha256()
    on_disk = paths and all(path.is_file() for path in paths)
    for block in _file_blocks(paths) if on_disk else _value_blocks(matrix.values):
        checksum.update(block)
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return {
        "name": paths[0].name + others if paths else None,
        "format": format,
        "shape": list(matrix.values.shape),
        "sha256": checksum.hexdigest(),
        "paths": [str(path.resolve()) for path in paths],
    }


def _file_blocks(paths: Sequence[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(_BYTES_AT_ONCE):
                yield block


def _value_blocks(values: Any) -> Iterator[bytes]:
    """Sample by sample, so that the way in which the values are stored does not matter."""
    step = max(1, _BYTES_AT_ONCE // (8 * values.shape[0]))
    for begin in range(0, values.shape[1], step):
        block = values[:, begin : begin + step]
        yield np.asarray(block.toarray() if is_sparse(block) else block).tobytes(order="F")
