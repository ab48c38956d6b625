"""The entries of a Matrix Market file. SciPy's reader takes ``7,5`` for 7, and crashes on some files."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..text import blaming_the_file
from ..workers import Workers

_BYTES_PER_PIECE = 2**21


class Entries(NamedTuple):
    """Rows and columns count from 0."""

    declared: tuple[float, float, float]
    """The numbers of rows, columns and entries that the file states."""
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def read_entries(data: bytearray, workers: Workers) -> Entries:
    if re.match(rb"(?i)%%MatrixMarket.*(symmetric|hermitian)", data):
        raise ValueError("the matrix is stored as a symmetric one, so it is no table of genes x samples")
    marks = range(_BYTES_PER_PIECE, len(data), _BYTES_PER_PIECE)
    ends = [0, *(data.find(b"\n", mark) + 1 or len(data) for mark in marks), len(data)]
    pieces = [memoryview(data)[begin:end] for begin, end in pairwise(ends)]
    room = len(data) // len("1 1 1\n") + 1  # memory is only taken once it is written to
    rows, columns, values, count = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), 0
    for part in workers.map("Reading", _parse, pieces):
        filled = slice(count, count := count + len(part[0]))
        rows[filled], columns[filled], values[filled] = part
    if not count:
        raise ValueError("the Matrix Market file is empty")
    return Entries((rows[0] + 1.0, columns[0] + 1.0, values[0]), rows[1:count], columns[1:count], values[1:count])


def _parse(piece: memoryview) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    text = str(piece, "utf-8-sig", "replace").replace("\r", "\n").replace("NA", "nan")
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([text]), "\n").flatten())
    lines = lines.filter(pc.and_not(pc.not_equal(lines, ""), pc.starts_with(lines, "%")))
    words = pc.ascii_split_whitespace(lines)
    with blaming_the_file("read as Matrix Market"):
        if (wrong := np.flatnonzero(np.diff(words.offsets) != 3)).size:
            raise ValueError(f"{lines[wrong[0]].as_py()[:40]!r} is not a row, a column and a value")
        rows, columns, values = words.flatten().cast(pa.float64()).to_numpy().reshape(-1, 3).T
        return _positions(rows), _positions(columns), values


def _positions(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(pa.array(numbers - 1).cast(pa.int32()))
