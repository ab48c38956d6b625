"""Recording where the input came from."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeGuard

from .._checksum import checksum
from .._matrix import Matrix
from .._types import FilePath

_BYTES_AT_ONCE = 2**22


def is_path(given: object) -> TypeGuard[FilePath]:
    return isinstance(given, str | os.PathLike)


def describe_source(matrix: Matrix, format: str, paths: Sequence[Path]) -> dict[str, Any]:
    """The checksum is that of the files' bytes, in order. Without files to read again, it is that of the values."""
    on_disk = paths and all(path.is_file() for path in paths)
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return {
        "name": paths[0].name + others if paths else None,
        "format": format,
        "shape": list(matrix.values.shape),
        "sha256": _checksum_of_files(paths) if on_disk else checksum(matrix.values),
        "paths": [str(path.resolve()) for path in paths],
    }


def _checksum_of_files(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(_BYTES_AT_ONCE):
                digest.update(block)
    return digest.hexdigest()
