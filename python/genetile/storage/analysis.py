"""Saving an analysis in a folder, and loading it."""

import json
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from .. import __version__
from .._matrix import Matrix, as_matrix
from .._progress import Progress, reporting
from .._types import FilePath
from ..results import Analysis, Bicluster, Biclusters, Centralization
from .archive import read_archive, write_archive
from .derived import Counts, LogCorrections, with_derived, without_derived
from .folder import RECORD, check_destination, current, read_record, replacing
from .tables import file_names, unchanged_files, writers_of

FORMAT_VERSION = 2
REPORT = "report.html"
_ARCHIVE = "analysis.npz"
# Archives record these names, so they stay as they are if a class is renamed.
_CLASSES = {
    "Analysis": Analysis,
    "Centralization": Centralization,
    "Biclusters": Biclusters,
    "Bicluster": Bicluster,
    "Matrix": Matrix,
    "Counts": Counts,
    "LogCorrections": LogCorrections,
}


def check_can_save(
    folder: Path, parts: Iterable[str], inputs: Iterable[Any], *, format: str = "tsv", report: bool = True
) -> None:
    """Raise now what saving an analysis with these parts would raise later."""
    check_destination(folder, [*file_names(parts, format), _ARCHIVE, *([REPORT] if report else [])], inputs)


def save(
    analysis: Analysis,
    folder: FilePath,
    *,
    format: str = "tsv",
    report: bool = True,
    progress: Progress = False,
    unchanged: Collection[str] = (),
) -> None:
    """See `Analysis.save`. The `unchanged` files are left as they are, with any edits by the user."""
    folder = Path(folder).expanduser()
    writers = writers_of(analysis, format, unchanged)
    writers[_ARCHIVE] = lambda path: write_archive(without_derived(analysis), path, _CLASSES)
    if report:
        writers[REPORT] = partial(write_report, analysis)
    check_destination(folder, writers, analysis.source.get("paths", ()))
    record = json.dumps(_record(analysis, format, list(writers)), indent=2, allow_nan=False)
    with replacing(folder) as staging, reporting(progress) as tell:
        for done, (name, write) in enumerate(writers.items()):
            if tell:
                tell("Saving", done, len(writers))
            if name not in unchanged:
                write(staging / name)
        (staging / RECORD).write_text(record + "\n")


def save_part(part: Biclusters | Centralization, folder: FilePath) -> None:
    """Save the result of one step, as an analysis with nothing else in it."""
    save(Analysis(biclusters=part) if isinstance(part, Biclusters) else Analysis(centralization=part), folder)


def write_report(analysis: Analysis, path: Path) -> None:
    from ..io.atomic import write_text
    from ..report import render

    write_text(path, render(analysis))


def _record(analysis: Analysis, format: str, files: list[str]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "seed": None if analysis.biclusters is None else analysis.biclusters.seed,
        "input": analysis.source,
        "options": analysis.options,
        "notes": analysis.notes,
        "format": format,
        "files": files,
    }


def as_update(folder: Path, saved: Analysis, updated: Analysis) -> dict[str, Any]:
    """Return the options with which `save` brings a loaded folder up to date, and leaves all else in it as it is."""
    record = read_record(folder)
    format, files = record.get("format"), record.get("files", ())
    unchanged = [name for name in unchanged_files(saved, updated, str(format)) if name in files]
    return {"format": format, "report": REPORT in files, "unchanged": unchanged}


def load(folder: FilePath) -> Analysis:
    """Read back what `Analysis.save` or the command line wrote. Nothing is unpickled.

    Returns
    -------
    Analysis
        The result that was saved, with the same values and labels.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [100.0, 200.0, 300.0], "b": [400.0, 800.0, 1200.0]})
    >>> fit = gt.centralize(X, scale="linear")
    >>> fit.save("out")
    >>> gt.load("out").centralization.factors.equals(fit.factors)
    True
    """
    folder = Path(folder).expanduser()
    if not folder.is_dir() or not current(folder, RECORD).is_file():
        raise FileNotFoundError(f"{folder} is not a saved genetile result, which is a folder with a {RECORD}")
    record = read_record(folder)
    if record["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{folder} has format version {record['format_version']!r}, and genetile {__version__} reads "
            f"versions 1 to {FORMAT_VERSION}; a newer genetile may read it"
        )
    if record.get("kind") == "prediction":
        raise ValueError(f"{folder} holds the tables of a prediction, and no analysis")
    path = current(folder, _ARCHIVE)
    analysis = read_archive(path, _CLASSES | {"Analysis": _analysis})
    if not isinstance(analysis, Analysis):
        raise ValueError(f"{path} holds no analysis")
    return analysis


def _analysis(log_values: pd.DataFrame | None = None, **fields: Any) -> Analysis:
    if log_values is not None:  # of format version 1
        fields["log_matrix"] = as_matrix(log_values)
    return with_derived(Analysis(**fields))
