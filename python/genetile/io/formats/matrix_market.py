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
_HEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*%[^\n]*\n)*\s*(\d+)[ \t]+(\d+)[ \t]+(\d+)\s")


class Entries(NamedTuple):
    """Rows and columns count from 0."""

    declared: tuple[int, ...]
    """The numbers of rows, columns and entries that the file states."""
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def read_entries(data: bytearray, workers: Workers) -> Entries:
    with blaming_the_file("read as Matrix Market"):
        if not (head := _HEAD.match(data)):
            raise ValueError("it does not begin with the numbers of rows, columns and entries")
        marks = range(head.end() + _BYTES_PER_PIECE, len(data), _BYTES_PER_PIECE)
        ends = [head.end(), *(data.find(b"\n", mark) + 1 or len(data) for mark in marks), len(data)]
        pieces = [memoryview(data)[begin:end] for begin, end in pairwise(ends)]
        room = len(data) // len("1 1 1\n") + 1  # memory is only taken once it is written to
        rows, columns, values, count = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), 0
        for part in workers.map("Reading", _parse, pieces):
            filled = slice(count, count := count + len(part[0]))
            rows[filled], columns[filled], values[filled] = part
    return Entries(tuple(map(int, head.groups())), rows[:count], columns[:count], values[:count])


def _parse(lines: memoryview) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    text = str(lines, "ascii").strip()
    words = pc.ascii_split_whitespace(pa.array([text] if text else [], pa.string())).flatten()
    if len(words) % 3:
        raise ValueError("each entry needs a row, a column and a value")
    rows, columns, values = words.cast(pa.float64()).to_numpy().reshape(-1, 3).T
    return _positions(rows), _positions(columns), values


def _positions(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(pa.array(numbers - 1).cast(pa.int32()))
