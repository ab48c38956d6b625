"""A folder that keeps a search's scanned units: ``search.json``, and one ``.npz`` file for each range of units."""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from .._checksum import checksum
from ..io.atomic import atomic_path, write_text
from .job import Search

Folder = str | os.PathLike[str]

_DESCRIPTION = "search.json"


class Checkpoint:
    def __init__(self, folder: Folder, search: Search[Any]) -> None:
        """Open or begin a checkpoint. One that belongs to another search is refused, and left as it is."""
        self._folder = Path(folder).expanduser()
        text = json.dumps(_describe(search), indent=1, sort_keys=True)
        # Parts carry the search's mark too, so those of another cannot be taken for its own.
        self._mark = hashlib.sha256(text.encode()).hexdigest()[:16]
        if (recorded := _read_description(self._folder)) is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_text(self._folder / _DESCRIPTION, text)
        elif difference := _difference(recorded, json.loads(text)):
            raise ValueError(f"the checkpoint {folder} was made {difference}; remove it, or name another folder")

    def save(self, units: range, records: np.ndarray) -> None:
        path = self._folder / f"{self._mark}-{units.start}-{units.stop}.npz"
        with atomic_path(path) as draft, draft.open("wb") as file:
            np.savez(file, records=records)

    def load(self, n_units: int) -> Iterator[tuple[range, np.ndarray]]:
        """Yield ranges that do not overlap. A damaged part is passed over, and so is scanned again."""
        names = (re.fullmatch(rf"{self._mark}-(\d+)-(\d+)\.npz", path.name) for path in self._folder.iterdir())
        reached = 0
        for begin, end, name in sorted((int(match[1]), int(match[2]), match[0]) for match in names if match):
            if reached <= begin < end <= n_units and (records := _read_records(self._folder / name)) is not None:
                reached = end
                yield range(begin, end), records


def recorded_seed(folder: Folder) -> int | None:
    description = _read_description(Path(folder).expanduser())
    return description["options"].get("seed") if description else None


def _describe(search: Search[Any]) -> dict[str, Any]:
    return {
        "genetile": __version__,
        "search": search.method,
        "matrix": {"shape": search.values.shape, "sha256": checksum(search.values)},
        "options": dict(search.options),
    }


def _read_description(folder: Path) -> dict[str, Any] | None:
    if folder.is_file():
        raise ValueError(f"the checkpoint must be a folder, but {folder} is a file")
    path = folder / _DESCRIPTION
    if not path.exists():
        return None
    try:
        description = json.loads(path.read_bytes())
        return {key: description[key] for key in ("genetile", "search", "matrix")} | {
            "options": {**description["options"]}
        }
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{path} does not describe a checkpoint; remove it, or name another folder") from None


def _difference(recorded: dict[str, Any], current: dict[str, Any]) -> str | None:
    if recorded["genetile"] != current["genetile"]:
        return f"by genetile {recorded['genetile']}"
    if recorded["search"] != current["search"]:
        return "by another method"
    if recorded["matrix"] != current["matrix"]:
        return "from other data"
    then, now = recorded["options"], current["options"]
    changed = sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))
    return f"with other options ({', '.join(changed)})" if changed else None


def _read_records(path: Path) -> np.ndarray | None:
    """None if the file is not whole. The zip format checksums its contents."""
    try:
        with zipfile.ZipFile(path) as archive:
            records: np.ndarray = np.load(io.BytesIO(archive.read("records.npy")), allow_pickle=False)
    except (zipfile.BadZipFile, OSError, EOFError, KeyError, ValueError, RuntimeError):
        return None
    return records if records.dtype == np.uint32 and records.ndim == 1 else None
