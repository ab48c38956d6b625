"""From a file's bytes to its text."""

import codecs
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes
from xopen import xopen

from .._resources import usable_memory
from .._spelling import NAME, spell
from .._types import FilePath

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_BYTES_PER_READ = 2**20
_MEMORY_PER_BYTE = 8  # text, cells and values of a table of one-digit counts
_NOT_TEXT = "unpack an archive, or save the table as UTF-8 text, .xlsx, .parquet or .h5ad"


def read_text(path: FilePath, *, encoding: str | None = None) -> str:
    """Return the text of a file, which may be compressed, with every line ending in a line feed.

    Returns
    -------
    str
        The text, without a byte-order mark.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"gene": ["TP53", "MYC"]}), "genes.txt.gz", index=False)
    >>> gt.io.read_text("genes.txt.gz").splitlines()
    ['gene', 'TP53', 'MYC']
    """
    return read_text_with_notes(path, encoding=encoding)[0]


def read_text_with_notes(path: FilePath, *, encoding: str | None = None) -> tuple[str, list[str]]:
    """Return what `read_text` does, and a note that names the file if its encoding had to be assumed.

    Returns
    -------
    tuple
        The text, and a list that holds the note or is empty.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"gene": ["TP53", "MYC"]}), "genes.txt.gz", index=False)
    >>> text, notes = gt.io.read_text_with_notes("genes.txt.gz")
    >>> notes
    []
    """
    text, notes = decode(read_bytes(Path(path)), encoding)
    return text, [f"{Path(path).name} is not Unicode, and was read as Windows-1252." for _ in notes]


def read_bytes(path: Path, inspect: Callable[[bytes], object] = len) -> bytearray:
    """`inspect` sees each piece as it is decompressed, and may refuse the file before the rest is."""
    limit = usable_memory() // _MEMORY_PER_BYTE
    data = bytearray()
    with path.open("rb") as file:
        for piece in _decompressed(file):
            inspect(piece)
            data += piece
            if len(data) > limit:
                raise ValueError(f"the file holds more than the {limit / 1e9:.1f} GB that the memory here can parse")
    return data


def _decompressed(file: BinaryIO) -> Iterator[bytes]:
    with blaming_the_file("decompressed"), xopen(file, "rb", threads=0) as stream:
        yield from iter(partial(stream.read, _BYTES_PER_READ), b"")


def decode(data: bytearray, encoding: str | None) -> tuple[str, list[str]]:
    """Return the text, and a note if its encoding had to be assumed."""
    try:
        allowed = [codecs.lookup(encoding).name] if encoding else _ENCODINGS
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    # Numbers do not look like language, so judge by what decodes and not by a sample's spelling.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError(f"the file is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text; {_NOT_TEXT}")
    text = str(match).removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := text.find("\0")) >= 0:
        raise ValueError(f"line {line_at(text, nul)} holds a NUL byte, so the file is not plain text; {_NOT_TEXT}")
    if match.encoding == "cp1252" and not encoding:
        note = f"The text is not Unicode, and was read as Windows-1252; {spell('encoding', NAME)} names another."
        return text, [note]
    return text, []


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def format_suffix(path: Path) -> str:
    """Return the suffix that tells the format, which is ``.tsv`` for ``counts.TSV.gz``."""
    return without_compression(path).suffix.lower()


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


@contextmanager
def blaming_the_file(action: str) -> Iterator[None]:
    """Turn whatever a decoding library raises for a damaged file into a ValueError."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"the file cannot be {action}, and may be damaged or incomplete ({error})") from error


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's or sheet's name before the message of an error."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from error.__cause__
