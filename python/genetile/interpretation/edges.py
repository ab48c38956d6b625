"""From an edge list, as people save it, to a graph."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd
from scipy import sparse

from .._labels import list_some
from .._types import Edges, FilePath
from ..io import read_table
from .ids import NO_ID, plain_id

_NO_ID_HEADING = re.compile(r"unnamed.*|index|.*(score|weight|confidence|interaction.id).*", re.IGNORECASE)


@dataclass(frozen=True)
class Network:
    adjacency: sparse.csr_array
    """Symmetric, with an empty diagonal."""
    nodes: pd.Index
    notes: list[str]


@dataclass(frozen=True)
class _Column:
    position: int
    cells: np.ndarray
    """Ids, and None where there is none."""
    distinct: set[str]
    genes: set[str]
    """Those of them that are the matrix's."""
    n_matched: int
    """The rows that hold one of those."""

    @property
    def is_numeric(self) -> bool:
        return all(map(str.isdecimal, self.distinct))

    def likeness(self, other: "_Column") -> float:
        return len(self.distinct & other.distinct) / len(self.distinct | other.distinct)


def read_edges(path: FilePath) -> pd.DataFrame:
    """Read an edge list as text. A header, if there is one, stays as the first row.

    Returns
    -------
    DataFrame
        Every column of the file. `network_coherence` chooses the two that hold the genes.

    Examples
    --------
    >>> from genetile.interpretation import read_edges
    >>> gt.write(pd.DataFrame({"from": ["TP53"], "to": ["MDM2"]}), "edges.tsv", index=False)
    >>> read_edges("edges.tsv").to_numpy().tolist()
    [['from', 'to'], ['TP53', 'MDM2']]
    """
    table = read_table(path, header=False)
    if table.shape[1] < 2:
        raise ValueError(f"{path}: this is not an edge list, which has two gene ids in each row")
    return table


def as_network(edges: Edges, genes: set[str]) -> Network:
    """Take the edges from the two columns that hold `genes`."""
    table = _edge_table(edges)
    first, second = _ends(_columns(table, genes))
    ends = np.column_stack([first.cells, second.cells])
    ends = ends[pd.notna(ends).all(axis=1)]
    if len(ends) > 1 and genes.isdisjoint(ends[0]) and set(ends[0]).isdisjoint(ends[1:].ravel()):
        ends = ends[1:]  # a header, or an edge that no path between genes can use
    codes, nodes = pd.factorize(ends[ends[:, 0] != ends[:, 1]].ravel())
    directed = sparse.csr_array((np.ones(len(codes) // 2), (codes[::2], codes[1::2])), shape=(len(nodes), len(nodes)))
    adjacency = directed + directed.T
    note = (
        f"The network has {adjacency.nnz // 2} edges between {len(nodes)} nodes "
        f"(columns {first.position + 1} and {second.position + 1})."
    )
    return Network(adjacency, pd.Index(nodes, dtype=object), [*table.attrs.get("notes", ()), note])


def _edge_table(edges: Edges) -> pd.DataFrame:
    if isinstance(edges, str | PathLike):
        return read_edges(edges)
    if not isinstance(edges, Iterable):
        raise TypeError(f"edges must be a path, a DataFrame or a list of pairs, not {type(edges).__name__}")
    table = edges if isinstance(edges, pd.DataFrame) else pd.DataFrame(list(edges))
    if table.shape[1] < 2 or table.empty:
        raise ValueError("edges must have at least one row, with two gene ids")
    return table


def _columns(table: pd.DataFrame, genes: set[str]) -> list[_Column]:
    """Return the columns whose heading does not rule out ids. The heading may stand in the first row."""
    columns = []
    for position, (heading, cells) in enumerate(table.items()):
        top = cells.iloc[0]
        row_labels = position == 0 and isinstance(top, str) and not top
        if row_labels or any(_NO_ID_HEADING.fullmatch(str(text)) and text not in genes for text in (heading, top)):
            continue
        codes, written = pd.factorize(cells.to_numpy(dtype=object))
        ids = [id_ if (id_ := plain_id(cell)) in genes or id_ not in NO_ID else None for cell in written] + [None]
        column, is_gene = np.array(ids, dtype=object)[codes], np.array([id_ in genes for id_ in ids])
        distinct = set(filter(None, column[1:] if len(column) > 1 and not is_gene[codes[0]] else column))
        columns.append(_Column(position, column, distinct, distinct & genes, int(is_gene[codes].sum())))
    return columns


def _ends(columns: list[_Column]) -> tuple[_Column, _Column]:
    """SIF and BioGRID files keep their ids in later columns, and running numbers and scores look like Entrez ids."""
    matching = [column for column in columns if column.genes]
    if not matching and len(columns) > 1:
        return columns[0], columns[1]  # whoever matches the nodes shows examples of both kinds of id
    while len(matching) > 2 and _is_running_number(*matching[:3]):
        del matching[0]
    # Numbers that match far fewer genes than the best column do so by chance.
    most = max((len(column.genes) for column in matching), default=0)
    varied = [column for column in matching if not column.is_numeric or len(column.genes) >= most / 10]
    matching = varied if len(varied) > 1 else matching
    if len(matching) < 2:
        held = f"only column {matching[0].position + 1} holds" if matching else "no two columns hold"
        examples = f" ({list_some(sorted(matching[0].genes), 3)})" if matching else ""
        raise ValueError(f"an edge list has two gene ids in each row, but {held} the matrix's genes{examples}")
    second_best = sorted(column.n_matched for column in matching)[-2]
    first, second, *_ = (column for column in matching if column.n_matched >= second_best / 2)
    return first, second


def _is_running_number(column: _Column, second: _Column, third: _Column) -> bool:
    """It never repeats. Nor may the first end of the edges, but that is then much more like the second end."""
    never_repeats = column.is_numeric and len(column.distinct) >= len(column.cells) - 1
    return never_repeats and column.likeness(second) < second.likeness(third) + 0.25
