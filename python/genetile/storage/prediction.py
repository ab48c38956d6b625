"""Saving a prediction in a folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import __version__, io
from .._options import one_of
from .._types import FilePath
from ..results import Prediction
from .analysis import FORMAT_VERSION
from .folder import RECORD, check_destination, current, read_record, replacing
from .tables import TABLE_FORMATS

_TABLES = ("scores", "members", "replication", "factors")


def check_can_save_prediction(folder: Path, inputs: Iterable[Any], format: str = "tsv") -> None:
    one_of("format", format, TABLE_FORMATS)
    if current(folder, RECORD).is_file() and read_record(folder).get("kind") != "prediction":
        raise FileExistsError(f"{folder} holds an analysis, which a prediction would replace; choose another folder")
    check_destination(folder, [f"{name}.{format}" for name in _TABLES], inputs)


def save_prediction(prediction: Prediction, folder: FilePath, *, format: str = "tsv") -> None:
    folder = Path(folder).expanduser()
    check_can_save_prediction(folder, prediction.source.get("paths", ()), format)
    samples = prediction.scores.index.to_flat_index()
    samples = samples.rename(samples.name or "sample")
    tables = {
        "scores": prediction.scores.set_axis(samples),
        "members": prediction.members().set_index("bicluster"),
        "replication": prediction.replication,
    }
    if prediction.factors is not None:
        tables["factors"] = prediction.factors.to_frame().set_axis(samples)
    record = {
        "format_version": FORMAT_VERSION,
        "kind": "prediction",
        "version": __version__,
        "input": prediction.source,
        "options": {"predict": prediction.options},
        "notes": prediction.notes,
        "format": format,
        "files": [f"{name}.{format}" for name in tables],
    }
    with replacing(folder) as staging:
        for name, table in tables.items():
            io.write(table, staging / f"{name}.{format}")
        (staging / RECORD).write_text(json.dumps(record, indent=2, allow_nan=False) + "\n")
