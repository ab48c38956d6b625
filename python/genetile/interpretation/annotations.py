"""Sample annotations: joining them by name, and telling groups from measurements."""

import numpy as np
import pandas as pd

from .._labels import list_some, make_unique
from .._types import SampleTable
from ..io.annotations import measurements
from .headings import names_groups
from .ids import ids_of


def join_annotations(annotations: SampleTable, samples: pd.Index) -> tuple[pd.DataFrame, list[str]]:
    """Return one row for each sample, in their order, and notes on those that did not match."""
    if isinstance(annotations, pd.Series):
        annotations = annotations.to_frame("annotation" if annotations.name is None else annotations.name)
    if not isinstance(annotations, pd.DataFrame):
        raise TypeError(
            f"annotations must be a DataFrame or Series indexed by sample, not {type(annotations).__name__}"
        )
    names, rows = samples.map(str), make_unique(annotations.index.map(str))
    # Rows that share a name are told apart by their order, which is only sound if the matrix repeats it too.
    repeats = annotations.index.map(str).duplicated() & annotations.index.map(str).isin(names)
    if (ambiguous := repeats & ~rows.isin(names)).any():
        raise ValueError(
            f"the annotations have several rows for sample {list_some(annotations.index[ambiguous].unique())}"
        )
    is_named = names.isin(rows)
    keys = names if is_named.all() else names.where(is_named, pd.Index(ids_of(names), dtype=object))
    missing, unused = names[~keys.isin(rows)], rows[~rows.isin(keys)]
    if len(missing) == len(names):
        raise ValueError(
            f"the annotations are joined by their index, which names none of the samples: it holds "
            f"{list_some(rows, 3) or 'nothing'}, and the samples are {list_some(names, 3)}"
        )
    notes = [f"{len(names) - len(missing)} of {len(names)} samples have annotations."]
    if len(missing):
        notes.append(f"Samples with no annotations: {list_some(missing)}.")
    if len(unused):
        notes.append(f"Annotated samples that are not in the matrix: {list_some(unused)}.")
    return annotations.set_axis(rows).reindex(keys).set_axis(samples), notes


def informative(annotations: pd.DataFrame) -> tuple[dict[str, pd.Series], list[str]]:
    """Return the columns that set samples apart, each as floats or as a categorical of text, and a note on the rest."""
    kept, skipped, notes = {}, [], list[str]()
    for k, name in enumerate(make_unique(annotations.columns.map(str))):
        column = _groups_or_measurements(annotations.iloc[:, k], notes)
        counts = column.value_counts()
        if len(counts) > 1 and (column.dtype == float or counts.max() > 1):
            kept[name] = column
        else:
            skipped.append(name)
    note = f"Annotations that are the same for all samples, or name each one, were not tested: {list_some(skipped)}."
    return kept, [*notes, note] if skipped else notes


def _groups_or_measurements(column: pd.Series, notes: list[str]) -> pd.Series:
    text = column.astype(object).map(_as_text, na_action="ignore")
    text = text.where(text.notna() & (text != ""))
    is_grouping = isinstance(column.dtype, pd.CategoricalDtype) or names_groups(column)
    if not is_grouping and text.nunique() > 2:  # two numbers, such as 0 and 1, are two groups
        if column.dtype.kind in "iuf":
            numbers = column.astype(float)
            return numbers.where(np.isfinite(numbers))
        if found := measurements(text):
            notes += found.notes
            return pd.Series(found.values, column.index, name=column.name)
    return text.astype("category")


def _as_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
