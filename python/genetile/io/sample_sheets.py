"""Reading a table about samples, and joining it to the matrix by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from .._labels import list_some, make_unique
from .._types import FilePath
from .annotations import annotation_frame, measurements
from .dataset import counted
from .file_names import without_shared_ending
from .formats.cls import parse_cls
from .formats.geo import is_series_matrix, series_samples
from .limits import require_rows
from .options import ReadOptions
from .tables.table import Source
from .text import naming
from .text_tables import parse_frame, text_frames
from .vocabulary import file_stem, name_key, names_file

_PIPELINE_WORDS = r"\.(?=sort|align|map|dedup|markdup|trim|filter|count|star|hisat|accepted|(r?[12]\.)?f(ast)?q)"
_LANE = re.compile("^(lane|run|fastq|fq|file|bam|flowcell|unit)|(lane|run|filename)$|^r(ead)?[12]$")


def read_sample_sheet(
    path: FilePath, samples: Iterable[Hashable], *, sheet: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a table about samples, and return one row for each of `samples`, in their order.

    Rows are joined by name, through whichever column names the most samples, or through the header if the samples
    are in the columns. Samples that the sheet lacks get missing values. ``.attrs["notes"]`` lists every mismatch.

    Returns
    -------
    DataFrame
        Indexed by `samples`. Columns of numbers are numeric, and the others are text.

    Examples
    --------
    >>> gt.write(pd.DataFrame({"age": [61, 34]}, ["s2", "s1"]), "sheet.csv")
    >>> gt.io.read_sample_sheet("sheet.csv", ["s1", "s2"])["age"].tolist()
    [34, 61]
    """
    index = pd.Index(list(samples))
    names = [str(sample) for sample in index]
    with naming(path):
        options = ReadOptions(header=True, sheet=sheet, encoding=encoding)
        frames = [frame for frame in text_frames(Path(path), options, partial(_parse, names)) if len(frame)]
        if not frames:
            raise ValueError("the sample sheet has no rows")
        frames += [turned for frame in frames for turned in _turned(frame, names)]
        joins = [(_match(names, frame[key].tolist()), frame, key) for frame in frames for key in frame]
        rows, frame, key = max(joins, key=lambda join: len(join[0]))
        if not rows:
            raise ValueError(
                f"no column names the samples of the matrix, which are {list_some(names)}; "
                f"the sheet's first column has {list_some(frame.iloc[:, 0])}"
            )
        notes = [*frame.attrs["notes"], *_mismatches(names, rows, frame[key].tolist())]
        merged = _one_row_each(frame, key, frame[key].iloc[list(rows.values())], notes)
    aligned = merged.reindex([frame[key].iloc[rows[name]] if name in rows else None for name in names]).fillna("")
    annotations = annotation_frame([(str(name), column.tolist()) for name, column in aligned.items()], index)
    for name, column in list(annotations.items()):
        if column.dtype.kind == "O" and (found := measurements(column)):
            annotations[name] = found.values
            notes += found.notes
    annotations.attrs["notes"] = notes
    return annotations


def _parse(samples: list[str], source: Source, options: ReadOptions) -> pd.DataFrame:
    require_rows(source.text.count("\n") - 1)
    if is_series_matrix(source.text):
        return series_samples(source)
    if (columns := parse_cls(source.text)) is None:
        return parse_frame(source, options)
    if wrong := [len(cells) for cells in columns.values() if len(cells) != len(samples)]:
        raise ValueError(
            f"this CLS file lists {counted(wrong[0], 'sample')} by position, but the matrix has {len(samples)}"
        )
    frame = pd.DataFrame({"": samples} | columns)
    frame.attrs["notes"] = ["A CLS file names no samples, so they were taken to be in the matrix's order."]
    return frame


def _turned(frame: pd.DataFrame, samples: list[str]) -> Iterator[pd.DataFrame]:
    """Yield the sheet on its side, if its header names samples. The first other column names the annotations."""
    named = set(_match(samples, list(frame.columns)).values())
    if 1 < len(named) < frame.shape[1]:
        labels = next(name for j, name in enumerate(frame.columns) if j not in named)
        turned = frame.drop(columns=labels).T.reset_index()
        turned.columns = make_unique(pd.Index(["", *frame[labels]]))
        turned.attrs["notes"] = [*frame.attrs["notes"], "The sample sheet has the samples in its columns."]
        yield turned


def _loose_key(name: str) -> str:
    """Reduce a name to what survives R's make.names, a change of case, and being part of a path."""
    stem = file_stem(re.split(r"[/\\]", unicodedata.normalize("NFC", name.rstrip("/")))[-1])
    return re.sub(r"^x(?=\d)", "", ".".join(map(name_key, re.split(r"[\W_]", stem))))


def _match(samples: list[str], labels: list[str]) -> dict[str, int]:
    """Return each sample's row. Names that differ in spelling are paired only where there is one way to do so."""
    row_of = {label: i for i, label in reversed(list(enumerate(labels)))}
    rows = {sample: row_of[sample] for sample in samples if sample in row_of}
    sample_keys, label_keys = ({name: _loose_key(name) for name in names} for names in (samples, row_of.keys() - {""}))
    for forms, shorten in (_whole, dict), (_beginnings, dict), (_whole, _without_suffix):
        keys = shorten(sample_keys)
        unmatched = [sample for sample in samples if sample not in rows]
        taken = {labels[i] for i in rows.values()}
        free: dict[str, list[int]] = defaultdict(list)
        for label, key in shorten(label_keys).items():
            free[key] += [] if label in taken else [row_of[label]]
        offers = {sample: [i for form in forms(keys[sample]) for i in free[form]] for sample in unmatched}
        claims = Counter(i for found in offers.values() for i in found)
        rows |= {sample: found[0] for sample, found in offers.items() if len(found) == 1 and claims[found[0]] == 1}
    return rows


def _without_suffix(keys: dict[str, str]) -> dict[str, str]:
    """Whatever all the names of one side end in cannot tell the samples apart."""
    return dict(zip(keys, without_shared_ending(list(keys.values()), r"\."), strict=True))


def _whole(key: str) -> list[str]:
    return [key]


def _beginnings(key: str) -> list[str]:
    """Return the leading words of a name to which a pipeline may have added its own, as in ``s1.sorted``."""
    return [key[: dot.start()] for dot in re.finditer(_PIPELINE_WORDS, key)]


def _one_row_each(frame: pd.DataFrame, key: Hashable, labels: Iterable[str], notes: list[str]) -> pd.DataFrame:
    """Merge the rows of a sample that has one for each lane or run. Any other contradiction is an error."""
    used = frame[frame[key].isin(labels)]
    groups = used.drop(columns=key).where(used != "").groupby(used[key])
    clashes = groups.nunique() > 1
    differing = [name for name in clashes if clashes[name].any()]
    if differing and not any(
        _LANE.search(name_key(str(name))) or used[name].map(names_file).all() for name in differing
    ):
        label = clashes[differing[0]].idxmax()
        lines = used[used[key] == label].drop_duplicates(differing[0]).index
        raise ValueError(
            f"lines {lines[0]} and {lines[1]} both describe {label!r}, and they differ in {differing[0]!r}"
        )
    if differing:
        notes.append(
            f"Left out the sheet's columns that differ between the rows of a sample: {list_some(differing, 20)}."
        )
    return groups.first().drop(columns=differing)


def _mismatches(samples: list[str], rows: dict[str, int], labels: list[str]) -> list[str]:
    used = {labels[i] for i in rows.values()}
    notes = []
    if loose := [f"{sample} = {labels[i]}" for sample, i in rows.items() if sample != labels[i]]:
        notes.append(f"Matched {counted(len(loose), 'sample')} to the sheet despite the spelling: {list_some(loose)}.")
    if absent := [sample for sample in samples if sample not in rows]:
        notes.append(f"The sample sheet lacks {counted(len(absent), 'sample')}: {list_some(absent, 20)}.")
    if extra := [label for label in dict.fromkeys(labels) if label not in used]:
        notes.append(f"The matrix lacks {counted(len(extra), 'sample')} of the sheet: {list_some(extra, 20)}.")
    return notes
