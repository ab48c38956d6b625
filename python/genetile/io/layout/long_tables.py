"""Tables with a row for each gene and sample."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._labels import list_some
from ..._matrix import require_room
from ..._spelling import NAME, spell
from ..dataset import Dataset
from ..tables.rows import is_number
from ..tables.table import Table
from ..vocabulary import NOT_FINITE, names_samples, names_trait, series_of, unit_of
from .columns import choose_column
from .description import Layout, Samples

_MOST_COLUMNS = 64
_LEAST_FILL, _LEAST_FILL_BY_NUMBERS = 0.6, 0.9  # the share of the pairs of gene and sample that must have a row


class LongForm(NamedTuple):
    keys: list[int]
    """The columns that together name the sample."""
    descriptions: list[int]
    """The columns whose cell follows from the gene or from the sample."""


def find_long_form(table: Table, ids: int | None, layout: Layout, candidates: Samples) -> LongForm | None:
    """Look for columns that tell the rows of each gene apart, and do so with the same labels for most genes."""
    if layout.sample_column is not None:
        return LongForm([layout.sample_column], [])
    if ids is None or layout.blocks or len(table.header) > _MOST_COLUMNS:
        return None
    if not table.repeats_itself(ids) or table.count_distinct(ids) < 2:
        return None
    names, tops = table.header, table.row(0)
    codes = pd.DataFrame({j: table.codes(j) for j in range(len(names))})
    labels = {j for j, cell in enumerate(tops) if names_trait(names[j]) or not (is_number(cell) or cell in NOT_FINITE)}
    named = {j for j, name in enumerate(names) if names_samples(name)}

    def count(*columns: int) -> int:
        return codes.groupby(list(columns)).ngroups

    others, n_genes, keys = [j for j in range(len(names)) if j != ids], count(ids), list[int]()
    for j in sorted(others, key=lambda j: (j not in named, count(ids, j) < len(table), j not in labels)):
        fills_grid = len(table) >= count(*keys, j) * n_genes * (_LEAST_FILL if j in labels else _LEAST_FILL_BY_NUMBERS)
        if count(ids, *keys, j) > count(ids, *keys) and (fills_grid or j in named & labels):
            keys.append(j)
    if not keys or (count(ids, *keys) < len(table) and keys[0] not in named):
        return None
    descriptions = [j for j in others if count(ids, j) == n_genes or count(*keys, j) == count(*keys)]
    values = [names[j] for j in candidates if j not in labels and j not in descriptions]
    is_certain = keys[0] in named or names_trait(names[keys[0]]) or len(values) == 1 or all(map(unit_of, values))
    return LongForm(keys, descriptions) if values and is_certain else None


def pivot(dataset: Dataset, table: Table, long: LongForm, *, are_samples: bool) -> Dataset:
    """Spread the dataset's values over the samples that the table names for its rows."""
    notes, names = list(dataset.notes), list(dataset.values.columns)
    if not are_samples and len(set(map(series_of, names))) > 1:
        names = [choose_column(names, "a table with a row for each gene and sample", notes)]
    keys = list_some(map(table.name, long.keys))
    notes.append(f"The table has a row for each gene and {keys}, and was pivoted, with {list_some(names)} as values.")
    labels = list(map(" ".join, zip(*map(table.text, long.keys), strict=True)))
    rows, genes = pd.factorize(dataset.values.index)
    columns, samples = pd.factorize(pd.Index(labels))
    require_room(len(genes), len(samples) * len(names))
    given, values = dataset.values[names].to_numpy(), np.full((len(genes), len(samples), len(names)), np.nan)
    known = ~np.isnan(given).all(axis=1)
    values[rows[known], columns[known]] = given[known]
    if (clashes := np.flatnonzero((~np.isnan(given) & (values[rows, columns] != given)).any(axis=1))).size:
        raise ValueError(
            f"the table has a row for each gene and sample, but {genes[rows[clashes[0]]]!r} has several values in "
            f"{labels[clashes[0]]!r}; {spell('id_column', NAME)} names a column that tells such rows apart"
        )
    about_samples = _constant_within(dataset.gene_annotations, columns).iloc[np.arange(len(samples)).repeat(len(names))]
    about_genes = _constant_within(dataset.gene_annotations, rows)
    if varying := [name for name in dataset.gene_annotations if name not in about_genes and name not in about_samples]:
        notes.append(f"Left out, since they describe neither a gene nor a sample: {list_some(varying, 20)}.")
    genes = genes.rename(dataset.values.index.name)
    samples = pd.Index([f"{sample} {name}" if len(names) > 1 else sample for sample in samples for name in names])
    return replace(
        dataset,
        values=pd.DataFrame(values.reshape(len(genes), -1), index=genes, columns=samples, copy=False),
        gene_annotations=about_genes.set_axis(genes),
        sample_annotations=about_samples.set_axis(samples),
        notes=tuple(notes),
    )


def _constant_within(annotations: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    is_constant = (annotations.groupby(groups).nunique(dropna=False) == 1).all()
    return annotations.loc[~pd.Index(groups).duplicated(), is_constant.to_numpy(dtype=bool)]
