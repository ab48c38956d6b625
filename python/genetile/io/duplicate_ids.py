"""Ids that occur more than once, or that a spreadsheet has spoilt."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._labels import list_some, make_unique
from .._matrix import Matrix, as_dense, as_frame, is_sparse_frame, to_float_matrix
from .._spelling import spell
from .dataset import Dataset, counted
from .vocabulary import DATE_PATTERN

WAYS = ("keep", "sum", "mean", "median", "max", "first", "error")


def settle_ids(dataset: Dataset, duplicates: str) -> Dataset:
    """Return the dataset with labels that are all distinct."""
    genes, samples = dataset.values.index, dataset.values.columns
    if dates := _dates(genes):
        dataset = dataset.noting(
            f"A spreadsheet seems to have turned {counted(len(dates), 'gene id')} into dates, which were left as "
            f"they are: {list_some(dates, 30)}."
        )
    if not samples.is_unique:
        dataset = dataset.noting(f"Repeated sample names were marked with #2, #3 and so on: {_repeated(samples)}.")
    if not genes.is_unique:
        dataset = _settle_genes(dataset, duplicates)
    genes, samples = make_unique(dataset.values.index), make_unique(samples)
    values = dataset.values.copy(deep=False)
    values.index, values.columns = genes, samples
    return replace(
        dataset,
        values=values,
        sample_annotations=dataset.sample_annotations.set_axis(samples),
        gene_annotations=dataset.gene_annotations.set_axis(genes),
    )


def _dates(genes: pd.Index) -> list[str]:
    ids = pa.array(genes.tolist(), pa.string())
    is_date, is_day_number, is_number = (
        np.asarray(pc.match_substring_regex(ids, pattern))
        for pattern in (DATE_PATTERN, r"^(3[6-9]|4\d)\d{3}$", r"^\d+$")
    )
    # Once such a cell loses its format, it shows the day's number, which stands out unless other ids are numbers too.
    stand_out = is_day_number.sum() == is_number.sum() < len(ids) / 2
    return list(genes[is_date | (is_day_number & stand_out)].unique())


def _repeated(labels: pd.Index) -> str:
    return list_some(labels[labels.duplicated()].unique())


def _settle_genes(dataset: Dataset, way: str) -> Dataset:
    genes = dataset.values.index
    is_first = ~genes.duplicated()
    fact = f"Found {counted((~is_first).sum(), 'row')} with the id of an earlier row ({_repeated(genes)})"
    if way == "error":
        raise ValueError(f"gene ids are repeated: {_repeated(genes)}")
    if way == "keep":
        return dataset.noting(
            f"{fact}, marked with #2, #3 and so on; {spell('duplicates', 'sum')} or 'mean' collapses them."
        )
    values = (_collapsed_sparse if is_sparse_frame(dataset.values) else _collapsed)(dataset.values, way)
    collapsed = replace(dataset, values=values, gene_annotations=dataset.gene_annotations[is_first])
    return collapsed.noting(f"{fact}; each id keeps the {way} of its rows.")


def _collapsed(frame: pd.DataFrame, way: str) -> pd.DataFrame:
    if way == "first":
        return frame[~frame.index.duplicated()]
    groups = frame.groupby(level=0, sort=False)
    return groups.sum(min_count=1) if way == "sum" else groups.agg(way)


def _collapsed_sparse(frame: pd.DataFrame, way: str) -> pd.DataFrame:
    """Only the rows that share an id are made dense."""
    from scipy.sparse import csr_array, vstack

    cells, genes = to_float_matrix(frame, keep_sparse=True).values.tocsr(), frame.index
    shared = genes.duplicated(keep=False)
    merged = _collapsed(pd.DataFrame(as_dense(cells[shared]), index=genes[shared]), way)
    order = genes[~shared].append(merged.index).get_indexer(genes.unique())
    stacked = vstack([cells[~shared], csr_array(merged.to_numpy())], format="csr")
    return as_frame(Matrix(stacked[order].tocsc(), genes.unique(), frame.columns, labelled=True))
