"""The names by which people know the genes, where the matrix has probes or accessions."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from .._labels import list_some
from .._types import FilePath, GeneIds
from ..io import read_table
from ..results import Bicluster
from .ids import ids_of, plain_id, translated

_LEADING_GENES = 5
_SYMBOL_HEADINGS = [
    re.compile(r".*symbols?", re.IGNORECASE),
    re.compile(r"((external[ ._])?gene[ ._]?)?names?|identifier", re.IGNORECASE),
]


def read_gene_ids(path: FilePath, genes: pd.Index) -> pd.Series:
    """Read a table with the ids of `genes` in one column, and their names in another.

    Of several other columns, the one headed as symbols or names is taken, or else the first.

    Returns
    -------
    Series
        The names, indexed by id.

    Examples
    --------
    >>> from genetile.interpretation import read_gene_ids
    >>> gt.write(pd.DataFrame({"symbol": ["MAPK3", "TIE1"]}, ["1000_at", "1001_at"]), "names.tsv")
    >>> read_gene_ids("names.tsv", pd.Index(["1001_at"]))["1001_at"]
    'TIE1'
    """
    table = read_table(path, header=False)
    notes, own = table.attrs["notes"], {*ids_of(genes), *map(plain_id, genes)}
    if table.shape[1] < 2:
        raise ValueError(f"{path}: a mapping of gene ids has the matrix's ids in one column, and the names in another")
    # A blank heading stands over the row labels of to_csv and write.csv, which may be the ids, but are never the names.
    labels_first = table.shape[1] > 2 and not table.iloc[0, 0]
    ids = [table.iloc[:, k].map(plain_id) for k in range(table.shape[1])]
    matches = [len(own.intersection(column)) for column in ids]
    key = int(np.argmax(matches))
    if not matches[key]:
        raise ValueError(
            f"{path}: no column holds the matrix's gene ids, which are like {list_some(genes, 3)}; "
            f"the first column has {list_some(ids[0], 3)}"
        )
    others = [k for k in range(labels_first, table.shape[1]) if k != key]
    headed = _symbol_position([str(table.iloc[0, k]) for k in others])
    names = pd.Series(table.iloc[:, others[headed or 0]].to_numpy(), index=pd.Index(ids[key]), name=Path(path).name)
    names = names[names != ""]
    names = names[~names.index.duplicated()]
    n_named = sum(map(bool, translated(genes, names)))
    names.attrs["notes"] = [*notes, f"{names.name} names {n_named} of the {len(genes)} genes."]
    return names


def aligned_ids(genes: pd.Index, gene_ids: GeneIds) -> pd.Series:
    """Return what a mapping gives for each gene, and None where it has nothing."""
    return pd.Series(translated(genes, gene_ids), genes, dtype=object, name=getattr(gene_ids, "name", None))


def familiar_names(gene_ids: pd.Series | None, annotations: pd.DataFrame | None) -> pd.Series | None:
    """Return the ids that were given, or if there are none or they are mere numbers, the matrix's own symbols."""
    position = None if annotations is None else _symbol_position(list(map(str, annotations.columns)))
    if annotations is None or position is None:
        return gene_ids
    if gene_ids is not None and not all(map(str.isdecimal, gene_ids.dropna())):
        return gene_ids
    return aligned_ids(annotations.index, annotations.iloc[:, position])


def leading_genes(item: Bicluster, names: pd.Series | None) -> list[str]:
    """Return the strongest members, each name once. Of a mixed bicluster, those that go down say so."""
    order = np.argsort(-item.gene_strength, kind="stable")[: 4 * _LEADING_GENES]
    known = [None] * len(order) if names is None else names.iloc[item.gene_positions[order]]
    labels = [name or str(id_) for name, id_ in zip(known, item.genes[order], strict=True)]
    if item.gene_effects is not None and item.direction == "mixed":
        down = item.gene_effects[order] < 0
        labels = [f"{label} (down)" if falls else label for label, falls in zip(labels, down, strict=True)]
    return list(dict.fromkeys(labels))[:_LEADING_GENES]


def _symbol_position(headings: list[str]) -> int | None:
    return next((k for kind in _SYMBOL_HEADINGS for k, heading in enumerate(headings) if kind.fullmatch(heading)), None)
