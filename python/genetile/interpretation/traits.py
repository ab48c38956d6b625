"""Which sample annotations are traits that can be tested."""

import re
from collections.abc import Collection

import pandas as pd

from .._labels import list_some
from .._spelling import spell
from .annotations import informative
from .headings import is_batch, words_of
from .outcomes import censored_times

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ]\d.*)?",
    re.IGNORECASE,
)
_ID_WORDS = {"id", "cod", "code", "barcode", "accession", "mrn"}


def traits(annotations: pd.DataFrame, times: Collection[str] = ()) -> tuple[dict[str, pd.Series], list[str]]:
    """Return the columns to test, as floats or categoricals, and notes on the rest. `times` are censored."""
    columns, notes = informative(annotations)
    labels = [name for name, column in columns.items() if _is_id(name, column) or _is_date(name, column)]
    if labels:
        notes.append(f"Dates and ids were not tested: {list_some(labels, 10)}.")
    guessed = {time: event for time, event in censored_times(columns).items() if time not in times}
    notes += [
        f"{time!r} is a time with an event column, so it was not tested as a plain number; "
        f"{spell('survival', time + ',' + event)} tests it."
        for time, event in guessed.items()
    ]
    return {name: column for name, column in columns.items() if name not in {*labels, *times, *guessed}}, notes


def is_categorical(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _is_id(name: str, column: pd.Series) -> bool:
    # Paired samples, two to a patient, still form groups.
    mostly_distinct = column.nunique() > max(column.count() / 2, 3)
    if is_categorical(column):
        return bool(mostly_distinct)
    return bool(
        not _ID_WORDS.isdisjoint(words_of(name)[-1:]) and mostly_distinct and column.dropna().mod(1).eq(0).all()
    )


def _is_date(name: str, column: pd.Series) -> bool:
    if is_batch(name):  # batches are often named by their day
        return False
    if is_categorical(column):
        return all(map(_DATE.fullmatch, column.cat.categories))
    return "date" in words_of(name)
