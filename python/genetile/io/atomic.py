"""Writing a file so that it is either whole or not there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .._types import FilePath


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once the block has ended without error.

    The draft is hidden beside the target and ends in ``.part``, so that what a kill leaves does not look whole.
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise FileExistsError(f"cannot write {path}: it exists and is not an ordinary file")
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: FilePath, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as draft:
        draft.write_bytes(text.encode())
