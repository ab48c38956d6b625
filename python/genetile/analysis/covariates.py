"""The sample annotations that are kept out of the search."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._core.transform import adjust
from .._labels import list_some
from .._matrix import Values, as_dense
from .._options import resolve_threads
from .._spelling import spell
from ..interpretation.annotations import informative
from ..interpretation.traits import is_categorical


@dataclass(frozen=True)
class Covariates:
    names: list[str]
    """All that were asked for, with those that are the same in every sample."""
    factors: dict[str, np.ndarray]
    numbers: dict[str, np.ndarray]

    def removed_from(self, logs: Values, n_threads: int | None) -> Values:
        if not self.factors and not self.numbers:
            return logs
        factors, numbers = list(self.factors.values()), list(self.numbers.values())
        return adjust(as_dense(logs), factors, numbers, resolve_threads(n_threads))

    @property
    def note(self) -> str:
        parts = [f"{name!r} ({codes.max() + 1} groups)" for name, codes in self.factors.items()]
        parts += [f"{name!r} (a linear trend)" for name in self.numbers]
        if not parts:
            return f"Nothing was adjusted, since all samples are alike in {list_some(self.names)}."
        return f"Each gene's log values were adjusted for {' and '.join(parts)}."


def read_covariates(annotations: pd.DataFrame | None, wanted: str | Iterable[str] | None) -> Covariates | None:
    """Take the named columns, from a table with a row for each sample. A text may hold several, between commas."""
    if wanted is None or (isinstance(wanted, list | tuple) and not wanted):
        return None
    if annotations is None:
        raise ValueError(f"{spell('adjust')} must name columns of a sample sheet, and no sheet was given")
    annotations = annotations.rename(columns=str)
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in annotations else [name.strip() for name in wanted.split(",")]
    if not isinstance(wanted, Iterable) or isinstance(wanted, pd.Series | pd.DataFrame):
        raise TypeError(f"adjust must be the names of sample annotations, not {type(wanted).__name__}")
    names = list(dict.fromkeys(map(str, wanted)))
    if unknown := [name for name in names if list(annotations.columns).count(name) != 1]:
        raise ValueError(
            f"to adjust for {list_some(unknown)}, the sample annotations need one column of that name; "
            f"they have {list_some(annotations.columns, 20)}"
        )
    columns = {name: column for name in names if (column := _checked(name, annotations[name])) is not None}
    factors = {name: pd.factorize(column)[0] for name, column in columns.items() if is_categorical(column)}
    numbers = {name: column.to_numpy() for name, column in columns.items() if name not in factors}
    n_fitted = len(numbers) + sum(codes.max() for codes in factors.values())
    if n_fitted > len(annotations) / 2:
        raise ValueError(
            f"adjusting for {list_some(columns)} would fit {n_fitted} effects to {len(annotations)} samples, and leave "
            "too little to search; take fewer columns, or merge their groups"
        )
    return Covariates(names, factors, numbers)


def _checked(name: str, given: pd.Series) -> "pd.Series[float] | None":
    """Return the column as groups or as numbers, or None if it is the same for all samples."""
    column = informative(given.to_frame())[0].get(name)
    if (lacking := (given if column is None else column).isna()).any():
        raise ValueError(
            f"cannot adjust for {name!r}, which is missing for {list_some(given.index[lacking])}; "
            "fill it in, or leave those samples out"
        )
    if column is None and given.nunique() > 1:
        raise ValueError(f"cannot adjust for {name!r}, which puts each sample in a group of its own")
    return column
